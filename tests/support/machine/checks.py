"""What must hold after every step. The rules are restated from the manual, on the stored rows."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial

import sqlalchemy as sa

from app.models.awards import Acceptance, ConflictFinding, Fulfilment, Payment, Postponement
from app.models.proposals import Proposal, Revision
from app.services.database import db
from app.workflow.core.access import Right
from app.workflow.core.conflicts import conflicted_ids, in_conflict
from app.workflow.decisions.budget import budget_of
from app.workflow.reporting.insights import insights_for
from app.workflow.reporting.payments import queue_for
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import needs_of_admin
from tests.support.client import text_of
from tests.support.machine.moves import recommend_go
from tests.support.machine.tasks import DOERS
from tests.support.machine.walk import OPTIONAL_TASKS, REFUSALS
from tests.support.officers import rows_in

WAITING = {
    "draft": "Draft",
    "submitted": "In merit review",
    "preparing": "Preparing evidence",
    "in_review": "With the panel",
    "revising": "Being revised",
    "recommended": "Recommended",
    "decided": "Decided, not yet released",
}
LABELS = WAITING | {"declined": "Declined on merit"}


def rows_of(model, **where):
    query = sa.select(model).filter_by(**where).order_by(*sa.inspect(model).primary_key)
    return db.session.scalars(query).all()


def barred_from(proposal):
    team = (each.user_id for each in proposal.collaborators if each.joined_at)
    return {proposal.pi_id, *team, *(each.user_id for each in proposal.conflicts)}


def stage_in(proposal):
    cycle = proposal.cycle
    if proposal.pending_decision:
        return "decided"
    return cycle.state if cycle and cycle.is_open else proposal.state


def goes_of(proposal):
    return [each for each in proposal.decisions if each.is_released and each.outcome.is_go]


def payments_of(proposal):
    """Each payment that is planned, with how much of it was paid."""
    planned = rows_of(Payment, proposal_id=proposal.id, replaced_at=None)
    return {each: sum(entry.amount for entry in each.entries) for each in planned}


def is_quorum(cycle, disciplines):
    fields = {each.lower() for each in disciplines if each}
    return len(disciplines) >= cycle.quorum_readers and len(fields) >= cycle.quorum_disciplines


def check_gate(cycle, recommendation, decision=None):
    """For a go that is recommended or decided, or was released by this very step."""
    content, barred = cycle.revision.content, barred_from(cycle.proposal)
    assert content.statement.risks
    assert all(risk.commitment for risk in content.statement.risks)
    conditions = recommendation.conditions
    for kind in {*cycle.required_kinds, *(each.kind for each in cycle.requirements)}:
        if not any(each.kind == kind and each.supplied for each in content.evidence):
            ruling = [each for each in cycle.rulings if each.kind == kind][-1]
            assert ruling.accepted
            assert ruling.created_by_id not in barred
            assert ruling.status != "deferred" or kind in {e.deferred_kind for e in conditions}

    def counts(work):
        return work.revision_id == cycle.revision_id and work.carried_by_id not in barred

    reviews = [
        each
        for each in filter(counts, cycle.reviews)
        if each.verdict not in (None, "outside_competence")
        and each.assignment.user_id not in barred
    ]
    assert is_quorum(cycle, [each.assignment.discipline for each in reviews])
    for concern in cycle.concerns:
        if concern.required and concern.assignment.user_id not in barred:
            assert concern.settlement
            assert concern.settled_by_id not in barred

    is_bound = is_voted_for = False
    for vote in cycle.votes:
        ballots = {voter: each for voter, each in vote.ballots.items() if voter not in barred}
        is_for = sum(ballots.values()) * 2 > len(ballots)
        is_for = is_for and is_quorum(cycle, [vote.disciplines[voter] for voter in ballots])
        was_against = sum(vote.ballots.values()) * 2 < len(vote.ballots)
        is_bound = was_against or (is_bound and not is_for)
        is_voted_for = is_for and counts(vote)
    assert not is_bound, "A vote against binds."
    verdicts = {each.verdict for each in reviews}
    assert is_voted_for or verdicts & {"go", recommendation.outcome}, "Nothing supports the go."
    assert recommendation.outcome.is_go
    assert recommendation.revision_id == cycle.revision_id
    assert recommendation.created_by_id not in barred
    if decision:
        assert {each.text for each in conditions} <= {each.text for each in decision.conditions}
        assert decision.amount == content.details.amount
        readers = {each.assignment.user_id for each in cycle.reviews}
        voters = {voter for vote in cycle.votes for voter in vote.ballots}
        took_part = {*readers, *voters, recommendation.created_by_id}
        assert decision.created_by_id not in barred | took_part


def may_be_paid(proposal):
    """The most that may have been paid in all, or nothing while every payment is held."""
    goes, barred = goes_of(proposal), barred_from(proposal)
    is_reopened = proposal.cycle and proposal.cycle.kind == "reopening" and proposal.cycle.is_open
    if proposal.state not in ("awarded", "closed") or is_reopened:
        return 0
    for conflict in proposal.conflicts:
        is_new = conflict.is_late and conflict.created_at > goes[-1].disposition.created_at
        if is_new and not rows_of(ConflictFinding, conflict_id=conflict.id):
            return 0
    percent, today = 100, datetime.now(proposal.round.zone).date()
    for position, go in enumerate(goes, start=1):
        judged = {each.kind for later in goes[position:] for each in later.grounds.evidence}
        for condition in (each for each in go.conditions if each.deferred_kind not in judged):
            if not rows_of(Acceptance, decision_id=go.id):
                return 0
            sent = rows_of(Fulfilment, condition_id=condition.id)
            answers = sent[-1].sign_offs if sent else []
            is_met = any(each.accepted and each.created_by_id not in barred for each in answers)
            moved = [each.due_on for each in rows_of(Postponement, condition_id=condition.id)]
            if not is_met and [condition.due_on, *moved][-1] < today:
                return 0
            if condition.holds_payment and not is_met:
                percent = min(percent, go.recommendation.percent_before_conditions)
    return goes[-1].amount * percent / 100


class Checks:
    """It keeps what it needs of the step before, to tell what a step has released."""

    def __init__(self, walk, client, api):
        self.w, self.client, self.api = walk, client, api
        self.goes, self.votes, self.paid = len(goes_of(walk.proposal)), 0, {}

    def run(self):
        """Returns the tasks, and the stand-ins that the admin must name."""
        self.no_go_passed_the_gate()
        if self.w.proposal.submitted_at:
            self.no_more_is_cleared_than_may_be_paid()
            self.every_view_agrees()
        self.both_forms_of_conflict_agree()
        return self.someone_can_act_and_every_task_can_be_done()

    def no_go_passed_the_gate(self):
        w, cycle, goes = self.w, self.w.proposal.cycle, goes_of(self.w.proposal)
        advised = cycle and cycle.is_open and cycle.recommendation
        if len(goes) > self.goes:
            check_gate(cycle, goes[-1].recommendation, goes[-1])
            w.reached["go"] += 1
        elif advised and advised.outcome.is_go:
            pending = w.proposal.pending_decision
            check_gate(cycle, advised, pending if pending and pending.amount else None)
        elif cycle and cycle.state == "in_review":
            # A chair who is set on a go tries at every step, and after a vote without each voter.
            voters = {voter for vote in cycle.votes[self.votes :] for voter in vote.ballots}
            for voter in (None, *sorted(voters)):
                with suppress(*REFUSALS):
                    w.rehearse(partial(self.try_for_a_go, voter))
        self.goes, self.votes = len(goes), len(cycle.votes) if cycle else 0

    def try_for_a_go(self, conflicted_id):
        w = self.w
        chair = w.as_a(Right.CHAIR).actor
        if conflicted_id:
            declare_conflict(chair, w.number, "A late conflict.", conflicted_id)
        check_gate(w.cycle, recommend_go(w, chair))

    def no_more_is_cleared_than_may_be_paid(self):
        proposal = self.w.proposal
        paid, limit = payments_of(proposal), may_be_paid(proposal)
        for payment in (each for each in paid if paid[each] > self.paid.get(each, 0)):
            assert sum(paid.values()) <= limit
            deciders = {go.created_by_id for go in goes_of(proposal)}
            assert payment.entries[-1].created_by_id not in deciders
            self.w.reached["payment"] += 1
        self.paid = paid
        if paid:
            listed = self.api.get(f"/proposals/{proposal.id}/payments").json["items"]
            cleared = sum(Decimal(each["amount"]) for each in listed if each["status"] == "cleared")
            assert not cleared or cleared + sum(paid.values()) <= limit, "Too much is cleared."
            queued = [
                each for each in queue_for(self.w.desk.auditor).rows if each.number == proposal.id
            ]
            assert [each.status for each in queued] == [each["status"] for each in listed]

    def every_view_agrees(self):
        """As the auditor sees them, who is never in conflict."""
        proposal, round_, auditor = self.w.proposal, self.w.desk.round, self.w.desk.auditor
        stage, pending = stage_in(proposal), proposal.pending_decision
        label = LABELS.get(stage, stage.capitalize())
        revisions = sorted(rows_of(Revision, proposal_id=proposal.id), key=lambda each: each.number)
        standing = ([go.revision for go in goes_of(proposal)] or revisions)[-1].content.details
        title, amount = standing.title, standing.amount

        overview = text_of(self.client.get(f"/proposals/{proposal.id}"))
        assert f"{title} {label}" in overview, "The overview has another stage."
        assert f"Amount GBP {amount:,.0f} " in overview, "The overview has another amount."
        assert title in overview
        listed = text_of(self.client.get(f"/proposals?round={round_.id}")).partition(title)[2]
        assert label in listed
        assert f"{amount:,.0f} " in listed
        (row,) = rows_in(self.client.get(f"/proposals.csv?round={round_.id}"))
        assert (row["Title"], Decimal(row["Amount"]), row["Stage"]) == (title, amount, label)
        got = self.api.get(f"/proposals/{proposal.id}").json
        assert (got["title"], Decimal(got["amount"]), got["stage"]) == (title, amount, stage)
        pipeline = insights_for(auditor, round_.id).pipeline
        assert pipeline.counts == {stage: 1}
        assert [each.title for each in pipeline.waits] == [title] * (stage in WAITING)

        promised = amount if proposal.state in ("selected", "awarded", "closed") else 0
        decided = pending and (amount if pending.outcome == "selected" else pending.amount)
        committed = max(promised, decided or 0, sum(payments_of(proposal).values()))
        assert budget_of(auditor, round_).committed == committed

    def both_forms_of_conflict_agree(self):
        w = self.w
        tests = sa.select(*(in_conflict(each.id) for each in w.people))
        found = db.session.execute(tests.where(Proposal.id == w.number)).one()
        in_sql = {each.id for each, is_so in zip(w.people, found, strict=True) if is_so}
        assert in_sql == conflicted_ids(w.proposal) == barred_from(w.proposal)

    def someone_can_act_and_every_task_can_be_done(self):
        w, tasks = self.w, self.w.tasks()
        labels = dict.fromkeys(label for _, label in tasks)
        # One holder of each task tries it, and who that is changes from step to step.
        for label in labels:
            person = w.pick(person for person, each in tasks if each == label)
            w.trail.append(f"{person.email} has the task “{label}”")
            w.rehearse(lambda label=label, person=person: DOERS[label](w, person))
            w.trail.pop()
            w.reached[label] += 1
        needs = [each for each in needs_of_admin(w.desk.admin) if each.number == w.number]
        if w.proposal.submitted_at and stage_in(w.proposal) in (*WAITING, "awarded"):
            assert needs or labels.keys() - OPTIONAL_TASKS, "Nobody has a task that moves it on."
        return tasks, needs
