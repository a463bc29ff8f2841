import re

import pytest
from sqlalchemy import insert

from app.errors import Refusal
from app.models.accounts import Office, User
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.accounts import invitations, people
from app.workflow.accounts.offices import set_offices
from app.workflow.staffing import assignments, conflicts
from tests.support.accounts import api_status_of, landing_of, last_event, sign_in, use_link
from tests.support.client import text_of


def listed(client, **query):
    page = client.get("/people", query_string=query).text
    return re.findall(r'<a href="/people/\d+">(.*?)</a>', page)


def test_people_are_found_by_name_address_or_group_a_page_at_a_time(desk, client_of):
    invitations.invite(None, "o_b@example.net", "Åsa Øberg")
    people.deactivate(None, desk.stranger.id)
    client = client_of(desk.officer)
    assert listed(client)[:3] == ["Ade Cole", "Åsa Øberg", "Aud Berge"]
    for query in ({"q": "oberg ASA"}, {"q": "O_B@"}, {"group": "invited"}):
        assert listed(client, **query) == ["Åsa Øberg"]
    assert listed(client, q="%") == listed(client, q="\0") == []
    assert listed(client, group="deactivated") == ["Sam Okoro"]
    assert listed(client, group="staff", q="ol") == ["Ade Cole", "Olga Varga"]

    with transaction():
        rows = [{"email": f"{n}@example.net", "name": f"Zed {n:02}"} for n in range(52)]
        db.session.execute(insert(User), rows)
    assert listed(client, q="zed", page=2) == ["Zed 50", "Zed 51"]


def test_only_an_admin_invites_staff_and_a_link_works_once(desk, client_of):
    typed = {"name": "Nia Bell", "email": "nia@example.org", "offices": "finance"}
    assert client_of(desk.officer).submit("/people", typed).status_code == 403
    assert people.find_user("nia@example.org") is None

    admin = client_of(desk.admin)
    admin.submit("/people", typed)
    link = re.search(r"http://\S+/welcome/[\w-]+", admin.get("/people").text)[0]
    nia = people.find_user("nia@example.org")
    assert "has an account already" in text_of(admin.submit("/people", typed))
    assert client_of(desk.officer).press(f"/people/{nia.id}/invitation").status_code == 403

    admin.press(f"/people/{nia.id}/invitation")
    newer = re.search(r"http://\S+/welcome/[\w-]+", admin.get("/people").text)[0]
    assert client_of(None).get(link).status_code == 404
    use_link(client_of(None), newer)
    assert (nia.offices, client_of(None).get(newer).status_code) == ({Office.FINANCE}, 404)
    assert admin.press(f"/people/{nia.id}/invitation").status_code == 409


def test_a_role_that_an_admin_gives_themselves_has_its_own_tag(desk, client_of):
    client, tags = client_of(desk.admin), []
    for user, offices in (
        (desk.pi, ["auditor"]),
        (desk.admin, ["admin", "officer"]),
        (desk.admin, ["admin"]),
    ):
        client.submit(f"/people/{user.id}", {"offices": offices})
        assert user.offices == set(offices)
        tags.append((last_event().tag, last_event().facts["granted"]))
    assert tags == [
        ("account.roles_set", ["auditor"]),
        ("account.roles_self_granted", ["officer"]),
        ("account.roles_set", []),
    ]


def test_deactivating_ends_every_way_in_and_reactivating_revives_only_the_password(
    app, desk, client_of
):
    proposal = desk.proposal_at("submitted")
    admin, session, api_status = (
        client_of(desk.admin),
        client_of(desk.pi),
        api_status_of(app, desk.pi),
    )
    link, url = invitations.issue_password_link(None, desk.pi.id), f"/people/{desk.pi.id}"
    assert client_of(desk.officer).press(f"{url}/deactivate").status_code == 403

    def ways_in():
        by_password = sign_in(client_of(None), desk.pi.email).status_code
        return landing_of(session), api_status(), client_of(None).get(link).status_code, by_password

    assert ways_in() == ("/", 200, 200, 302)
    admin.press(f"{url}/deactivate")
    assert ways_in() == ("/login", 401, 404, 422)
    assert "Ines Duarte" in client_of(desk.auditor).get(f"/proposals/{proposal.id}/history").text
    admin.press(f"{url}/reactivate")
    assert ways_in() == ("/login", 401, 404, 302)


def test_an_admin_who_can_sign_in_always_remains(desk, client_of):
    admin = frozenset({Office.ADMIN})
    invitations.invite(None, "never@example.org", "Never Came", admin)
    set_offices(None, desk.stranger.id, admin)
    people.deactivate(desk.admin, desk.stranger.id)
    with pytest.raises(Refusal, match="only admin"):
        people.deactivate(None, desk.admin.id)
    client, url = client_of(desk.admin), f"/people/{desk.admin.id}"
    assert "only admin" in text_of(client.submit(url, {"offices": "officer"}))

    people.reactivate(desk.admin, desk.stranger.id)
    assert client.submit(url).location == "/"


def test_an_officer_sees_the_work_left_but_not_who_reads_nor_what_is_hidden(desk, client_of):
    desk.draft(desk.pi, title="A private draft")
    desk.proposal_at("reviewed", title="Under review")
    desk.proposal_at("scored", title="Already scored")
    owed = desk.proposal_at("submitted", title="Awaiting a score")
    reviewer = desk.reviewers[0]
    assignments.assign(desk.officer, owed.id, Duty.MERIT_REVIEWER, reviewer.id)
    titles = ("A private draft", "Under review", "Already scored", "Awaiting a score", "Test round")

    def shown(viewer, user):
        page = client_of(viewer).get(f"/people/{user.id}")
        assert page.status_code == 200
        return [title for title in titles if title in page.text]

    for user in (desk.pi, reviewer, desk.panelists[0]):
        people.deactivate(desk.admin, user.id)
    assert shown(desk.officer, desk.pi) == ["Under review", "Already scored", "Awaiting a score"]
    assert shown(desk.officer, reviewer) == ["Awaiting a score", "Test round"]
    assert shown(desk.officer, desk.panelists[0]) == ["Test round"]
    assert shown(desk.admin, desk.pi) == []
    conflicts.declare_conflict(desk.officer, owed.id, "My cousin")
    assert shown(desk.officer, reviewer) == ["Test round"]
