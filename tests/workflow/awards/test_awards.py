from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from threading import Barrier

import pytest

from app.demo.cards import supply_card
from app.demo.funder import in_days
from app.errors import Forbidden, Refusal
from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office, User
from app.models.awards import LedgerEntry, Payment
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.proposals import ProposalState
from app.models.review.panel import Outcome, Terms
from app.services.database import db, transaction
from app.workflow.accounts import invitations
from app.workflow.awards import conditions, late_conflicts, later_cycles, payments, reports
from app.workflow.awards.clearance import PAYMENTS, clearance_of, uncleared_releases, with_statuses
from app.workflow.awards.payments import Instalment
from app.workflow.awards.record import award_of
from app.workflow.core.pages import Page
from app.workflow.core.validation import today_in
from app.workflow.decisions import deciding
from app.workflow.inbox.tasks import tasks_of
from app.workflow.reporting.verification import verify_everything
from app.workflow.staffing import conflicts
from tests.support.awards import (
    TOMORROW,
    YESTERDAY,
    move_to,
    with_condition_due_today,
    with_terms_accepted,
)
from tests.support.client import hidden_fields

HALF = Decimal(20_000)


def awarded_with(desk, proposal, *terms):
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=terms)
    desk.advance(proposal, "recommended", "awarded")
    payments.split_award(desk.officer, proposal.id, [Instalment(HALF, in_days(0))] * 2)
    return proposal


@pytest.fixture
def proposal(desk):
    """An award of 40,000 in two halves, with one condition."""
    terms = Terms(text="Seat two residents.", due_on=in_days(30))
    return awarded_with(desk, desk.proposal_at("reviewed"), terms)


@pytest.fixture
def accepted(desk, proposal):
    conditions.accept_conditions(desk.pi, proposal.id)
    return proposal


def statuses(proposal):
    award = award_of(proposal)
    found = [clearance_of(award, payment).status for payment in award.payments]
    in_sql = with_statuses(db.session.execute(PAYMENTS.where(Payment.proposal_id == proposal.id)))
    assert [each.status for each in in_sql] == found
    return found


def release(desk, proposal, position, reference=None):
    payment = award_of(proposal).payments[position]
    return payments.release_payment(
        desk.finance, proposal.id, payment.id, reference or f"L{position}"
    )


def fulfil(desk, proposal):
    condition = proposal.decisions[-1].conditions[0]
    conditions.fulfil_condition(desk.pi, proposal.id, condition.id, "It is done.")
    return proposal.id, condition.id


def labels_of(user):
    return [task.label for task in tasks_of(user)[0] if task.page == Page.AWARD]


def test_nothing_is_paid_until_the_pi_accepts_the_conditions(desk, proposal):
    assert labels_of(desk.pi) == ["Accept the conditions", "Meet a condition"]
    with pytest.raises(Refusal, match="has not accepted the conditions"):
        release(desk, proposal, 0)


def test_an_open_condition_holds_half_until_the_chair_signs_it_off(desk, accepted):
    release(desk, accepted, 0)
    with pytest.raises(Refusal, match=r"only GBP\s20,000 may be paid"):
        release(desk, accepted, 1)
    conditions.sign_off(desk.chair, *fulfil(desk, accepted), accept=False, note="Name them.")
    assert (statuses(accepted), labels_of(desk.pi)) == (["released", "held"], ["Meet a condition"])
    sent = fulfil(desk, accepted)
    assert (labels_of(desk.pi), labels_of(desk.chair)) == ([], ["Sign off a condition"])
    conditions.sign_off(desk.chair, *sent, accept=True)
    release(desk, accepted, 1)
    award = award_of(accepted)
    assert (award.paid, uncleared_releases(award), labels_of(desk.finance)) == (2 * HALF, [], [])


def test_an_overdue_condition_holds_everything_until_its_date_is_moved(desk, accepted):
    def holds_in(days):
        award = award_of(accepted)
        later = replace(award, at=award.at + timedelta(days=days))
        return clearance_of(later, award.payments[0]).holds

    assert (holds_in(29), holds_in(32)) == ([], ["1 condition is overdue."])
    condition_id = accepted.decisions[-1].conditions[0].id
    conditions.postpone_condition(desk.officer, accepted.id, condition_id, in_days(60), "Illness.")
    assert holds_in(32) == []


def test_a_hold_that_arrives_after_the_page_loaded_stops_the_release(desk, accepted, client_of):
    client = client_of(desk.finance)
    assert "Record its release" in client.get("/payments").text
    url = f"/proposals/{accepted.id}/award/payments/{award_of(accepted).payments[0].id}/release"
    form = hidden_fields(client.get(url).text) | {"reference": "L1"}
    later_cycles.reopen(desk.officer, accepted.id, "A participant was identified.")
    form = hidden_fields(client.post(url, data=form).text) | {"reference": "L1"}
    response = client.post(url, data=form)
    assert (response.status_code, award_of(accepted).paid) == (422, 0)
    assert "The review has been reopened." in response.text


def test_whoever_decided_cannot_release_the_money(desk, accepted):
    with pytest.raises(Forbidden):
        payments.release_payment(desk.officer, accepted.id, 1, "L1")
    invitations.set_offices(
        desk.admin, desk.officer.id, frozenset({Office.OFFICER, Office.FINANCE})
    )
    with pytest.raises(Refusal, match="Whoever made the decision"):
        payments.release_payment(desk.officer, accepted.id, award_of(accepted).payments[0].id, "L1")


def test_a_release_is_recorded_once_and_reversed_by_a_new_entry(desk, accepted):
    first = release(desk, accepted, 0, "L1")
    assert release(desk, accepted, 0, "L1") == first
    with pytest.raises(Refusal, match=r"Already released by Fen Liu on .*, as L1"):
        release(desk, accepted, 0, "L2")
    payments.reverse_payment(desk.finance, accepted.id, first.payment_id, "C1", "Wrong grant.")
    release(desk, accepted, 0, "L2")
    assert [entry.amount for entry in award_of(accepted).entries] == [HALF, -HALF, HALF]


def test_a_split_makes_up_exactly_what_is_unpaid(desk, accepted):
    release(desk, accepted, 0)
    third = Instalment(Decimal("6666.66"), in_days(9))
    with pytest.raises(Refusal, match=r"add up to GBP\s19,999.98"):
        payments.split_award(desk.officer, accepted.id, [third] * 3)
    payments.split_award(
        desk.officer, accepted.id, [third] * 3 + [replace(third, amount=Decimal("0.02"))]
    )
    assert sum(payment.amount for payment in award_of(accepted).payments) == Decimal(40_000)


def test_a_release_that_had_no_clearance_is_found_afterwards(desk, proposal):
    with transaction():
        forged = LedgerEntry(position=1, amount=HALF, reference="X", created_by_id=desk.finance.id)
        payment = award_of(proposal).payments[0]
        payment.entries.append(forged)
    conditions.accept_conditions(desk.pi, proposal.id)
    assert uncleared_releases(award_of(proposal)) == [
        (forged, ["The PI has not accepted the conditions."])
    ]


def test_a_release_out_of_order_is_refused_now_but_was_no_fault_before(desk, accepted):
    with pytest.raises(Refusal, match="An earlier payment comes first"):
        release(desk, accepted, 1)
    with transaction():
        old = LedgerEntry(position=1, amount=HALF, reference="X", created_by_id=desk.finance.id)
        later = award_of(accepted).payments[1]
        later.entries.append(old)
    assert (statuses(accepted), verify_everything().faults) == (["held", "released"], [])


def test_an_award_is_one_payment_unless_a_condition_holds_part_of_it(desk):
    def planned(proposal):
        return [(each.amount, each.due_on) for each in award_of(proposal).payments]

    today, plain = today_in(desk.round), desk.proposal_at("decided")
    assert planned(plain) == []
    desk.advance(plain, "decided", "awarded")
    assert (planned(plain), statuses(plain)) == ([(2 * HALF, today)], ["cleared"])
    assert "Split the award into payments" not in labels_of(desk.officer)
    for holds, expected in (
        (False, [(2 * HALF, today)]),
        (True, [(HALF, today), (HALF, in_days(30))]),
    ):
        proposal = desk.proposal_at("reviewed")
        terms = Terms(text="Seat two residents.", due_on=in_days(30), holds_payment=holds)
        desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=(terms,))
        desk.advance(proposal, "recommended", "awarded")
        assert (planned(proposal), set(statuses(proposal))) == (expected, {"held"})
    assert verify_everything().faults == []


def test_an_award_stored_with_no_payments_still_waits_for_the_officer(desk, monkeypatch):
    monkeypatch.setattr("app.workflow.decisions.deciding.schedule_payments", lambda *_: None)
    proposal = desk.proposal_at("awarded")
    assert "Split the award into payments" in labels_of(desk.officer)
    payments.split_award(desk.officer, proposal.id, payments.usual_split(award_of(proposal)))
    assert statuses(proposal) == ["cleared"]


def test_a_payment_that_cannot_fit_does_not_hold_up_those_after_it(desk, accepted):
    amounts = ("20000.01", "10000", "9999.98", "0.01")
    instalments = [Instalment(Decimal(each), in_days(n)) for n, each in enumerate(amounts)]
    payments.split_award(desk.officer, accepted.id, instalments)
    assert statuses(accepted) == ["held", "cleared", "cleared", "cleared"]
    for position in (3, 1, 2):
        assert labels_of(desk.finance) == ["Release a cleared payment"]
        release(desk, accepted, position)
    assert (statuses(accepted)[0], labels_of(desk.finance)) == ("held", [])


def test_deferred_evidence_is_read_by_a_reader_before_the_chair_signs_it_off(desk):
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="In May.", due_on=in_days(120))
    desk.write(proposal, "exceptions", proposal.draft.writing.exceptions | {"datasheet": later})
    desk.send(proposal)
    awarded_with(desk, desk.advance(proposal, "in_review", "reviewed"))
    with pytest.raises(Refusal, match="Finish the datasheet"):
        fulfil(desk, proposal)
    supply_card(desk.pi, proposal.id, "datasheet")
    sent = fulfil(desk, proposal)
    with pytest.raises(Refusal, match="A reader besides the chair"):
        conditions.sign_off(desk.chair, *sent, accept=True)
    assert labels_of(desk.panelists[0]) == ["Read the deferred evidence"]
    conditions.read_fulfilment(desk.panelists[0], *sent, "No consent is stated.", reopen=True)
    with pytest.raises(Refusal, match="Give a reason"):
        conditions.sign_off(desk.chair, *sent, accept=True)
    conditions.sign_off(desk.chair, *sent, accept=True, note="Consent is under Collection.")
    assert award_of(proposal).obligations[0].is_met


def test_a_late_conflict_holds_the_money_until_an_officer_confirms_the_go(desk, accepted):
    conflicts.declare_conflict(desk.reviewers[0], accepted.id, "I have joined their department.")
    assert statuses(accepted) == ["held", "held"]
    assert "Look into a late conflict" in labels_of(desk.officer)
    late_conflicts.confirm_go(desk.officer, accepted.id, accepted.conflicts[0].id, "It came after.")
    assert statuses(accepted)[0] == "cleared"


def test_a_go_that_rested_on_a_conflicted_reader_cannot_be_confirmed(desk, accepted):
    conflicts.declare_conflict(desk.panelists[0], accepted.id, "She was my student.")
    with pytest.raises(Refusal, match="so reopen the review"):
        late_conflicts.confirm_go(desk.officer, accepted.id, accepted.conflicts[0].id, "Harmless.")


def test_an_award_closes_after_its_closing_report(desk):
    proposal = desk.proposal_at("awarded")
    report = reports.schedule_report(desk.officer, proposal.id, in_days(300), is_closing=True)
    with pytest.raises(Refusal, match="closing report has not been filed"):
        reports.close_award(desk.officer, proposal.id)
    with pytest.raises(Refusal, match="Say what became of this"):
        reports.file_report(desk.pi, proposal.id, report.id, {})
    reports.file_report(desk.pi, proposal.id, report.id, {"risk1": "The group met six times."})
    reports.close_award(desk.officer, proposal.id)
    assert proposal.state == ProposalState.CLOSED


def at_once(app, *attempts):
    """Run each attempt in a thread with its own session, and count those that were not refused."""
    start = Barrier(len(attempts))

    def attempt(user_id, step):
        with app.app_context():
            actor = db.session.get(User, user_id)
            start.wait()
            try:
                step(actor)
            except Refusal:
                return 0
            return 1

    with ThreadPoolExecutor(len(attempts)) as threads:
        succeeded = sum(threads.map(attempt, *zip(*attempts, strict=True)))
    db.session.expire_all()
    return succeeded


def test_simultaneous_decisions_and_releases_give_exactly_one(app, desk):
    proposal = desk.proposal_at("recommended")
    number = proposal.id
    officers = [desk.officer.id, desk.second_officer.id] * 3

    def decide(actor):
        deciding.decide(actor, number, approve=True)

    assert at_once(app, *((officer, decide) for officer in officers)) == 1
    run_waiting_jobs()
    decision_id = proposal.pending_decision.id

    def release_outcome(actor):
        deciding.release(actor, number, decision_id)

    assert at_once(app, *((officer, release_outcome) for officer in officers)) == 1


def test_simultaneous_payments_cannot_pass_the_limit_together(app, desk, accepted):
    number, halves = accepted.id, [payment.id for payment in award_of(accepted).payments]
    attempts = [
        (
            desk.finance.id,
            partial(payments.release_payment, number=number, payment_id=each, reference=f"L{n}"),
        )
        for n, each in enumerate(halves * 3)
    ]
    assert (at_once(app, *attempts), award_of(accepted).paid) == (1, HALF)


def test_changing_the_time_zone_does_not_fault_an_earlier_release(desk):
    move_to(desk, YESTERDAY)
    proposal = with_terms_accepted(
        desk, with_condition_due_today(desk, desk.proposal_at("reviewed"))
    )
    payments.release_payment(desk.finance, proposal.id, award_of(proposal).payments[0].id, "L-1")
    move_to(desk, TOMORROW)
    assert verify_everything().faults == []
