from datetime import timedelta
from decimal import Decimal

import pytest

from app.demo.funder import add_person, in_days
from app.errors import Forbidden, NotFound, Refusal
from app.evidence.registry import KINDS
from app.models.base import now
from app.models.proposals import ProposalState
from app.models.review.cycles import CycleState
from app.models.review.panel import Outcome, Terms, Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.awards import later_cycles, payments
from app.workflow.awards.clearance import clearance_of
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right, authorize
from app.workflow.review import withdrawals
from app.workflow.review.panel.requirements import require_evidence
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.awards import close, tasks
from tests.support.client import text_of
from tests.support.letters import refuse
from tests.support.officers import pass_the_date, rows_in
from tests.support.panel import change_details


def ask_for(desk, proposal, amount):
    details = proposal.draft.writing.details
    desk.write(proposal, "details", details.model_copy(update={"amount": Decimal(amount)}))


def amend(desk, proposal, amount):
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a second town.")
    ask_for(desk, proposal, amount)
    desk.send(proposal)


def test_an_amendment_changes_the_award_and_sheds_no_condition(desk):
    proposal = desk.proposal_at("reviewed")
    terms = Terms(text="Seat two residents.", due_on=in_days(30))
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=(terms,))
    desk.advance(proposal, "recommended", "awarded")
    amend(desk, proposal, 55_000)
    assert award_of(proposal).amount == 40_000
    award = award_of(desk.advance(proposal, "in_review", "awarded"))
    assert (award.amount, [each.condition.text for each in award.obligations]) == (
        55_000,
        [terms.text],
    )


def test_an_appeal_has_another_chair_and_other_readers_and_comes_once(desk):
    proposal = refuse(desk, desk.proposal_at("in_review"))
    later_cycles.appeal(desk.pi, proposal.id, "The panel misread the plan.")
    for judge in (desk.chair, *desk.panelists[:2]):
        with pytest.raises(NotFound):
            authorize(judge, proposal.id, Right.SEE_TITLE)
    desk.chair = desk.stranger
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.chair.id)
    desk.panelists = [desk.panelists[2], desk.seat(add_person("new", "Noa"), Seat.PANELIST, "Law")]
    desk.send(proposal)
    refuse(desk, proposal)
    with pytest.raises(Refusal, match="only once"):
        later_cycles.appeal(desk.pi, proposal.id, "Again.")


def test_an_officers_own_refusal_is_appealed_to_another_officer(desk):
    proposal = refuse(desk, desk.proposal_at("in_review"), recommended=Outcome.GO)
    later_cycles.appeal(desk.pi, proposal.id, "The panel approved it.")
    with pytest.raises(NotFound):
        authorize(desk.officer, proposal.id, Right.DECIDE)
    assert authorize(desk.second_officer, proposal.id, Right.DECIDE).proposal == proposal


def test_an_appeal_has_a_deadline(desk, monkeypatch):
    proposal = refuse(desk, desk.proposal_at("in_review"))
    monkeypatch.setattr("app.workflow.core.validation.now", lambda: now() + timedelta(days=32))
    with pytest.raises(Refusal, match="The time to appeal ended"):
        later_cycles.appeal(desk.pi, proposal.id, "Too late.")


def test_a_reopening_holds_the_money_and_its_no_go_cancels_it(desk):
    proposal = desk.proposal_at("awarded")
    payments.split_award(desk.officer, proposal.id, payments.usual_split(award_of(proposal)))
    amend(desk, proposal, 55_000)

    def status():
        award = award_of(proposal)
        return clearance_of(award, award.payments[0]).status

    with pytest.raises(Forbidden):
        later_cycles.reopen(desk.pi, proposal.id, "No.")
    assert status() == "cleared"
    later_cycles.reopen(desk.officer, proposal.id, "A participant was identified.")
    assert (status(), proposal.cycle.revision.content.details.amount) == ("held", 40_000)
    with pytest.raises(Refusal, match="cannot be done now"):
        withdrawals.withdraw(desk.pi, proposal.id, "")
    refuse(desk, proposal)
    assert (status(), proposal.state) == ("cancelled", ProposalState.REFUSED)


def test_a_silent_team_cannot_stall_a_reopening(desk):
    proposal = desk.proposal_at("awarded")
    later_cycles.reopen(desk.chair, proposal.id, "The data leaked.")
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET)
    desk.ask_for_revision(proposal)
    with pytest.raises(Refusal, match="cannot be done now"):
        later_cycles.go_on_without_team(desk.chair, proposal.id)
    with transaction():
        proposal.cycle.team_due_at = now() - timedelta(days=1)
    later_cycles.go_on_without_team(desk.chair, proposal.id)
    assert proposal.cycle.state == CycleState.IN_REVIEW


@pytest.mark.parametrize("end", ["open", "refused", "withdrawn"])
def test_an_award_stays_as_it_was_until_an_amendment_passes(desk, client_of, end):
    proposal = desk.proposal_at("awarded", amount=48_500)
    awarded = proposal.draft.writing
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a second town.")
    change_details(desk, proposal, title="Two towns", amount=Decimal(120_000))
    desk.send(proposal)
    if end == "refused":
        refuse(desk, proposal)
    elif end == "withdrawn":
        withdrawals.withdraw(desk.pi, proposal.id, "")
    (row,) = rows_in(client_of(desk.finance).get("/proposals.csv"))
    assert (row["Title"], Decimal(row["Amount"])) == ("Where the buses stop", 48_500)
    for page in ("/proposals", f"/proposals/{proposal.id}", f"/rounds/{desk.round.id}/ranking"):
        said = text_of(client_of(desk.officer).get(page))
        assert "48,500" in said
        assert "Two towns" not in said
        assert "120,000" not in said or end == "open"
    assert (proposal.draft.writing == awarded) == (end != "open")


def test_the_page_and_the_notice_say_what_is_withdrawn(desk, client_of):
    proposal = desk.proposal_at("awarded")
    amend(desk, proposal, 55_000)
    pi, url = client_of(desk.pi), f"/proposals/{proposal.id}/withdraw"
    assert "Withdraw the amendment Your award stays as it is" in text_of(pi.get(url))
    assert "The amendment is withdrawn." in text_of(pi.get(pi.submit(url).location))
    assert "The amendment was withdrawn" in text_of(client_of(desk.chair).get("/notices"))
    withdrawals.reinstate(desk.officer, proposal.id, "A misunderstanding.")
    assert (proposal.amount, proposal.draft.writing.details.amount) == (40_000, 55_000)


def test_only_an_appeal_that_reached_the_panel_uses_up_the_one_appeal(desk):
    proposal = refuse(desk, desk.proposal_at("in_review"))
    later_cycles.appeal(desk.pi, proposal.id, "Too hasty.")
    withdrawals.withdraw(desk.pi, proposal.id, "")
    later_cycles.appeal(desk.pi, proposal.id, "The panel misread the plan.")
    desk.send(proposal)
    withdrawals.withdraw(desk.pi, proposal.id, "")
    with pytest.raises(Refusal, match="only once"):
        later_cycles.appeal(desk.pi, proposal.id, "Again.")


def test_evidence_that_the_chair_required_is_still_owed_on_appeal(desk, client_of):
    proposal = desk.proposal_at("in_review")
    require_evidence(desk.chair, proposal.id, "groups", "Who is missed?")
    later_cycles.appeal(desk.pi, refuse(desk, proposal).id, "It was not needed.")
    with pytest.raises(Refusal, match=f"{KINDS['groups'].title}: not supplied"):
        desk.send(proposal)
    assert "Who is missed?" in text_of(client_of(desk.pi).get(f"/proposals/{proposal.id}/feedback"))


def test_an_amendment_is_not_reinstated_once_the_award_is_closed(desk):
    proposal = desk.proposal_at("awarded")
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a town.")
    withdrawals.withdraw(desk.pi, proposal.id, "We do not.")
    close(desk, proposal)
    with pytest.raises(Refusal, match="The award is closed"):
        withdrawals.reinstate(desk.officer, proposal.id, "They asked.")


def test_a_team_that_is_silent_in_a_reopening_is_a_task_for_the_chair(desk):
    proposal, task = desk.proposal_at("awarded"), "Go on without the team's revision"
    later_cycles.reopen(desk.chair, proposal.id, "The data leaked.")
    desk.ask_for_revision(proposal)
    assert task not in tasks(desk.chair)
    pass_the_date(proposal)
    assert task in tasks(desk.chair)
