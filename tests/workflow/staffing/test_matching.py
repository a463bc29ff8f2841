import pytest

from app.demo.funder import add_person
from app.errors import NotFound, Refusal
from app.matching.fit import BEST_FIT, measure_fit
from app.models.review.panel import Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty, Preference
from app.workflow.core.access import Right, authorize
from app.workflow.reporting.verification import verify_everything
from app.workflow.staffing import assignments, conflicts, declarations
from app.workflow.staffing.matching.applying import apply_plan
from app.workflow.staffing.matching.planning import plan_assignments
from app.workflow.staffing.matching.pool import Obstacle, Wishes
from tests.support.officers import describe

MERIT, READER = Duty.MERIT_REVIEWER, Duty.READER


def giver_of(desk, duty):
    return desk.officer if duty == MERIT else desk.chair


def preview(desk, duty, **wishes):
    return plan_assignments(giver_of(desk, duty), desk.round.id, duty, Wishes(**wishes))


def apply(desk, duty, pairs=None, **wishes):
    pairs = preview(desk, duty, **wishes).pairs if pairs is None else pairs
    apply_plan(giver_of(desk, duty), desk.round.id, duty, Wishes(**wishes), pairs)


def holders(proposal, duty):
    return {each.user for each in assignments.assignments_of(proposal, duty)}


def test_fit_rests_on_rare_stems_and_gains_nothing_from_a_long_list():
    texts = ["Buses and clinics", "Moderating forums and clinics", "Clinics"]
    fit = measure_fit(texts, ["forum moderation", "forums, moderation, geology", "clinic", ""])
    focused, broad, common, blank = fit.scores[1]
    assert BEST_FIT == focused > broad > common > blank == 0
    assert fit.shared_words(1, 0) == ["forum", "moderation"]


def test_each_proposal_goes_to_those_who_know_it_in_even_loads(desk):
    subjects = ("ferries", "clinics", "forums")
    proposals = [desk.proposal_at("submitted", title=each, abstract="A plan.") for each in subjects]
    for reviewer, unknown in zip(desk.reviewers, subjects, strict=True):
        describe(reviewer, expertise=" ".join(set(subjects) - {unknown}))
    plan = preview(desk, MERIT)
    assert [pick.grounds for pick in plan.proposals[0].picks] == ["knows ferries"] * 2
    assert holders(proposals[0], MERIT) == set()
    apply(desk, MERIT, plan.pairs)
    expected = [set(desk.reviewers) - {each} for each in desk.reviewers]
    assert [holders(each, MERIT) for each in proposals] == expected
    assert preview(desk, MERIT).pairs == []
    assert verify_everything().faults == []


@pytest.mark.parametrize("position", range(3))
def test_a_preference_decides_between_equals(desk, position):
    proposal, reluctant = desk.proposal_at("submitted"), desk.reviewers[position]
    said = {proposal.id: Preference.RELUCTANT}
    declarations.declare_for_round(reluctant, desk.round.id, said, {})
    apply(desk, MERIT)
    assert holders(proposal, MERIT) == set(desk.reviewers) - {reluctant}


def test_what_was_set_or_ended_by_hand_is_kept(desk):
    proposal, (kept, ended, free) = desk.proposal_at("submitted"), desk.reviewers
    describe(ended, expertise="buses, clinics")
    for each in (kept, ended):
        assignments.assign(desk.officer, proposal.id, MERIT, each.id)
    assignments.end_assignment(desk.officer, proposal.id, MERIT, ended.id)
    apply(desk, MERIT)
    assert holders(proposal, MERIT) == {kept, free}


def test_readers_come_from_different_disciplines_whatever_the_fit(desk):
    proposal, (philosopher, scientist, another) = desk.proposal_at("in_review"), desk.panelists
    describe(philosopher, expertise="buses, clinics")
    describe(another, expertise="buses, geology")
    apply(desk, READER)
    assert holders(proposal, READER) == {philosopher, scientist}


def test_a_reader_outside_their_competence_leaves_a_place_open(desk):
    proposal, (first, second, third) = desk.proposal_at("in_review"), desk.panelists
    desk.review(proposal, first, Verdict.OUTSIDE_COMPETENCE)
    desk.review(proposal, second)
    assert preview(desk, READER).pairs == [(proposal.id, third.id)]


def test_it_says_why_a_proposal_cannot_be_staffed(desk):
    panel = desk.proposal_at("in_review")
    conflicts.declare_conflict(desk.panelists[1], panel.id, "A friend.")
    (short,) = preview(desk, READER).proposals
    assert (short.unfilled, short.obstacles) == (1, {Obstacle.CONFLICT: 1, Obstacle.DISCIPLINE: 1})

    for person in (desk.stranger, desk.reviewers[2]):
        describe(person, department="Geography")
    desk.proposal_at("submitted", pi=desk.stranger)
    (short,) = preview(desk, MERIT, limit=1).proposals
    expected = {Obstacle.SUGGESTED_CONFLICT: 1, Obstacle.AT_LIMIT: 2}
    assert (short.unfilled, short.obstacles) == (2, expected)


def test_a_preview_that_a_conflict_overtook_assigns_nothing(desk):
    first, second = desk.proposal_at("submitted"), desk.proposal_at("submitted")
    pairs = preview(desk, MERIT).pairs
    conflicts.declare_conflict(desk.officer, pairs[-1][0], "A friend.", pairs[-1][1])
    for asked in (pairs, [(first.id, desk.pi.id)], [(first.id, desk.reviewers[0].id)] * 2):
        with pytest.raises(Refusal, match="nothing was assigned"):
            apply(desk, MERIT, asked)
    assert holders(first, MERIT) == holders(second, MERIT) == set()


def test_a_chair_staffs_and_counts_nothing_that_is_hidden_from_them(desk):
    own, other = desk.proposal_at("in_review", pi=desk.chair), desk.proposal_at("in_review")
    plan = preview(desk, READER)
    assert {number for number, _ in plan.pairs} == {other.id}
    with pytest.raises(Refusal):
        apply(desk, READER, [(own.id, desk.panelists[0].id)])
    for actor, duty in ((desk.chair, MERIT), (desk.officer, READER), (desk.panelists[0], READER)):
        with pytest.raises(NotFound):
            plan_assignments(actor, desk.round.id, duty, Wishes())


def test_a_dropouts_unfinished_work_is_reassigned_in_one_step(desk):
    filed, owed, untouched = (desk.proposal_at("in_review") for _ in range(3))
    philosopher, leaver, _ = desk.panelists
    lawyer = desk.seat(add_person("lawyer", "Lia Marsh"), Seat.PANELIST, "Law")
    desk.review(filed, leaver)
    for reader in (philosopher, leaver):
        assignments.assign(desk.chair, owed.id, READER, reader.id)
    apply(desk, READER, dropout_id=leaver.id)
    staffed = [holders(each, READER) for each in (filed, owed, untouched)]
    assert staffed == [{leaver}, {philosopher, lawyer}, set()]
    with pytest.raises(NotFound):
        authorize(leaver, owed.id, Right.SEE_TITLE)
    assert leaver.id not in {user_id for _, user_id in preview(desk, READER).pairs}
    assert verify_everything().faults == []
