import pytest

from app.errors import Forbidden, InputError, NotFound, Refusal
from app.models.review.meetings import Ballot
from app.models.review.panel import Outcome, Verdict
from app.workflow.core.access import Right
from app.workflow.inbox.tasks import tasks_on
from app.workflow.review.meetings import agenda, items, scheduling, votes
from app.workflow.review.meetings.attendance import attendance_of
from app.workflow.review.meetings.lookup import item_of, items_of, panel_of
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.panel import access_of, hold_vote, make_reader, meet_on

FOR, AGAINST, ABSTAIN = Ballot


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("reviewed")


@pytest.fixture
def meeting(desk, proposal):
    return meet_on(desk, proposal)


def sitting(person, proposal, meeting):
    access = access_of(person, proposal)
    return attendance_of(access, item_of(access, meeting.id))


def numbers_seen(desk, person, meeting):
    entries = agenda.agenda_of(panel_of(person, desk.round.id), meeting)
    return [entry.item.cycle.proposal_id for entry in entries]


def test_a_panelist_reads_a_proposal_only_while_its_item_is_open(desk, proposal):
    panelist = desk.panelists[2]
    assert not access_of(panelist, proposal).can(Right.READ)
    meeting = meet_on(desk, proposal)
    assert len(sitting(panelist, proposal, meeting).work.reviews) == 2
    [task] = tasks_on(access_of(panelist, proposal))
    assert task.due_at == meeting.starts_at
    scheduling.close_meeting(desk.chair, desk.round.id, meeting.id)
    assert not access_of(panelist, proposal).can(Right.READ)
    afterwards = sitting(panelist, proposal, meeting)
    assert (afterwards.content, afterwards.work, afterwards.sees_record) == (None, None, True)


def test_neither_an_officer_nor_a_reader_yet_to_file_sees_the_panel_s_work(desk, proposal, meeting):
    make_reader(desk, proposal, desk.panelists[2])
    for person in (desk.officer, desk.panelists[2]):
        seen = sitting(person, proposal, meeting)
        assert (seen.work, seen.sees_record) == (None, False)


def test_the_agenda_leaves_out_a_conflict_and_a_panelist_s_own_proposal(desk, proposal):
    panelist = desk.panelists[2]
    own, other = desk.proposal_at("in_review", pi=panelist), desk.proposal_at("in_review")
    meeting = meet_on(desk, proposal, own, other)
    declare_conflict(panelist, proposal.id, "My sister is on the team.")
    agenda.move_item_up(desk.chair, desk.round.id, meeting.id, other.id)
    assert numbers_seen(desk, desk.chair, meeting) == [proposal.id, other.id, own.id]
    assert numbers_seen(desk, panelist, meeting) == [other.id]
    for hidden in (proposal, own):
        with pytest.raises(NotFound):
            sitting(panelist, hidden, meeting)


def test_only_the_chair_runs_a_meeting(desk, proposal, meeting):
    panelist, plan = desk.panelists[0], scheduling.Plan("Mine", meeting.starts_at)
    for attempt in (
        lambda: scheduling.call_meeting(panelist, desk.round.id, plan),
        lambda: scheduling.change_meeting(panelist, desk.round.id, meeting.id, plan),
        lambda: scheduling.close_meeting(desk.officer, desk.round.id, meeting.id),
        lambda: agenda.remove_item(panelist, proposal.id, meeting.id),
        lambda: items.save_minutes(panelist, proposal.id, meeting.id, "Agreed."),
        lambda: votes.open_vote(panelist, proposal.id, meeting.id),
    ):
        with pytest.raises(Forbidden):
            attempt()
    for outsider in (desk.pi, desk.reviewers[0], desk.finance, desk.admin):
        with pytest.raises(NotFound):
            panel_of(outsider, desk.round.id)


def test_a_proposal_is_on_one_open_agenda_and_only_once_the_panel_has_it(desk, proposal, meeting):
    for unready in (proposal, desk.proposal_at("preparing")):
        with pytest.raises(InputError, match=unready.reference):
            meet_on(desk, unready)
    items.close_item(desk.chair, proposal.id, meeting.id)
    assert numbers_seen(desk, desk.chair, meet_on(desk, proposal)) == [proposal.id]


def test_a_vote_against_bars_a_go_and_is_not_held_again(desk, proposal, meeting):
    hold_vote(desk, proposal, meeting, AGAINST, AGAINST, ABSTAIN)
    [tally] = votes.tallies_of(proposal.cycle)
    assert (tally.in_favour, tally.against) == ([], ["Pavel Zelenka", "Phaedra Quill"])
    assert tally.abstained == ["Petra Yilmaz"]
    with pytest.raises(Refusal, match="voted against"):
        desk.recommend(proposal)
    with pytest.raises(Refusal, match="has voted"):
        votes.open_vote(desk.chair, proposal.id, meeting.id)
    with pytest.raises(Refusal, match="stays on record"):
        agenda.remove_item(desk.chair, proposal.id, meeting.id)


def test_a_vote_supports_a_go_that_no_reader_does(desk, proposal, meeting):
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader, Verdict.NO_GO)
    hold_vote(desk, proposal, meeting, AGAINST, FOR, FOR)
    desk.recommend(proposal)
    assert proposal.cycle.recommendation.outcome == Outcome.GO


@pytest.mark.parametrize("ballots", [(FOR,), (FOR, ABSTAIN), (FOR, ABSTAIN, FOR)])
def test_a_vote_needs_a_quorum_of_ballots_and_disciplines(desk, proposal, meeting, ballots):
    assert hold_vote(desk, proposal, meeting, *ballots) is None
    assert proposal.cycle.votes == []
    assert hold_vote(desk, proposal, meeting, FOR, FOR)


def test_nothing_moves_under_an_open_vote_and_closing_counts_it(desk, proposal, meeting):
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    for panelist, ballot in zip(
        [*desk.panelists[:2]] * 2, (FOR, FOR, AGAINST, AGAINST), strict=True
    ):
        votes.cast_ballot(panelist, proposal.id, meeting.id, ballot)
    for step in (desk.recommend, desk.ask_for_revision):
        with pytest.raises(Refusal, match="Count the vote first"):
            step(proposal)
    seen = sitting(desk.chair, proposal, meeting)
    assert (seen.turnout, seen.voters, seen.tallies) == (2, 4, [])
    scheduling.close_meeting(desk.chair, desk.round.id, meeting.id)
    assert [each.result for each in votes.tallies_of(proposal.cycle)] == ["against"]


def test_someone_recused_neither_reads_nor_votes(desk, proposal, meeting):
    panelist = desk.panelists[2]
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    for voter in desk.panelists:
        votes.cast_ballot(voter, proposal.id, meeting.id, FOR)
    items.recuse(panelist, proposal.id, meeting.id, "I wrote against this method.")
    seen = sitting(panelist, proposal, meeting)
    assert (seen.content, seen.sees_record, seen.can_vote) == (None, False, False)
    with pytest.raises(Forbidden):
        votes.cast_ballot(panelist, proposal.id, meeting.id, FOR)
    assert panelist.id not in votes.count_vote(desk.chair, proposal.id, meeting.id).ballots
    items.rejoin(panelist, proposal.id, meeting.id)
    assert sitting(panelist, proposal, meeting).work


def test_the_chair_cannot_seem_to_sit_out(desk, proposal, meeting):
    with pytest.raises(Refusal, match="Abstain, or declare a conflict"):
        items.recuse(desk.chair, proposal.id, meeting.id, "I would rather not.")


def test_a_late_conflict_takes_a_ballot_out_of_the_tally(desk, proposal, meeting):
    hold_vote(desk, proposal, meeting, FOR, AGAINST, AGAINST)
    declare_conflict(desk.panelists[2], proposal.id, "A rival bid.")
    [tally] = votes.tallies_of(proposal.cycle)
    assert (tally.against, tally.struck_out, tally.binds) == (["Pavel Zelenka"], 1, True)


def test_minutes_can_be_finished_afterwards(desk, proposal, meeting):
    scheduling.close_meeting(desk.chair, desk.round.id, meeting.id)
    items.save_minutes(desk.chair, proposal.id, meeting.id, "Agreed.")
    assert [item.minutes for item in items_of(desk.chair, meeting, Right.CHAIR)] == ["Agreed."]
