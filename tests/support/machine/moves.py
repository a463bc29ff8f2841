"""Every operation on a proposal, each with how a random person might try it."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import count

from app.demo.audits import fictional_ratings
from app.demo.funder import in_days, round_settings
from app.models.base import now
from app.models.content import EvidenceStatus, ExceptionRequest, Screening
from app.models.review.corrections import CorrectionAnswer
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Ballot
from app.models.review.merit import Scoring
from app.models.review.panel import Assessment, NewConcern, Outcome, Settlement, Terms, Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty, Preference
from app.workflow.accounts import people
from app.workflow.admin import batches
from app.workflow.awards import conditions, late_conflicts, later_cycles, payments, reports
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right
from app.workflow.core.validation import today_in
from app.workflow.decisions import deciding, lapses, releases, surveys
from app.workflow.decisions.letters import writing
from app.workflow.evidence import artifacts, going_back, setups
from app.workflow.proposals import deletions, drafts, reads
from app.workflow.review import corrections, cycles, discussions, merit, submission, withdrawals
from app.workflow.review.board.reminders import remind_readers
from app.workflow.review.meetings import agenda, items, scheduling, votes
from app.workflow.review.meetings.lookup import items_about
from app.workflow.review.panel import (
    concerns,
    dissent,
    feedback,
    recommendations,
    requirements,
    reviews,
    rulings,
    triage,
)
from app.workflow.rounds import deadlines, editing, members, newcomers
from app.workflow.rounds.invitations import invitation_to
from app.workflow.staffing import (
    account_requests,
    assignments,
    conflicts,
    declarations,
    declining,
    guests,
    stand_ins,
    teams,
)
from app.workflow.staffing.matching.applying import apply_plan
from app.workflow.staffing.matching.planning import plan_assignments
from app.workflow.staffing.matching.pool import Wishes
from tests.support.awards import TOMORROW
from tests.support.computing import compute
from tests.support.officers import pass_the_date

PI, TEAM, CHAIR, OFFICER = Right.LEAD, Right.EDIT, Right.CHAIR, Right.DECIDE
WHY = "For good reason."
_AMOUNTS = [Decimal(400), Decimal(1000), Decimal(2500)]
_NUMBERS = count()

# Each is how often it is tried, and a function of the walk.
MOVES = []


def move(weight=1):
    def register(function):
        MOVES.append((weight, function))
        return function

    return register


def plain(operation, right, *arguments, weight=1, **options):
    """An operation on the proposal. An argument that is a function is given the walk."""

    @move(weight)
    def attempt(w, person=None):
        def given(value):
            return value(w) if callable(value) else value

        named = {name: given(value) for name, value in options.items()}
        w.do(operation, person or w.someone(right), w.number, *map(given, arguments), **named)

    return attempt


def later(days):
    return lambda w: now() + timedelta(days=days + w.chance.randrange(300))


def one_of(choices):
    return lambda w: w.pick(choices)


def id_among(rows):
    return lambda w: w.pick(rows(w)).id


def coin(chance=0.5):
    return lambda w: w.sometimes(chance)


def award(w):
    return award_of(w.proposal)


# The team


@move(1.5)
def edit(w):
    change = w.pick([{"title": f"Title {next(_NUMBERS)}."}, {"amount": w.pick(_AMOUNTS)}])
    details = w.proposal.draft.writing.details.model_copy(update=change)
    w.do(drafts.save_draft, w.someone(TEAM), w.number, "details", details)


def prepare(w, person, *, defers=False):
    """Leave nothing that would stop the team from sending."""
    proposal, reason = w.proposal, f"Reason {next(_NUMBERS)}"
    writing, cycle = proposal.draft.writing, proposal.cycle
    # Going back can empty a part.
    details = w.writing.details if writing.details.missing() else writing.details
    waived = ExceptionRequest(status=EvidenceStatus.WAIVED, reason=reason)
    requests = dict.fromkeys(drafts.required_kinds(proposal), waived)
    if defers:
        deferral = {"status": EvidenceStatus.DEFERRED, "due_on": in_days(60)}
        requests["datasheet"] = waived.model_copy(update=deferral)
    amount = min(details.amount, proposal.amount) if cycle else details.amount
    if cycle and cycle.kind == "amendment":
        amount = w.pick(_AMOUNTS)
    for part, value in {
        "screening": Screening(has_model=False, has_data=False),
        "statement": w.writing.statement,
        "exceptions": requests,
        "details": details.model_copy(update={"amount": amount}),
    }.items():
        drafts.save_draft(person, w.number, part, value)
    discard_changes(w, person)
    if cycle and (points := cycle.points_to_answer):
        w.do(drafts.save_replies, person, w.number, {point.id: WHY for point in points})


def _artifacts(w):
    return [each for each in w.proposal.artifacts if not each.removed_at]


@move(0.5)
def outdate_a_result(w):
    w.require(w.cycle.state in ("preparing", "revising"))
    person = w.pick(w.holders(TEAM))
    audit = artifacts.add_artifact(person, w.number, "annotators")
    compute(person, audit, fictional_ratings(annotators=5))
    w.do(setups.save_setup, person, w.number, audit.id, setups.Setup())


def discard_changes(w, person):
    for each in _artifacts(w):
        if each.flaw == "out_of_date":
            w.do(going_back.discard_changes, person, w.number, each.id)


def _states(w):
    return [state for kept in going_back.states_by_part(w.as_a(TEAM)).values() for state in kept]


submit = plain(submission.submit_proposal, PI, weight=0.3)
send = plain(cycles.send_to_panel, PI)
offer = plain(corrections.offer_correction, PI, WHY, weight=3)
plain(corrections.withdraw_correction, PI, id_among(lambda w: w.cycle.corrections[-1:]))
plain(artifacts.add_artifact, TEAM, "model_card", weight=0.2)
plain(artifacts.rename_artifact, TEAM, id_among(_artifacts), "Another name", weight=0.2)
plain(artifacts.remove_artifact, TEAM, id_among(_artifacts), weight=0.5)
plain(going_back.go_back, TEAM, id_among(_states), weight=0.2)
plain(withdrawals.withdraw, PI, WHY, weight=0.7)
plain(later_cycles.request_amendment, PI, WHY, weight=6)
plain(later_cycles.appeal, PI, WHY, weight=20)
answer_survey = plain(
    surveys.answer_survey, PI, would_submit_again=True, changed_design=False, weight=0.3
)
plain(teams.remove_collaborator, PI, id_among(lambda w: w.proposal.collaborators), weight=0.5)


@move(0.3)
def join_team(w):
    person = w.pick(each for each in w.people if each.active)
    named = w.do(teams.add_collaborator, w.someone(PI), w.number, name="A", email=person.email)
    w.do(teams.answer_invitation, person, named.id, accept=w.sometimes(0.8))


@move(0.1)
def name_outsider(w):
    email = f"outsider{next(_NUMBERS)}@example.net"
    named = w.do(teams.add_collaborator, w.someone(PI), w.number, name="O", email=email)
    w.do(account_requests.answer_request, w.desk.officer, named.id, grant=False)


@move(0.1)
def start_another(w):
    other = w.do(drafts.start_proposal, w.proposal.pi, w.desk.round.id, "Another")
    w.do(deletions.delete_draft, w.proposal.pi, other.id)


@move(0.1)
def read(w):
    w.do(reads.record_first_reads, w.someone(Right.READ), [w.require(w.proposal.revision).id])


@move(0.1)
def read_in_triage(w):
    w.do(reads.record_first_reads, w.someone(CHAIR), [w.require(w.proposal.revision).id])


@move()
def a_day_passes(w):
    w.require(award(w).obligations and w.desk.round.time_zone != TOMORROW)
    w.desk.round.time_zone = TOMORROW


@move(4)
def time_passes(w):
    w.require(w.cycle.state in ("preparing", "revising") and w.cycle.team_due_at > now())
    w.do(pass_the_date, w.proposal)


# Staffing


def _a_reader(w):
    return w.pick(assignments.assignments_of(w.proposal, Duty.READER)).user_id


def _anyone(w):
    return w.pick(w.people).id


def _a_judge(w):
    """Mostly someone whose work counts, since a late conflict has most to undo."""
    readers = [each.user_id for each in w.proposal.assignments if each.duty == Duty.READER]
    return w.pick(readers) if w.sometimes(0.7) else _anyone(w)


def undermine(w):
    """Whoever has just acted turns out to have a conflict."""
    w.do(conflicts.declare_conflict, w.someone(OFFICER), w.number, WHY, w.pick(w.last_actors).id)


plain(assignments.assign, CHAIR, Duty.READER, _anyone)
plain(assignments.end_assignment, CHAIR, Duty.READER, _a_reader, weight=0.5)
plain(conflicts.declare_conflict, Right.OVERSEE, WHY, _a_judge)
plain(declarations.declare_no_conflict, Right.DECLARE_NO_CONFLICT, weight=0.1)
plain(
    guests.invite_guest,
    CHAIR,
    email=lambda w: w.pick(w.people).email,
    name="",
    discipline="Art",
    weight=0.5,
)
plain(stand_ins.name_stand_in, OFFICER, one_of([Duty.CHAIR, Duty.OFFICER]), _anyone, weight=0.3)
replace_pi = plain(
    teams.replace_pi,
    OFFICER,
    email=lambda w: w.newcomer().email,
    name="",
    reason=WHY,
    keep_former=coin(),
    weight=0.1,
)
answer_addition = plain(
    teams.answer_addition,
    OFFICER,
    id_among(lambda w: teams.awaiting_consent(w.proposal)),
    consent=coin(),
)


@move(0.1)
def declare_for_round(w, person=None):
    person = person or w.someone(Right.DECLARE_NO_CONFLICT)
    w.do(declarations.declare_for_round, person, w.desk.round.id, {w.number: Preference.KEEN}, {})


@move()
def match(w):
    duty = w.pick([Duty.MERIT_REVIEWER, Duty.READER])
    how = (w.someone(assignments.STAFFING[duty].right), w.desk.round.id, duty, Wishes())
    w.do(apply_plan, *how, w.require(plan_assignments(*how).pairs))


@move(0.3)
def change_the_panel(w):
    officer, round_ = w.someone(OFFICER), w.desk.round
    member = w.pick(round_.members)
    if w.sometimes():
        w.do(members.remove_member, officer, round_.id, member.id)
    else:
        seat = {"seat": w.pick([Seat.PANELIST, Seat.CHAIR]), "discipline": w.pick(["Law", "Art"])}
        w.do(members.add_member, officer, round_.id, email=member.user.email, name="", **seat)


@move(0.3)
def decline_a_seat(w):
    member = w.pick(w.desk.round.members)
    w.do(declining.decline_seat, member.user, invitation_to(member).token)


@move(0.1)
def open_rounds(w):
    officer, names = w.someone(OFFICER), (f"Another {number}" for number in _NUMBERS)
    other = w.do(editing.create_round, officer, round_settings(next(names)))
    w.do(editing.copy_round, officer, other.id, round_settings(next(names)), with_people=False)


@move(0.1)
def issue_links(w):
    officer, person = w.someone(OFFICER), w.seat_newcomer(Seat.MERIT_REVIEWER)
    person.password = None
    w.do(newcomers.issue_links, officer, w.desk.round, [person.id])


@move(0.6)
def deactivate(w):
    w.do(people.deactivate, w.desk.admin, _anyone(w))


@move(0.6)
def reactivate(w):
    w.do(people.reactivate, w.desk.admin, w.pick(each for each in w.people if not each.active).id)


# Merit review and the panel


def _scoring(w):
    return Scoring(scores={each.key: 4 for each in w.desk.round.policy.criteria}, comment=WHY)


def _assessment(w):
    return Assessment(
        answers=dict.fromkeys(reviews.REVIEW_PARTS, WHY),
        verdict=w.usual_verdict if w.sometimes(0.85) else w.pick(Verdict),
        new_concerns=[NewConcern(text="Who is heard?")] if w.sometimes(0.15) else [],
        resolved_ids=[each.id for each in w.cycle.concerns if w.sometimes(0.8)],
    )


def _rulings(w):
    return {kind: w.sometimes(0.97) for kind in w.require(rulings.requests_before_chair(w.cycle))}


plain(merit.save_merit_review, Right.SCORE, _scoring, weight=3)


@move(1)
def reword_concern(w):
    concern, wording = w.pick(w.cycle.concerns), ("Who, then?", w.sometimes())
    w.do(concerns.reword_concern, concern.assignment.user, w.number, concern.id, *wording)


@move(1)
def withdraw_concern(w):
    concern = w.pick(w.cycle.concerns)
    w.do(concerns.withdraw_concern, concern.assignment.user, w.number, concern.id)


score = plain(merit.file_merit_review, Right.SCORE, _scoring)
plain(reviews.save_review, Right.REVIEW, _assessment, weight=0.4)
plain(reviews.draft_concern, Right.REVIEW, NewConcern(text="And later?"), weight=0.2)
file_review = plain(reviews.file_review, Right.REVIEW, _assessment)
rule = plain(rulings.rule_on_exceptions, CHAIR, _rulings, WHY, weight=0.3)
plain(remind_readers, CHAIR, weight=0.2)
plain(dissent.record_dissent, Right.REVIEW, "I differ.", weight=0.3)
plain(recommendations.send_back, Right.OVERSEE, WHY, weight=1.5)
plain(requirements.require_evidence, CHAIR, "groups", WHY, weight=0.2)
plain(requirements.require_readers, CHAIR, 3, WHY, weight=0.4)
plain(
    requirements.require_more,
    CHAIR,
    kinds=["pairs"],
    reason=WHY,
    quorum=(2, 2),
    quorum_reason="",
    weight=0.2,
)
plain(
    feedback.settle_concern,
    CHAIR,
    id_among(lambda w: w.cycle.concerns),
    one_of([Settlement.CONDITION, Settlement.SET_ASIDE, None]),
    WHY,
    in_days(40),
    weight=3,
)
plain(
    corrections.answer_correction,
    CHAIR,
    id_among(lambda w: w.cycle.corrections[-1:]),
    one_of(list(CorrectionAnswer)),
    WHY,
    weight=15,
)
plain(
    discussions.start_thread,
    Right.SEE_FEEDBACK,
    one_of(list(ThreadAudience)),
    "So",
    WHY,
    weight=0.6,
)
plain(discussions.start_thread, TEAM, ThreadAudience.TEAM, "Why?", WHY, weight=0.4)
plain(discussions.note_conversation, CHAIR, in_days(-1), WHY, share=coin(), weight=0.1)


@move(0.3)
def reply(w):
    thread, person = w.pick(discussions.threads_for(w.as_a(CHAIR))), w.someone(Right.SEE_FEEDBACK)
    w.do(discussions.reply, person, w.number, thread.audience, thread.number, WHY)


@move(0.1)
def rate(w, person=None):
    w.do(triage.rate_risks, person or w.someone(CHAIR), {w.number: w.pick(RiskLevel)})


@move(0.5)
def ask_for_revision(w, person=None):
    carried = feedback.concerns_to_carry(w.cycle)
    points = [feedback.PointDraft(each.text, (each.id,)) for each in carried]
    w.do(feedback.ask_for_revision, person or w.someone(CHAIR), w.number, WHY, points, in_days(14))


@move(10)
def recommend_go(w, person=None):
    extra = [Terms(text="Report today.", due_on=today_in(w.desk.round))] if w.sometimes(0.6) else []
    has_conditions = extra or recommendations.owed_conditions(w.cycle)
    outcome = Outcome.GO_WITH_CONDITIONS if has_conditions else Outcome.GO
    person = person or w.someone(CHAIR)
    return w.do(recommendations.recommend, person, w.number, outcome, reasons=WHY, conditions=extra)


recommend_no_go = plain(recommendations.recommend, CHAIR, Outcome.NO_GO, reasons=WHY, weight=0.5)

# Meetings


def _meeting(w):
    return w.pick(items_about(w.as_a(CHAIR))[-1:]).meeting_id


@move(0.7)
def call_meeting(w, chair=None):
    chair = chair or w.someone(CHAIR)
    plan = scheduling.Plan("A meeting", now() + timedelta(days=w.pick([-1, 3])))
    meeting = w.do(scheduling.call_meeting, chair, w.desk.round.id, plan)
    w.do(agenda.add_items, chair, w.desk.round.id, meeting.id, [w.number])
    return meeting


def cast(w, person, meeting_id, ballot=None):
    declarations.declare_no_conflict(person, w.number)
    w.do(votes.cast_ballot, person, w.number, meeting_id, ballot or w.pick(Ballot))


@move(8)
def hold_vote(w):
    """A whole meeting at once, often with a bare quorum."""
    chair = w.someone(CHAIR)
    w.require(any(each.filed_at for each in w.cycle.reviews))
    meeting, leaning = call_meeting(w, chair), w.pick([Ballot.FOR, Ballot.FOR, Ballot.AGAINST])
    w.do(votes.open_vote, chair, w.number, meeting.id)
    present = w.holders(Right.ATTEND)
    w.chance.shuffle(present)
    if w.sometimes():
        # Only the vote rests on those who did not read it.
        present.sort(key=w.holders(Right.REVIEW).__contains__)
    for person in present[: w.pick([2, 2, 4])]:
        cast(w, person, meeting.id, leaning if w.sometimes(0.9) else None)
    w.do(items.close_item, chair, w.number, meeting.id)


@move(0.7)
def run_meeting(w):
    where = (w.someone(CHAIR), w.desk.round.id, _meeting(w))
    steps = {
        scheduling.change_meeting: [scheduling.Plan("Moved", now())],
        agenda.move_item_up: [w.number],
        scheduling.close_meeting: [],
    }
    step = w.pick(steps)
    w.do(step, *where, *steps[step])


@move()
def close_meeting_under_stand_in(w):
    stand_in, round_id = w.as_a(CHAIR).actor, w.desk.round.id
    w.require(stand_in is not w.desk.chair)
    meeting = w.do(scheduling.call_meeting, w.desk.chair, round_id, scheduling.Plan("Ours", now()))
    w.do(agenda.add_items, stand_in, round_id, meeting.id, [w.number])
    w.do(votes.open_vote, stand_in, w.number, meeting.id)
    w.do(scheduling.close_meeting, w.desk.chair, round_id, meeting.id)


plain(votes.open_vote, CHAIR, _meeting, weight=5)
plain(votes.count_vote, CHAIR, _meeting)
plain(items.close_item, CHAIR, _meeting, weight=0.3)
plain(items.recuse, Right.ATTEND, _meeting, WHY, weight=2)
plain(items.rejoin, Right.SEE_AGENDA, _meeting)
plain(items.save_minutes, CHAIR, _meeting, WHY, weight=0.2)
plain(agenda.remove_item, CHAIR, _meeting)

# The officer


def _pending(w):
    return w.require(w.proposal.pending_decision).id


def _letters(w):
    return [letter for decision in w.proposal.decisions for letter in decision.letters]


select = plain(deciding.decide_on_merit, OFFICER, select_it=coin(0.95), reasons=WHY)
plain(deciding.decide, OFFICER, approve=coin(0.8), reasons=WHY)
release = plain(deciding.release, OFFICER, _pending)
plain(deciding.take_back, OFFICER, _pending, weight=1.5)
plain(deciding.reinstate, OFFICER, WHY, weight=15)
plain(submission.return_to_draft, OFFICER, WHY, weight=3)
plain(deadlines.extend_deadline, OFFICER, later(400), WHY, weight=0.5)
warn = plain(lapses.warn, OFFICER, later(1), weight=10)
plain(lapses.lapse, OFFICER, weight=200)
plain(writing.supersede_letter, OFFICER, id_among(_letters), WHY, weight=0.2)
retry_letter = plain(writing.retry_letter, OFFICER)
plain(later_cycles.reopen, Right.OVERSEE, WHY)
go_on_without_team = plain(later_cycles.go_on_without_team, Right.OVERSEE, weight=40)


@move()
def release_together(w):
    w.do(releases.release_together, w.someone(OFFICER), w.desk.round, [_pending(w)])


@move()
def take_in_a_batch(w):
    given = batches.Instruction(WHY, later(400)(w))
    w.do(batches.take_on_all, w.someone(OFFICER), w.pick(batches.STEPS), [w.number], given)


@move(0.15)
def change_the_round(w):
    days = timedelta(days=w.pick([-1, 1]))
    settings = editing.RoundSettings.of(w.desk.round).shifted(deadlines.DEADLINES, days)
    settings = replace(settings, budget=w.pick(_AMOUNTS))
    w.do(editing.update_round, w.someone(OFFICER), w.desk.round.id, settings)


@move(0.15)
def extend_the_round(w):
    extension = ("reviews_due_at", later(400)(w), WHY)
    w.do(editing.extend_round, w.someone(OFFICER), w.desk.round.id, *extension, move_later=True)


@move(0.15)
def extend_by_reference(w):
    which = (w.desk.round, w.number, w.proposal.pi.email)
    w.do(deadlines.extend_for_draft, w.someone(OFFICER), *which, later(400)(w), WHY)


# The award


def _condition(w):
    return w.pick(award(w).obligations).condition.id


def _instalments(w):
    """As proposed, or in three parts that are all due at once."""
    if w.sometimes(0.6) or (unpaid := award(w).unpaid) % 4 or not unpaid:
        return payments.usual_split(award(w))
    return [payments.Instalment(unpaid / part, today_in(w.desk.round)) for part in (4, 4, 2)]


def _reports(w):
    return reports.reports_for(w.as_a(OFFICER))


def report_texts(w):
    w.require(award(w).goes)
    return dict.fromkeys(reports.commitments_of(award(w)), WHY)


def reference(w):
    return f"L-{next(_NUMBERS)}"


_payment = id_among(lambda w: award(w).payments)
accept = plain(conditions.accept_conditions, PI, weight=0.2)
plain(conditions.fulfil_condition, TEAM, _condition, WHY)
plain(conditions.read_fulfilment, Right.REVIEW, _condition, WHY, reopen=coin())
plain(conditions.sign_off, CHAIR, _condition, accept=coin(), note=WHY, weight=3)
plain(
    conditions.postpone_condition,
    OFFICER,
    _condition,
    lambda w: later(100)(w).date(),
    WHY,
    weight=0.5,
)
plain(late_conflicts.confirm_go, OFFICER, id_among(lambda w: award(w).late_conflicts), WHY)
split = plain(payments.split_award, OFFICER, _instalments)
plain(payments.release_payment, Right.PAY, _payment, reference, weight=6)
plain(payments.reverse_payment, Right.PAY, _payment, reference, WHY)
plain(reports.schedule_report, OFFICER, in_days(30), is_closing=False, weight=0.3)
plain(reports.move_report, OFFICER, id_among(_reports), lambda w: later(1)(w).date(), weight=0.5)
plain(reports.remove_report, OFFICER, id_among(_reports), weight=0.3)
plain(reports.save_report, TEAM, id_among(_reports), report_texts, weight=0.5)
close = plain(reports.close_award, OFFICER)
