"""Random people try random operations. The gate and the clearance are restated here, apart from
the code under test, and must hold for every go and every payment that comes about."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from app.demo.funder import in_days
from app.errors import Forbidden, NotFound, Refusal
from app.models.accounts import Office
from app.models.review.panel import NewConcern, Outcome, Settlement, Terms, Verdict
from app.services.database import db
from app.workflow.accounts import invitations
from app.workflow.awards import conditions, later_cycles, payments
from app.workflow.awards.record import award_of
from app.workflow.decisions import deciding
from app.workflow.reporting.verification import verify_everything
from app.workflow.review import withdrawals
from app.workflow.review.panel import feedback, recommendations
from app.workflow.staffing import conflicts

A_CONDITION = Terms(text="Report in June.", due_on=in_days(90))
PEOPLE = st.integers(0, 8)


def assert_gate_held(decision):
    cycle, content = decision.cycle, decision.revision.content
    proposal, recommendation = decision.proposal, decision.recommendation
    barred = {proposal.pi_id, *(each.user_id for each in proposal.conflicts)}
    assert all(risk.commitment for risk in content.statement.risks)
    for kind in cycle.required_kinds:
        ruling = [each for each in cycle.rulings if each.kind == kind][-1]
        assert ruling.accepted
        assert ruling.created_by_id not in barred
    reviews = [
        each
        for each in cycle.reviews
        if each.revision_id == decision.revision_id
        and each.verdict not in (None, Verdict.OUTSIDE_COMPETENCE)
        and each.assignment.user_id not in barred
    ]
    assert len({each.assignment.discipline.lower() for each in reviews}) >= 2
    for concern in cycle.concerns:
        if concern.required and concern.assignment.user_id not in barred:
            assert concern.settlement
            assert concern.settled_by_id not in barred
    assert recommendation.outcome.is_go
    assert recommendation.revision_id == decision.revision_id
    assert recommendation.created_by_id not in barred
    assert {Verdict.GO, Verdict(recommendation.outcome)} & {each.verdict for each in reviews}
    assert {each.text for each in recommendation.conditions} <= {
        c.text for c in decision.conditions
    }
    took_part = {recommendation.created_by_id, *(each.assignment.user_id for each in cycle.reviews)}
    assert decision.created_by_id not in barred | took_part


def assert_cleared(proposal, entry):
    records = award_of(proposal).records
    goes = [each for each in proposal.decisions if each.is_released and each.outcome.is_go]
    assert proposal.state == "awarded"
    assert not (proposal.cycle.kind == "reopening" and proposal.cycle.is_open)
    assert entry.created_by_id not in {go.created_by_id for go in goes}
    assert {go.id for go in goes if go.conditions} <= {a.decision_id for a in records.acceptances}
    released_at = goes[-1].disposition.created_at
    assert not [
        each for each in proposal.conflicts if each.is_late and each.created_at > released_at
    ]
    met = {f.condition_id for f in records.fulfilments if any(s.accepted for s in f.sign_offs)}
    is_open = any(condition.id not in met for go in goes for condition in go.conditions)
    paid = sum(each.amount for payment in records.payments for each in payment.entries)
    assert paid <= goes[-1].amount / (2 if is_open else 1)


class Review(RuleBasedStateMachine):
    def __init__(self, desk, reached):
        super().__init__()
        self.desk, self.reached, self.references = desk, reached, count()
        staff = (desk.officer, desk.second_officer, desk.finance)
        self.people = (desk.pi, desk.chair, *desk.panelists, *staff, desk.stranger)

    @initialize(stage=st.sampled_from(("in_review", "reviewed", "reviewed")))
    def start(self, stage):
        self.proposal = self.desk.proposal_at(stage, amount=1000)
        self.number = self.proposal.id

    def attempt(self, step, *arguments, **options):
        db.session.expire_all()
        with suppress(Refusal, Forbidden, NotFound):
            return step(*arguments, **options)
        return None

    def acting_as(self, person):
        """The desk, with one person in every role of the office and the chair."""
        return replace(self.desk, officer=self.people[person], chair=self.people[person])

    @rule(steps=st.integers(1, 5), with_condition=st.booleans())
    def press_on(self, steps, with_condition):
        """The right people try what comes next, so that runs reach the money."""
        for _ in range(steps):
            state = self.proposal.cycle.state
            if state in ("preparing", "revising"):
                self.answer()
            elif state == "in_review":
                self.attempt(self.desk.accept_exceptions, self.proposal)
                for reader in (2, 3):
                    self.review(reader, Verdict.GO, raises=False, resolves=True)
                self.recommend(1, Outcome.GO_WITH_CONDITIONS if with_condition else Outcome.GO)
            elif state in ("recommended", "decided"):
                self.decide(5, approve=True)
                self.release(5)
            else:
                self.split(5)
                self.pay(7, 0)
                self.accept(0)
                self.pay(7, 0)
                self.pay(7, 1)

    @rule(
        person=PEOPLE,
        verdict=st.sampled_from(Verdict),
        raises=st.booleans(),
        resolves=st.booleans(),
    )
    def review(self, person, verdict, raises, resolves):
        concerns = (NewConcern(text="Who is heard?"),) if raises else ()
        if self.proposal.cycle.revision_id:
            self.attempt(
                self.desk.review, self.proposal, self.people[person], verdict, concerns, resolves
            )

    @rule(person=PEOPLE, settlement=st.sampled_from([*Settlement, None]))
    def settle(self, person, settlement):
        for concern in self.proposal.cycle.concerns[-1:]:
            arguments = (self.number, concern.id, settlement, "Because.", in_days(40))
            self.attempt(feedback.settle_concern, self.people[person], *arguments)

    @rule(person=PEOPLE)
    def ask_for_revision(self, person):
        self.attempt(self.acting_as(person).ask_for_revision, self.proposal)

    @rule()
    def answer(self):
        self.attempt(self.desk.reply, self.proposal)
        self.attempt(self.desk.send, self.proposal)

    @rule(person=PEOPLE, outcome=st.sampled_from(Outcome))
    def recommend(self, person, outcome):
        terms = (A_CONDITION,) if outcome == Outcome.GO_WITH_CONDITIONS else ()
        if self.proposal.cycle.revision_id:
            self.attempt(self.acting_as(person).recommend, self.proposal, outcome, conditions=terms)

    @rule(person=PEOPLE, approve=st.booleans())
    def decide(self, person, approve):
        if self.proposal.cycle.recommendations:
            decision = self.attempt(
                self.acting_as(person).decide, self.proposal, approve, reasons="So."
            )
            if decision and approve:
                assert_gate_held(decision)

    @rule(person=PEOPLE)
    def release(self, person):
        if decision := self.proposal.pending_decision:
            self.attempt(self.acting_as(person).release, self.proposal)
            if decision.is_released and decision.outcome.is_go:
                assert_gate_held(decision)
                self.reached["go"] += 1

    @rule(person=PEOPLE)
    def take_back(self, person):
        if decision := self.proposal.pending_decision:
            self.attempt(deciding.take_back, self.people[person], self.number, decision.id)

    @rule(
        person=PEOPLE,
        step=st.sampled_from(
            [
                conflicts.declare_conflict,
                recommendations.send_back,
                withdrawals.withdraw,
                withdrawals.reinstate,
                later_cycles.request_amendment,
                later_cycles.appeal,
                later_cycles.reopen,
            ]
        ),
    )
    def give_a_reason_to(self, person, step):
        self.attempt(step, self.people[person], self.number, "A reason.")

    @rule(person=PEOPLE)
    def accept(self, person):
        self.attempt(conditions.accept_conditions, self.people[person], self.number)

    @rule(person=PEOPLE)
    def split(self, person):
        instalments = payments.usual_split(award_of(self.proposal))
        self.attempt(payments.split_award, self.people[person], self.number, instalments)

    @rule(person=PEOPLE)
    def meet_a_condition(self, person):
        for each in award_of(self.proposal).obligations[:1]:
            where = (self.number, each.condition.id)
            if self.attempt(conditions.fulfil_condition, self.desk.pi, *where, "Done."):
                self.attempt(conditions.sign_off, self.people[person], *where, accept=True)

    @rule(person=PEOPLE, position=st.integers(0, 1))
    def pay(self, person, position):
        for payment in award_of(self.proposal).payments[position : position + 1]:
            arguments = (self.number, payment.id, f"L{next(self.references)}")
            if entry := self.attempt(payments.release_payment, self.people[person], *arguments):
                assert_cleared(self.proposal, entry)
                self.reached["payment"] += 1


def test_no_sequence_reaches_a_go_that_breaks_the_gate_or_a_payment_without_clearance(desk):
    # People with two hats are the likeliest way round a rule.
    for person in (desk.chair, desk.panelists[0], desk.officer):
        invitations.set_offices(desk.admin, person.id, frozenset({Office.OFFICER, Office.FINANCE}))
    reached = Counter()
    limits = settings(
        max_examples=25, stateful_step_count=40, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Review(desk, reached), settings=limits)
    assert reached["go"] >= 5
    assert reached["payment"] >= 5
    assert verify_everything().faults == []
