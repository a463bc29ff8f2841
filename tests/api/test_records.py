from hashlib import sha256

from app.models.base import now
from app.services.templating import day
from app.workflow.core.validation import today_in
from app.workflow.staffing.conflicts import declare_conflict


def walk(api, path, **query):
    items, after = [], 0
    while after is not None:
        page = api.get(path, query_string={"after": after, "limit": 2, **query}).json
        items, after = items + page["items"], page["next_after"]
    return items


def outcomes(decisions):
    return [(each["proposal"], each["outcome"]) for each in decisions]


def test_staff_page_through_what_they_may_see(desk, api_of):
    desk.proposal_at("awarded")
    between = now().isoformat()
    desk.proposal_at("decided")
    desk.proposal_at("draft")
    officer, finance = api_of(desk.officer), api_of(desk.finance)

    listed = officer.get("/proposals").json
    assert [(each["number"], each["stage"], each["amount"]) for each in listed["items"]] == [
        (1, "awarded", "40000.00"),
        (2, "decided", "40000.00"),
    ]
    assert officer.get("/proposals?page=2").json == {"items": [], "total": 2, "next_page": None}

    released = [(1, "selected"), (1, "go"), (2, "selected")]
    assert outcomes(walk(officer, "/decisions")) == [*released, (2, "go")]
    assert outcomes(walk(officer, "/decisions", since=between)) == [(2, "selected"), (2, "go")]
    assert outcomes(walk(finance, "/decisions")) == released
    assert {each["reasoning"] for each in walk(finance, "/decisions")} == {None}
    assert finance.get("/proposals/1").json["text"] is None
    assert finance.get("/events").status_code == 404
    assert api_of(desk.pi).get("/decisions").status_code == 404
    assert outcomes(api_of(desk.pi).get("/proposals/2").json["decisions"]) == [(2, "selected")]


def test_the_feed_of_events_holds_what_the_history_pages_hold(desk, api_of):
    for _ in range(2):
        desk.proposal_at("recommended")
    for person in (desk.second_officer, desk.auditor):
        declare_conflict(person, 2, "A former student.")
        api = api_of(person)
        history = api.get("/proposals/1/events").json["items"]
        feed = walk(api, "/events")
        assert {each.pop("proposal") for each in feed if each.pop("id")} == {1}
        assert feed == history
        assert "proposal.submitted" in [each["tag"] for each in feed]


def test_a_letter_is_fetched_once_it_may_be_read(desk, api_of):
    desk.proposal_at("awarded")
    api = api_of(desk.pi)
    letter = api.get("/proposals/1").json["decisions"][0]["reasoning"]["letter"]
    address = f"/proposals/1/letters/{letter['id']}.pdf"
    pdf = api.get(address)
    assert (pdf.mimetype, sha256(pdf.data).hexdigest()) == ("application/pdf", letter["digest"])
    assert api_of(desk.finance).get(address).status_code == 404


def test_a_finance_system_records_a_release_once(desk, api_of):
    desk.proposal_at("awarded")
    api, today = api_of(desk.finance), day(today_in(desk.round))
    (payment,) = api.get("/payments").json["items"]
    assert (payment["status"], payment["amount"], payment["holds"]) == ("cleared", "40000.00", [])

    address = f"/proposals/1/payments/{payment['id']}/release"
    assert api_of(desk.officer).put(address, json={"reference": "L-7"}).status_code == 403
    first, again = (api.put(address, json={"reference": each}) for each in ("L-7", " L-7 "))
    assert (first.status_code, again.status_code, again.json) == (200, 200, first.json)
    other = api.put(address, json={"reference": "L-8"})
    assert (other.status_code, other.json["message"]) == (
        409,
        f"Already released by Fen Liu on {today}, as L-7. Do not pay it again.",
    )
    assert api.get("/payments").json["items"] == []
    assert api.get("/payments?released=true").json["items"][0]["release"] == first.json
    assert api.get("/proposals/1/payments").json["items"][0]["status"] == "released"


def test_an_unknown_address_or_method_is_answered_in_json(desk, api_of):
    api = api_of(desk.officer)
    assert (api.get("/nothing").status_code, api.get("/nothing").is_json) == (404, True)
    wrong = api.post("/decisions")
    assert (wrong.status_code, wrong.is_json, "GET" in wrong.allow) == (405, True, True)
