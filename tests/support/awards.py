"""Awards in the states that their tests start from, and what people are asked and told."""

from decimal import Decimal

from app.demo.funder import in_days
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.review.panel import Outcome, Terms
from app.services.database import transaction
from app.workflow.awards import conditions, later_cycles, reports
from app.workflow.core.validation import today_in
from app.workflow.inbox.notices import entries_of
from app.workflow.inbox.tasks import tasks_of
from app.workflow.review.panel.recommendations import owed_conditions
from app.workflow.review.panel.requirements import require_evidence
from tests.support.letters import with_conditions

AWARD = "/proposals/1/award"
CONDITION = f"{AWARD}/conditions/1"
# Moving a round from the one to the other turns its date, at any hour.
YESTERDAY, TOMORROW = "Etc/GMT+12", "Pacific/Kiritimati"


def with_terms_accepted(desk, proposal):
    conditions.accept_conditions(desk.pi, proposal.id)
    return proposal


def ready_to_pay(desk):
    """An award of 40,000 in two halves, with one condition."""
    return with_terms_accepted(desk, with_conditions(desk, "Seat two residents."))


def with_condition_due_today(desk, proposal):
    """From `reviewed` to a released go."""
    terms = Terms(text="Seat two residents.", due_on=today_in(desk.round))
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=(terms,))
    return desk.advance(proposal, "recommended", "awarded")


def move_to(desk, zone):
    with transaction():
        desk.round.time_zone = zone


def with_deferred(desk, kind):
    """The chair requires the kind, if the round does not."""
    proposal = desk.proposal_at("preparing")
    if kind not in proposal.cycle.required_kinds:
        require_evidence(desk.chair, proposal.id, kind, "The groups differ.")
    desk.screen_out(proposal)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="Soon.", due_on=in_days(3))
    desk.write(proposal, "exceptions", proposal.draft.writing.exceptions | {kind: later})
    desk.send(proposal)
    desk.advance(proposal, "in_review", "reviewed")
    return with_terms_accepted(desk, with_conditions(desk, proposal=proposal))


def pass_amendment(desk, proposal, amount):
    later_cycles.request_amendment(desk.pi, proposal.id, "We drop a town.")
    details = proposal.draft.writing.details
    desk.write(proposal, "details", details.model_copy(update={"amount": Decimal(amount)}))
    desk.send(proposal)
    desk.advance(proposal, "in_review", "reviewed")
    if owed_conditions(proposal.cycle):
        return with_conditions(desk, proposal=proposal)
    return desk.advance(proposal, "reviewed", "awarded")


def close(desk, proposal):
    report = reports.schedule_report(desk.officer, proposal.id, in_days(300), is_closing=True)
    reports.file_report(desk.pi, proposal.id, report.id, {"risk1": "The group met six times."})
    reports.close_award(desk.officer, proposal.id)
    return proposal


def tasks(user):
    """What Home lists, but for the two that wait on nearly every award."""
    usual = ("Set the date of the closing report", "Answer two questions about the review")
    return [task.label for task in tasks_of(user)[0] if task.label not in usual]


def latest_notice(user):
    return entries_of(user)[0].notice.words
