from datetime import timedelta

import pytest
from scipy.stats import binomtest

from app.errors import Forbidden, NotFound, Refusal
from app.models.review.panel import NewConcern, Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.decisions import lapses, surveys
from app.workflow.decisions.deciding import decide_on_merit
from app.workflow.inbox.tasks import tasks_of
from app.workflow.proposals.themes import THEMES
from app.workflow.reporting.insights import insights_for
from app.workflow.review.merit import merit_reviews_for
from app.workflow.staffing import assignments, conflicts
from tests.support.officers import import_table, in_hours, pass_the_date, rows_in

ON_THE_RISK = NewConcern(text="Who sits in that group?", subject="risk:risk1")
ON_LABELS = NewConcern(text="Who labels?", theme="label_bias")


def seen_by(desk, user):
    return insights_for(user, desk.round.id)


def waits_seen_by(desk, user):
    return {wait.number: wait.who for wait in seen_by(desk, user).pipeline.waits}


def awarded_after_a_revision(desk):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0], Verdict.GO, (ON_THE_RISK, ON_LABELS))
    desk.ask_for_revision(proposal)
    desk.reply(proposal)
    desk.send(proposal)
    desk.accept_exceptions(proposal)
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader, resolve=True)
    return desk.advance(proposal, "reviewed", "awarded")


def answer(proposal, again=True):
    surveys.answer_survey(proposal.pi, proposal.id, would_submit_again=again, changed_design=False)


def test_each_proposal_waits_for_someone_whom_the_viewer_may_know_of(desk):
    desk.proposal_at("draft")
    stages = ("submitted", "submitted", "preparing", "in_review", "reviewed", "recommended")
    _, scoring, _, reading, *_ = (desk.proposal_at(stage) for stage in stages)
    desk.score(scoring, desk.reviewers[0])
    assignments.assign(desk.officer, scoring.id, Duty.MERIT_REVIEWER, desk.reviewers[1].id)
    desk.review(reading, desk.panelists[0])
    assignments.assign(desk.chair, reading.id, Duty.READER, desk.panelists[1].id)
    both = {4: "the team", 7: "an officer, to decide"}
    on_merit = {2: "an officer, to assign reviewers", 3: "Rolf Eggers"}
    on_panel = {5: "Pavel Zelenka", 6: "the chair, to send feedback or recommend"}
    assert waits_seen_by(desk, desk.officer) == both | on_merit | {5: "the panel", 6: "the panel"}
    assert waits_seen_by(desk, desk.chair) == both | on_panel
    counts = {"submitted": 2, "preparing": 1, "in_review": 2, "recommended": 1}
    assert seen_by(desk, desk.officer).pipeline.counts == counts
    assert list(seen_by(desk, desk.officer).workload) == [Duty.MERIT_REVIEWER]
    ((duty, loads),) = seen_by(desk, desk.chair).workload.items()
    owing = [(each.name, each.held, each.filed) for each in loads if each.owed]
    assert (duty, owing) == (Duty.READER, [("Pavel Zelenka", 3, 2)])
    for outsider in (desk.pi, desk.panelists[0], desk.reviewers[0], desk.finance, desk.admin):
        with pytest.raises(NotFound):
            seen_by(desk, outsider)


def test_a_wait_begins_when_its_person_could_act_and_the_longest_comes_first(desk):
    scored, owed, unstaffed = (desk.proposal_at("submitted") for _ in range(3))
    for reviewer in desk.reviewers[:2]:
        desk.score(scored, reviewer)
        assignments.assign(desk.officer, owed.id, Duty.MERIT_REVIEWER, reviewer.id)
    desk.score(unstaffed, desk.reviewers[0])
    last_filed = merit_reviews_for(authorize(desk.officer, scored.id, Right.DECIDE))[-1].filed_at
    waits = seen_by(desk, desk.officer).pipeline.waits
    assert [(each.number, each.since) for each in waits] == [
        (unstaffed.id, unstaffed.submitted_at),
        (owed.id, owed.assignments[0].created_at),
        (scored.id, last_filed),
    ]
    assert insights_for(desk.officer, desk.round.id, page=2).pipeline.waits == []


def test_turnaround_iteration_and_themes_are_of_what_the_viewer_may_see(desk):
    iterated, direct = awarded_after_a_revision(desk), desk.proposal_at("awarded")
    with transaction():
        iterated.submitted_at -= timedelta(days=10)
        direct.submitted_at -= timedelta(days=20)
    insights = seen_by(desk, desk.chair)
    on_merit = insights.turnaround[0]
    assert (on_merit.median_days, on_merit.longest_days) == pytest.approx((15, 20), abs=0.01)
    assert (insights.iterated.count, insights.iterated.total) == (1, 2)
    assert [tuple(vars(each).values()) for each in insights.themes.counts] == [
        (THEMES["group_harm"].title, 2, 1, 0),
        (THEMES["label_bias"].title, 0, 1, 1),
    ]
    conflicts.declare_conflict(desk.chair, iterated.id, "A friend.")
    insights = seen_by(desk, desk.chair)
    assert (insights.iterated.count, insights.iterated.total) == (0, 1)
    assert [each.by_panel for each in insights.themes.counts] == [0]


def test_the_pi_is_asked_once_after_the_release_and_staff_are_not_told(desk):
    proposal = desk.proposal_at("decided")
    with pytest.raises(Refusal):
        answer(proposal)
    desk.release(proposal)
    assert "surveys.answer" in [task.page for task in tasks_of(desk.pi)[0]]
    with transaction():
        proposal.cycle.state_since -= timedelta(days=31)
    assert "surveys.answer" not in [task.page for task in tasks_of(desk.pi)[0]]
    with pytest.raises(Forbidden):
        surveys.answer_survey(desk.chair, proposal.id, would_submit_again=True, changed_design=True)
    answer(proposal)
    with pytest.raises(Refusal, match="answered once"):
        answer(proposal)
    history = history_of(authorize(desk.auditor, proposal.id, Right.SEE_HISTORY))
    assert "survey.answered" not in [event.tag for event, _ in history]


def test_answers_count_only_in_groups_of_five_and_show_with_an_interval(desk):
    *proposals, sixth = (desk.proposal_at("awarded") for _ in range(6))
    for position, proposal in enumerate(proposals):
        assert seen_by(desk, desk.officer).answers == {}
        answer(proposal, again=position > 0)
    shown = seen_by(desk, desk.officer).answers
    again, changed = shown.values()
    assert (again.count, changed.count, again.total) == (4, 0, 5)
    assert again.interval == pytest.approx(binomtest(4, 5).proportion_ci(method="wilson"), abs=1e-4)
    answer(sixth)
    assert seen_by(desk, desk.officer).answers == shown
    for proposal in proposals[:2]:
        conflicts.declare_conflict(desk.officer, proposal.id, "A friend.")
    assert seen_by(desk, desk.officer).answers == {}


def test_an_unreleased_decision_on_merit_or_lapse_is_a_stage_for_staff_alone(desk, client_of):
    selected, silent = desk.proposal_at("scored"), desk.proposal_at("preparing")
    decide_on_merit(desk.officer, selected.id, select_it=True, reasons="")
    pass_the_date(silent)
    lapses.warn(desk.officer, silent.id, in_hours(1))
    pass_the_date(silent)
    lapses.lapse(desk.officer, silent.id)
    for person, stages in {
        desk.officer: ["Decided, not yet released"] * 2,
        desk.pi: ["Preparing evidence", "In merit review"],
    }.items():
        assert [row["Stage"] for row in rows_in(client_of(person).get("/proposals.csv"))] == stages
    assert set(waits_seen_by(desk, desk.officer).values()) == {"an officer, to release the outcome"}


def test_an_import_is_no_merit_review_of_no_days(desk):
    import_table(desk, "proposals", "ID,Title,Amount,PI email\nA1,Buses,100,pi@example.org\n")
    assert seen_by(desk, desk.officer).turnaround == []
