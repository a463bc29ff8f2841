import pytest

from app.errors import Refusal
from app.models.review.corrections import CorrectionAnswer
from app.models.review.meetings import Ballot
from app.models.review.panel import Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.workflow.inbox.tasks import tasks_of
from app.workflow.review import corrections
from app.workflow.review.meetings import agenda, items, votes
from app.workflow.review.panel import dissent, requirements
from app.workflow.review.withdrawals import withdraw
from app.workflow.staffing.assignments import end_assignment
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.client import agreement_to, hidden_fields, pdf_text, text_of
from tests.support.officers import rows_in
from tests.support.panel import change_details, meet_on

REVIEWS = "/panel-reviews.csv"
FOR, AGAINST, ABSTAIN = Ballot
GO = {"reasons": "Sound.", "outcome": "go", "percent_before_conditions": "50"}


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("reviewed")


@pytest.fixture
def recommend_go(desk, proposal, client_of):
    return lambda: client_of(desk.chair).submit(f"/proposals/{proposal.id}/recommend", GO)


def review_as(desk, proposal, verdict):
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader, verdict)


def vote(desk, proposal, *ballots, chair=None):
    meeting = meet_on(desk, proposal)
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    for voter, ballot in zip((desk.chair, *desk.panelists), (chair, *ballots), strict=False):
        if ballot:
            votes.cast_ballot(voter, proposal.id, meeting.id, ballot)
    items.close_item(desk.chair, proposal.id, meeting.id)


def tasks(person):
    return [task.label for task in tasks_of(person)[0]]


def test_a_vote_that_loses_its_quorum_to_a_conflict_supports_no_go(
    desk, proposal, client_of, recommend_go
):
    review_as(desk, proposal, Verdict.NO_GO)
    vote(desk, proposal, None, None, FOR, chair=FOR)
    desk.advance(proposal, "reviewed", "decided")
    declare_conflict(desk.officer, proposal.id, "A co-author.", desk.panelists[2].id)
    assert (proposal.cycle.state, proposal.pending_decision) == ("in_review", None)
    refused = recommend_go()
    assert refused.status_code == 422
    assert "No longer has a quorum 1 for and 0 against" in text_of(refused)


def test_a_vote_is_judged_by_a_raised_quorum_and_the_disciplines_at_its_count(
    desk, proposal, recommend_go
):
    review_as(desk, proposal, Verdict.NO_GO)
    vote(desk, proposal, FOR, FOR, FOR)
    desk.seat(desk.panelists[2], Seat.PANELIST, "History")
    desk.review(proposal, desk.panelists[2], Verdict.NO_GO)
    requirements.require_readers(desk.chair, proposal.id, 3, "High risk.", disciplines=3)
    assert "No reader's verdict, and no vote, supports a go" in text_of(recommend_go())


def test_a_vote_against_binds_until_a_later_vote_is_for(desk, proposal, client_of, recommend_go):
    number, (first, second, third) = proposal.id, desk.panelists
    desk.review(proposal, first, Verdict.NO_GO)
    vote(desk, proposal, AGAINST, AGAINST)
    desk.ask_for_revision(proposal)
    desk.send(proposal)
    end_assignment(desk.chair, number, Duty.READER, first.id)
    for reader in (second, third, desk.chair):
        desk.review(proposal, reader)
    change_details(desk, proposal, abstract="By tram.")
    offer = corrections.offer_correction(desk.pi, number, "Trams.")
    for attempt in (
        lambda: vote(desk, proposal, AGAINST, FOR),
        lambda: requirements.require_readers(desk.chair, number, 3, "High risk."),
        lambda: corrections.answer_correction(
            desk.chair, number, offer.id, CorrectionAnswer.EDITORIAL
        ),
    ):
        attempt()
        assert "The panel voted against a go on revision 2" in text_of(recommend_go())
    vote(desk, proposal, AGAINST, FOR, FOR)
    assert recommend_go().status_code == 303

    chair, officer = client_of(desk.chair), client_of(desk.officer)
    for page in (
        chair.get(f"/proposals/{number}/panel"),
        officer.get(f"/proposals/{number}/decision"),
    ):
        assert "On revision 2 Phaedra Quill Philosophy, since unassigned No-go" in text_of(page)
        assert "On revision 3" not in text_of(page)
    exported = [(row["Revision"], row["Verdict"]) for row in rows_in(officer.get(REVIEWS))]
    assert ("2", "No-go") in exported
    packet = pdf_text(chair.get(f"/proposals/{number}/packet.pdf").data)
    assert ("On revision 2" in packet, "No-go Phaedra Quill" in packet) == (True, True)


def test_recording_conflicts_lifts_no_vote_against(desk, proposal, recommend_go):
    vote(desk, proposal, FOR, AGAINST, AGAINST)
    declare_conflict(desk.chair, proposal.id, "So I hear.", desk.panelists[2].id)
    assert "The panel voted against a go" in text_of(recommend_go())


def test_the_quorum_is_not_raised_under_an_open_vote(desk, proposal):
    votes.open_vote(desk.chair, proposal.id, meet_on(desk, proposal).id)
    with pytest.raises(Refusal, match="Count the vote first"):
        requirements.require_readers(desk.chair, proposal.id, 4, "It may go badly.")


@pytest.mark.parametrize("way", ["{item}/count", "{item}/close", "{meeting}/close"])
def test_closing_a_vote_with_no_quorum_warns_and_is_minuted(desk, proposal, client_of, way):
    meeting, chair = meet_on(desk, proposal), client_of(desk.chair)
    item = f"/proposals/{proposal.id}/meetings/{meeting.id}"
    url = way.format(item=item, meeting=f"/rounds/{desk.round.id}/meetings/{meeting.id}")
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    votes.cast_ballot(desk.panelists[0], proposal.id, meeting.id, AGAINST)
    form = hidden_fields(chair.get("/account" if url.startswith(item) else url).text)
    asked = chair.post(url, data=form)
    assert f"The vote on {proposal.reference} has no quorum" in text_of(asked)
    assert chair.post(url, data=form | agreement_to(asked.text)).status_code == 303
    minuted = "Closed a vote that had no quorum"
    assert minuted in text_of(client_of(desk.panelists[2]).get(item))
    with pytest.raises(Refusal):
        agenda.remove_item(desk.chair, proposal.id, meeting.id)


def test_a_recused_reader_sees_neither_ballots_nor_dissent(desk, proposal, client_of):
    meeting, recused = meet_on(desk, proposal), desk.panelists[0]
    items.recuse(recused, proposal.id, meeting.id, "I wrote against this method.")
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    for voter in desk.panelists[1:]:
        votes.cast_ballot(voter, proposal.id, meeting.id, AGAINST)
    dissent.record_dissent(desk.panelists[2], proposal.id, "Nobody asked the riders.")
    items.close_item(desk.chair, proposal.id, meeting.id)
    for reader, sees in ((recused, False), (desk.panelists[1], True)):
        client, url = client_of(reader), f"/proposals/{proposal.id}"
        packet = pdf_text(client.get(f"{url}/packet.pdf").data)
        for text in (text_of(client.get(f"{url}/panel")), packet):
            assert "I have weighed this." in text
            assert [each in text for each in ("Petra", "2 against", "the riders")] == [sees] * 3


def test_the_task_to_vote_goes_once_one_has_voted_or_cannot(desk, proposal):
    meeting, (first, second, _) = meet_on(desk, proposal), desk.panelists
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    votes.cast_ballot(first, proposal.id, meeting.id, ABSTAIN)
    assert (tasks(first), tasks(second)) == ([], ["Vote at the meeting"])
    assert "Count the vote" in tasks(desk.chair)
    withdraw(desk.pi, proposal.id, "")
    assert (tasks(second), tasks(desk.chair)) == ([], [])


def hand_over(desk, proposal):
    declare_conflict(desk.chair, proposal.id, "My student.")
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.stranger.id)
    return desk.stranger


def test_a_stand_in_calls_and_closes_a_meeting(desk, proposal, client_of):
    stand_in, meetings = client_of(hand_over(desk, proposal)), f"/rounds/{desk.round.id}/meetings"
    called = stand_in.submit(meetings, {"title": "Extra", "starts_at": "2031-05-05T10:00"})
    assert stand_in.submit(called.location, {"numbers": proposal.id}).status_code == 303
    assert client_of(desk.chair).get(f"{called.location}/close").status_code == 403
    assert stand_in.submit(f"{called.location}/close").status_code == 303
    assert client_of(desk.panelists[2]).get(f"/proposals/{proposal.id}/panel").status_code == 404


def test_a_stand_in_s_item_closes_with_the_meeting_unless_it_has_a_vote(desk, proposal, client_of):
    voted_on = desk.proposal_at("reviewed")
    meeting = meet_on(desk, proposal, voted_on)
    stand_in, _ = (hand_over(desk, each) for each in (proposal, voted_on))
    votes.open_vote(stand_in, voted_on.id, meeting.id)
    chair, url = client_of(desk.chair), f"/rounds/{desk.round.id}/meetings/{meeting.id}/close"
    assert client_of(stand_in).get(url).status_code == 403
    page = chair.get(url)
    assert voted_on.reference not in page.text
    assert chair.post(url, data=hidden_fields(page.text)).status_code == 303
    assert "on its agenda is closed" in text_of(client_of(stand_in).get("/notices"))
    assert tasks(desk.panelists[2]) == ["Vote at the meeting"]
    assert "Count the vote" in tasks(stand_in)
    for voter in desk.panelists:
        votes.cast_ballot(voter, voted_on.id, meeting.id, FOR)
    votes.count_vote(stand_in, voted_on.id, meeting.id)
    assert (tasks(stand_in).count("Close its item at the meeting"), tasks(voter)) == (1, [])
    items.close_item(stand_in, voted_on.id, meeting.id)
    assert "Close its item at the meeting" not in tasks(stand_in)
