"""How each task is carried out by whoever has it. None of these may be refused."""

from contextlib import suppress

from app.demo.cards import supply_card
from app.demo.funder import in_days
from app.errors import Refusal
from app.models.review.corrections import CorrectionAnswer
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.workflow.awards import conditions, late_conflicts, later_cycles, payments, reports
from app.workflow.core.access import Right
from app.workflow.decisions import deciding
from app.workflow.review import corrections, discussions
from app.workflow.review.meetings import items, votes
from app.workflow.review.meetings.lookup import items_about
from app.workflow.staffing import assignments, stand_ins
from app.workflow.staffing.declarations import declare_no_conflict
from tests.support.machine import moves
from tests.support.machine.moves import WHY, award


def _prepared(step):
    """A collaborator writes, and the PI sends. If the PI has left, an officer has that task."""

    def do(w, person):
        moves.prepare(w, person, defers=w.sometimes(0.4))
        if w.proposal.pi.active:
            step(w, w.proposal.pi)

    return do


def _declared(step):
    return lambda w, person: (declare_no_conflict(person, w.number), step(w, person))


def _assign(duty, seat):
    """Where nobody is left to assign, the page says that an officer can add people."""

    def assign(w, person):
        free = [each.user for each in assignments.candidates(w.access(person), duty)]
        others = [each for each in free if each is not person]
        if others or any(each.is_officer and each.active for each in w.people):
            chosen = w.pick(others) if others else w.seat_newcomer(seat)
            w.do(assignments.assign, person, w.number, duty, chosen.id)

    return assign


def name_stand_in(duty):
    return lambda w, person: w.do(stand_ins.name_stand_in, person, w.number, duty, w.newcomer().id)


def _go_on(w, person):
    """A go may be barred. The other two steps are always open."""
    with suppress(Refusal):
        if w.sometimes(0.8):
            return moves.recommend_go(w, person)
    return w.pick([moves.ask_for_revision, moves.recommend_no_go])(w, person)


def _decide(w, person):
    approve = w.cycle.recommendation.outcome.is_go and w.sometimes(0.85)
    w.do(deciding.decide, person, w.number, approve=approve, reasons=WHY)


def _open_meeting(w, person):
    return w.pick(each for each in items_about(w.access(person)) if not each.closed_at).meeting_id


def _at_meeting(operation):
    return lambda w, person: w.do(operation, person, w.number, _open_meeting(w, person))


def _attend(w, person):
    declare_no_conflict(person, w.number)
    assert w.access(person, Right.ATTEND)
    _open_meeting(w, person)


def _answer_question(w, person):
    access = w.access(person)
    threads = discussions.threads_for(access)
    thread = w.pick(each for each in threads if discussions.awaits_answer(access, each))
    w.do(discussions.reply, person, w.number, thread.audience, thread.number, WHY)


def _decline_correction(w, person):
    which = (w.number, w.cycle.corrections[-1].id)
    w.do(corrections.answer_correction, person, *which, CorrectionAnswer.DECLINED, WHY)


def _condition(w, test):
    return w.pick(filter(test, award(w).obligations)).condition


def _meet(w, person):
    condition = _condition(w, lambda each: each.is_open and not each.awaits_panel)
    if condition.deferred_kind:
        supply_card(person, w.number, condition.deferred_kind)
    w.do(conditions.fulfil_condition, person, w.number, condition.id, WHY)


def _read(w, person):
    condition = _condition(w, lambda each: each.awaits_reader)
    w.do(conditions.read_fulfilment, person, w.number, condition.id, WHY, reopen=False)


def _sign_off(w, person):
    condition = _condition(w, lambda each: each.awaits_panel and not each.awaits_reader)
    w.do(conditions.sign_off, person, w.number, condition.id, accept=True, note=WHY)


def _postpone(w, person):
    condition = _condition(w, lambda each: each.is_overdue)
    w.do(conditions.postpone_condition, person, w.number, condition.id, in_days(900), WHY)


def _pay(w, person):
    listed = payments.payments_for(w.access(person), award(w))
    payment = w.pick(each for each in listed if each.can_release).clearance.payment
    w.do(payments.release_payment, person, w.number, payment.id, moves.reference(w))


def _look_into_conflict(w, person):
    if late_conflicts.gaps_without_conflicted(award(w)):
        w.do(later_cycles.reopen, person, w.number, WHY)
    else:
        w.do(late_conflicts.confirm_go, person, w.number, w.pick(award(w).late_conflicts).id, WHY)


def _ask_for_closing_report(w, person):
    w.do(reports.schedule_report, person, w.number, in_days(300), is_closing=True)


def _report(w, person):
    report = w.pick(each for each in reports.reports_for(w.access(person)) if not each.filed_at)
    w.do(reports.file_report, person, w.number, report.id, moves.report_texts(w))


DOERS = {
    "Finish and submit": _prepared(moves.submit),
    "Update out-of-date evidence": moves.discard_changes,
    "Prepare the evidence": _prepared(moves.send),
    "Answer the panel": _prepared(moves.send),
    "Supply the evidence that the panel asked for": _prepared(moves.offer),
    "Answer two questions about the review": moves.answer_survey,
    "Declare conflicts and preferences": moves.declare_for_round,
    "Assign merit reviewers": _assign(Duty.MERIT_REVIEWER, Seat.MERIT_REVIEWER),
    "Score it on merit": _declared(moves.score),
    "Select or decline it": moves.select,
    "Triage by risk": moves.rate,
    "Assign readers": _assign(Duty.READER, Seat.PANELIST),
    "Write your review": _declared(moves.file_review),
    "Rule on exceptions": moves.rule,
    "Answer the PI's correction": _decline_correction,
    "Answer the team's question": _answer_question,
    "Prepare for the meeting": _attend,
    "Join the meeting": _attend,
    "Vote at the meeting": lambda w, person: moves.cast(w, person, _open_meeting(w, person)),
    "Count the vote": _at_meeting(votes.count_vote),
    "Close its item at the meeting": _at_meeting(items.close_item),
    "Send feedback, or recommend": _go_on,
    "Decide": _decide,
    "Write the failed letter again": moves.retry_letter,
    "Release the outcome": moves.release,
    "Name a stand-in for the chair": name_stand_in(Duty.CHAIR),
    "Name a stand-in to decide": name_stand_in(Duty.OFFICER),
    "Replace the deactivated PI": moves.replace_pi,
    "Answer a request to join the team": moves.answer_addition,
    "Follow up with the overdue team": moves.warn,
    "Accept the conditions": moves.accept,
    "Meet a condition": _meet,
    "Assign a reader for the deferred evidence": _assign(Duty.READER, Seat.PANELIST),
    "Read the deferred evidence": _declared(_read),
    "Sign off a condition": _sign_off,
    "Follow up a condition, or move its date": _postpone,
    "Split the award into payments": moves.split,
    "Release a cleared payment": _pay,
    "Look into a late conflict": _look_into_conflict,
    "Go on without the team's revision": moves.go_on_without_team,
    "Set the date of the closing report": _ask_for_closing_report,
    "Report on your commitments": _report,
    "Close the award": moves.close,
}
