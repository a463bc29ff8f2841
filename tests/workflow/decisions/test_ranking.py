import pytest

from app.errors import InputError, Refusal
from app.jobs.running import run_waiting_jobs
from app.workflow.admin import batches
from app.workflow.admin.batches import Instruction
from app.workflow.decisions import deciding, releases
from app.workflow.decisions.ranking import rank_round
from app.workflow.staffing import conflicts
from tests.support.officers import import_table, set_budget


def scored(desk, *scores):
    proposal = desk.proposal_at("submitted", amount=100)
    for reviewer, score in zip(desk.reviewers, scores, strict=False):
        desk.score(proposal, reviewer, score)
    return proposal


def table_for(desk, officer):
    placings = rank_round(officer, desk.round).placings
    return [(each.number, each.rank, each.mean, each.running_total) for each in placings]


def test_the_ranking_has_ties_spread_and_a_running_total(desk):
    for scores in ((3, 3), (5, 4), (1, 5), (), (2, 2)):
        scored(desk, *scores)
    deciding.decide_on_merit(desk.officer, 1, select_it=False, reasons="No.")
    assert table_for(desk, desk.officer) == [
        (2, 1, 4.5, 100),
        (1, 2, 3, None),
        (3, 2, 3, 200),
        (5, 4, 2, 300),
        (4, None, None, None),
    ]
    placings = rank_round(desk.officer, desk.round).placings
    assert [(each.lowest, each.highest) for each in placings if each.is_disputed] == [(1, 5)]


def test_a_review_in_conflict_leaves_the_ranking(desk):
    proposal = scored(desk, 5, 1, 3)
    conflicts.declare_conflict(desk.reviewers[0], proposal.id, "A friend.")
    assert table_for(desk, desk.officer) == [(proposal.id, 1, 2, 100)]


def test_the_budget_line_counts_what_is_selected_and_never_splits_a_tie(desk):
    for scores in ((5, 5), (5,), (4, 4), (4, 4), (2, 2), (1, 1)):
        scored(desk, *scores)
    deciding.decide_on_merit(desk.officer, 6, select_it=True, reasons="")
    set_budget(desk, 400)
    split = rank_round(desk.officer, desk.round).split_by_budget()
    parts = (split.fitting, split.unscored, split.tied, split.over)
    assert [[each.number for each in part] for part in parts] == [[1], [2], [3, 4], [5]]


def test_the_line_follows_the_ranking_once_imports_have_had_their_share(desk):
    for score in (5, 4, 3):
        scored(desk, score, score)
    deciding.decide_on_merit(desk.officer, 3, select_it=True, reasons="")
    import_table(desk, "proposals", "ID,Title,Amount,PI email\na,Bees,50,pi@example.org\n")
    for budget, past in ((350, []), (250, [3]), (249, [2, 3])):
        set_budget(desk, budget)
        ranking = rank_round(desk.officer, desk.round)
        assert [each.number for each in ranking.past_the_line()] == past


def test_a_conflicted_officers_ranking_is_as_if_the_proposal_did_not_exist(desk):
    scored(desk, 3, 3)
    before = table_for(desk, desk.officer)
    friends = scored(desk, 5, 5)
    conflicts.declare_conflict(desk.officer, friends.id, "A friend.")
    deciding.decide_on_merit(desk.second_officer, friends.id, select_it=True, reasons="")
    assert table_for(desk, desk.officer) == before
    assert rank_round(desk.officer, desk.round).budget.committed == 0
    assert releases.unreleased_in(desk.officer, desk.round) == []
    assert batches.preview_batch(desk.officer, "select", [friends.id]) == []


def test_a_batch_says_what_it_cannot_do_and_is_done_whole_or_not_at_all(desk):
    ready, unready = scored(desk, 4, 4), scored(desk, 4)
    preview = batches.preview_batch(desk.officer, "select", [1, 2, 99])
    assert [each.obstacle for each in preview] == [None, "1 of the 2 merit reviews needed are in."]
    with pytest.raises(Refusal, match="Nothing was done, because of ESR-0002"):
        batches.take_on_all(desk.officer, "select", [ready.id, unready.id], Instruction())
    assert ready.pending_decision is None
    with pytest.raises(InputError, match="The limit is 1,000"):
        batches.take_on_all(desk.officer, "select", range(1001), Instruction())


def test_outcomes_are_released_together_or_not_at_all(desk):
    chosen, declined = scored(desk, 5, 5), scored(desk, 1, 1)
    batches.take_on_all(desk.officer, "select", [chosen.id], Instruction())
    batches.take_on_all(desk.officer, "decline", [declined.id], Instruction("Too few funds."))
    seen = [each.decision_id for each in releases.unreleased_in(desk.officer, desk.round)]
    with pytest.raises(Refusal, match=r"ESR-0002\. The letter is not ready"):
        releases.release_together(desk.officer, desk.round, seen)
    assert (chosen.state, declined.state) == ("submitted", "submitted")
    run_waiting_jobs()
    releases.release_together(desk.officer, desk.round, seen)
    assert (chosen.state, declined.state) == ("selected", "declined")


def test_a_decision_made_after_the_page_was_read_is_not_released(desk):
    proposal = scored(desk, 5, 5)
    seen = deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="No.")
    batches.take_on_all(desk.second_officer, "take_back", [proposal.id], Instruction())
    deciding.decide_on_merit(desk.second_officer, proposal.id, select_it=True, reasons="")
    with pytest.raises(Refusal, match="Look again"):
        releases.release_together(desk.officer, desk.round, [seen.id])
