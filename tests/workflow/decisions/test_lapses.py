import pytest

from app.errors import Refusal
from app.jobs.running import run_waiting_jobs
from app.models.base import now
from app.models.review.panel import NewConcern, Verdict
from app.workflow.awards import later_cycles
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.decisions import deciding, lapses
from app.workflow.review import submission, withdrawals
from app.workflow.rounds import deadlines
from tests.support.officers import in_hours, pass_the_date


def warn_in_vain(desk, proposal):
    pass_the_date(proposal)
    lapses.warn(desk.officer, proposal.id, in_hours(48))
    pass_the_date(proposal)


def lapse(desk, proposal):
    warn_in_vain(desk, proposal)
    return lapses.lapse(desk.officer, proposal.id)


def test_a_lapse_needs_a_missed_date_a_warning_and_a_missed_last_date(desk):
    proposal = desk.proposal_at("preparing")
    with pytest.raises(Refusal, match="not past its date"):
        lapses.warn(desk.officer, proposal.id, in_hours(48))
    pass_the_date(proposal)
    with pytest.raises(Refusal, match="has not been warned"):
        lapses.lapse(desk.officer, proposal.id)
    lapses.warn(desk.officer, proposal.id, in_hours(48), "Do get in touch.")
    told, _ = history_of(authorize(desk.pi, proposal.id, Right.SEE_HISTORY))[0]
    assert (told.tag, told.facts["message"]) == ("lapse.warned", "Do get in touch.")
    with pytest.raises(Refusal, match="not past its date"):
        lapses.lapse(desk.officer, proposal.id)


def test_a_lapse_takes_effect_on_release_and_can_be_undone(desk):
    proposal = desk.proposal_at("preparing")
    lapse(desk, proposal)
    assert proposal.state == "selected"
    desk.release(proposal)
    assert (proposal.state, proposal.cycle.halted) == ("lapsed", True)
    withdrawals.reinstate(desk.officer, proposal.id, "They were at sea.")
    assert proposal.cycle.team_due_at > now()
    assert not deadlines.stands_warned(proposal)
    assert desk.advance(proposal, "preparing", "awarded").state == "awarded"


def test_what_is_missing_tells_nothing_of_the_draft(desk):
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    assert lapse(desk, proposal).grounds.missing == [
        "The proposal was not sent to the panel.",
        "Model card: not supplied.",
        "Datasheet: not supplied.",
        "Jury composition: not supplied.",
        "Metric report: not supplied.",
    ]


def test_a_warning_does_not_outlast_the_teams_answer(desk):
    proposal = desk.proposal_at("preparing")
    warn_in_vain(desk, proposal)
    desk.advance(proposal, "preparing", "in_review")
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET, (NewConcern(text="Who is asked?"),))
    desk.ask_for_revision(proposal)
    pass_the_date(proposal)
    assert lapses.lapse_obstacle(proposal) == "The team has not been warned."
    assert lapse(desk, proposal).grounds.missing == [
        "No revision was sent in answer to the panel's feedback.",
        "1 required concern has no reply.",
    ]


def test_an_unreleased_lapse_falls_when_the_team_answers_or_gets_more_time(desk):
    answered, extended = desk.proposal_at("preparing"), desk.proposal_at("preparing")
    decision = lapse(desk, answered)
    run_waiting_jobs()
    desk.advance(answered, "preparing", "in_review")
    with pytest.raises(Refusal):
        deciding.release(desk.officer, answered.id, decision.id)
    lapse(desk, extended)
    deadlines.extend_deadline(desk.officer, extended.id, in_hours(24), "Ill.")
    assert (answered.state, extended.pending_decision) == ("selected", None)


def test_a_returned_proposal_can_lapse(desk):
    proposal = desk.proposal_at("submitted")
    submission.return_to_draft(desk.officer, proposal.id, "No budget.")
    lapse(desk, proposal)
    desk.release(proposal)
    assert proposal.state == "lapsed"
    withdrawals.reinstate(desk.officer, proposal.id, "They wrote.")
    desk.submit(proposal)
    assert proposal.state == "submitted"


def test_a_lapsed_amendment_leaves_the_award_and_a_reopening_cannot_lapse(desk):
    proposal = desk.proposal_at("awarded")
    later_cycles.request_amendment(desk.pi, proposal.id, "A new site.")
    lapse(desk, proposal)
    desk.release(proposal)
    assert (proposal.state, proposal.cycle.halted) == ("awarded", True)
    later_cycles.reopen(desk.officer, proposal.id, "A complaint.")
    desk.ask_for_revision(proposal)
    with pytest.raises(Refusal, match="A reopening cannot lapse"):
        warn_in_vain(desk, proposal)
