"""What a reader, and a chair at triage or about to recommend, is shown and may change."""

from io import BytesIO

import pytest

from app.demo.cards import supply_card
from app.errors import NotFound, Refusal
from app.models.proposals import Purpose
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Settlement, Verdict
from app.workflow.evidence.overview import evidence_overview
from app.workflow.proposals.reads import first_reads_of
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.verification import verify_everything
from app.workflow.review.meetings import items, votes
from app.workflow.review.panel import concerns, feedback
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.client import hidden_fields, pdf_text, text_of
from tests.support.panel import access_of, change_details, hold_vote, make_reader, meet_on
from tests.support.pdfs import a_pdf

CONCERN, RECOMMEND = "/proposals/1/review/concerns/1", "/proposals/1/recommend"


@pytest.fixture
def concerned(desk):
    proposal = desk.proposal_at("reviewed")
    desk.review(proposal, desk.panelists[0], concerns=(NewConcern(text="Who is herd?"),))
    return proposal


def test_a_reader_rewords_and_withdraws_a_concern_and_the_history_keeps_it(
    desk, concerned, client_of
):
    reader, chair = client_of(desk.panelists[0]), client_of(desk.chair)
    assert client_of(desk.panelists[1]).get(CONCERN).status_code == 404
    assert "1 required concern is still open" in text_of(chair.get(RECOMMEND))
    settling = hidden_fields(chair.get("/proposals/1/concerns/1").text)
    reader.submit(CONCERN, {"text": "Who is heard?", "weight": "required"})
    chair.post(
        "/proposals/1/concerns/1", data=settling | {"settlement": "set_aside", "text": "Unclear."}
    )
    assert [(each.text, each.settlement) for each in concerned.cycle.concerns] == [
        ("Who is heard?", None)
    ]

    reader.press(f"{CONCERN}/withdraw", CONCERN)
    assert "Nothing bars a go." in text_of(chair.get(RECOMMEND))
    assert verify_everything().faults == []
    history = text_of(chair.get("/proposals/1/history"))
    assert "from “Who is herd?” (required) to “Who is heard?” (required)" in history
    assert "Withdrew a concern: “Who is heard?”" in history
    assert "Who is he" not in text_of(client_of(desk.pi).get("/proposals/1/history"))


def test_a_concern_stays_once_it_is_settled_or_sent(desk, concerned):
    reader = desk.panelists[0]
    with pytest.raises(NotFound):
        concerns.withdraw_concern(desk.panelists[1], 1, 1)
    feedback.settle_concern(desk.chair, 1, 1, Settlement.SET_ASIDE, "Moot.")
    with pytest.raises(Refusal, match="is settled"):
        concerns.withdraw_concern(reader, 1, 1)
    feedback.settle_concern(desk.chair, 1, 1, None)
    desk.ask_for_revision(concerned)
    desk.reply(concerned)
    desk.send(concerned)
    with pytest.raises(Refusal, match="put this concern to the team"):
        concerns.reword_concern(reader, 1, 1, "Who is heard?", True)


def test_a_reader_who_filed_sees_the_recommendation_but_not_the_note_to_the_officer(
    desk, client_of
):
    proposal = desk.proposal_at("reviewed")
    make_reader(desk, proposal, desk.panelists[2])
    typed = {"reasons": "The plan is sound.", "dissent": "Pavel wavered.", "outcome": "go"}
    client_of(desk.chair).submit(RECOMMEND, typed | {"percent_before_conditions": "50"})
    for reader, sees in ((desk.panelists[0], True), (desk.panelists[2], False)):
        for page in ("panel", "dissent"):
            text = text_of(client_of(reader).get(f"/proposals/1/{page}"))
            assert ("The plan is sound." in text, "wavered" in text) == (sees, False)


def test_the_recommend_page_says_that_a_vote_is_needed_or_under_way(desk, client_of):
    proposal, chair = desk.proposal_at("reviewed"), client_of(desk.chair)

    def before_the_form(verdict):
        for reader in desk.panelists[:2]:
            desk.review(proposal, reader, verdict)
        return text_of(chair.get(RECOMMEND)).partition("The panel's reasons")[0]

    assert "A go can only be one with conditions." in before_the_form(Verdict.GO_WITH_CONDITIONS)
    assert "a go needs a vote for one" in before_the_form(Verdict.NOT_YET)
    votes.open_vote(desk.chair, 1, meet_on(desk, proposal).id)
    text = before_the_form(Verdict.GO)
    assert ("The panel is voting." in text, "Nothing bars a go" in text) == (True, False)


def test_a_voter_who_owes_a_review_learns_the_result_but_not_the_minutes(desk, client_of):
    proposal, voter = desk.proposal_at("reviewed"), desk.panelists[2]
    make_reader(desk, proposal, voter)
    meeting = meet_on(desk, proposal)
    hold_vote(desk, proposal, meeting, Ballot.FOR, Ballot.FOR, Ballot.AGAINST)
    items.save_minutes(desk.chair, 1, meeting.id, "A long talk.")
    items.close_item(desk.chair, 1, meeting.id)
    text = text_of(client_of(voter).get("/proposals/1/meetings/1"))
    assert ("2 for and 1 against" in text, "A long talk." in text) == (True, False)


def test_triage_and_a_meeting_show_the_findings_and_triage_counts_as_reading(desk, client_of):
    proposal, chair = desk.proposal_at("preparing"), client_of(desk.chair)
    supply_card(desk.pi, 1, "model_card")
    desk.advance(proposal, "preparing", "in_review")
    triage = text_of(chair.get("/rounds/1/triage"))
    assert (desk.chair.id, proposal.revision.id) in {
        (each.user_id, each.revision_id) for each in first_reads_of(proposal)
    }
    findings = [flag.text for flag in evidence_overview(access_of(desk.chair, proposal)).flags]
    content = proposal.revision.content
    for text in (content.details.abstract, content.statement.risks[0].description, findings[0]):
        assert text in triage
    meet_on(desk, proposal)
    assert findings[0] in text_of(chair.get("/proposals/1/meetings/1"))


def test_only_the_review_page_frames_and_only_a_proposals_pdf_is_framed(desk, client_of):
    proposal = desk.proposal_at("preparing")
    upload = upload_file(desk.pi, 1, Purpose.DOCUMENT, "plan.pdf", BytesIO(a_pdf()))
    change_details(desk, proposal, document=upload.reference)
    desk.advance(proposal, "preparing", "reviewed")
    reader, pdf = client_of(desk.panelists[0]), f"/proposals/1/files/{upload.id}"
    assert f'src="{pdf}#' in reader.get("/proposals/1/review").text
    for url, framing in (
        ("/proposals/1/review", "frame-src 'self'; frame-ancestors 'none'"),
        (pdf, "frame-ancestors 'self'"),
        ("/proposals/1/files/99", "frame-ancestors 'none'"),
        ("/proposals/1/panel", "frame-ancestors 'none'"),
    ):
        with reader.get(url) as answer:
            policy = answer.headers["Content-Security-Policy"]
        assert policy[policy.index("frame-") :] == framing


@pytest.mark.full
def test_a_meetings_packet_holds_only_what_the_person_may_read(desk, client_of):
    names = ("Otters", "Herons", "Voles", "Newts")
    proposals = [
        desk.proposal_at("reviewed", title=name, abstract=f"We count {name.lower()}.")
        for name in names
    ]
    person, url = desk.panelists[2], "/rounds/1/meetings/1/packet.pdf"
    meeting = meet_on(desk, *proposals)

    def read_by(user):
        text = " ".join(pdf_text(client_of(user).get(url).data).split())
        return text, [name for name in names if f"We count {name.lower()}." in text]

    assert read_by(person)[1] == list(names)
    declare_conflict(person, 2, "My student.")
    items.recuse(person, 3, meeting.id, "I must leave early.")
    make_reader(desk, proposals[3], person)
    text, held = read_by(person)
    assert held == ["Otters"]
    assert "Herons" not in text
    assert "you are recused from it" in text
    assert "first file your own review" in text
    for outsider in (desk.officer, desk.pi):
        assert client_of(outsider).get(url).status_code == 404
