"""Who is told of what. A person hears of an event once, by the first rule that reaches them.

The words also go out by mail, so they never hold review text, an outcome or a reader's name.
"""

from collections.abc import Callable, Iterator
from datetime import datetime

from sqlalchemy import select

from app.errors import Forbidden, NotFound
from app.models.accounts import User
from app.models.assignments import Assignment, Duty
from app.models.base import now
from app.models.cycles import Cycle, CycleKind, CycleState
from app.models.discussions import ThreadAudience
from app.models.meetings import Meeting
from app.models.proposals import Proposal, ProposalState, reference_of
from app.services.database import db
from app.workflow.access import Right, authorize
from app.workflow.accounts import find_user
from app.workflow.discussions import audiences_read
from app.workflow.notices.rule import Deed, Detail, Tell
from app.workflow.notices.standing import Circle
from app.workflow.places import Place

TEAM, PI = Right.EDIT, Right.LEAD
MERIT_REVIEWERS, READERS, ATTENDEES = Right.SCORE, Right.REVIEW, Right.ATTEND
CHAIR, OFFICERS, FINANCE = Right.CHAIR, Right.DECIDE, Right.PAY

_HOME, _HISTORY = "home.index", "proposals.history"


def _named(fact: str = "user_id") -> Callable[[Deed], int | None]:
    return lambda deed: deed.facts.get(fact)


def _owner(deed: Deed) -> int | None:
    return _named()(deed) or deed.actor_id


def _invitee(deed: Deed) -> int | None:
    user = find_user(deed.facts["email"])
    return user.id if user else None


def _summary(deed: Deed) -> Detail:
    return deed.summary, None


def _reference(deed: Deed) -> Detail:
    assert deed.proposal_id is not None
    return reference_of(deed.proposal_id), None


def _received(deed: Deed) -> Detail:
    return "Received", now()


def _due(deed: Deed) -> Detail:
    due_at = deed.facts.get("due_at")
    return ("Due", datetime.fromisoformat(due_at)) if due_at else ("", None)


def _start(deed: Deed) -> Detail:
    return "Starts", db.session.get_one(Meeting, deed.facts["meeting_id"]).starts_at


def _reads_thread(deed: Deed, user_id: int) -> bool:
    assert deed.proposal_id is not None
    try:
        access = authorize(db.session.get_one(User, user_id), deed.proposal_id, Right.SEE_FEEDBACK)
    except (Forbidden, NotFound):
        return False
    return deed.facts["thread_audience"] in audiences_read(access)


def _was_assigned(duty: Duty) -> Callable[[Deed, int], bool]:
    def was(deed: Deed, _user_id: int) -> bool:
        theirs = {"proposal_id": deed.proposal_id, "user_id": deed.facts["user_id"], "duty": duty}
        return db.session.scalar(select(Assignment.id).filter_by(**theirs).limit(1)) is not None

    return was


def _to(standings: tuple[Right, ...], tag: str, words: str, place: str) -> Iterator[Tell]:
    return (Tell(tag, standing, words, place) for standing in standings)


def _proposals() -> Iterator[Tell]:
    yield Tell(
        "proposal.submitted",
        TEAM,
        "Your proposal was received",
        Place.OVERVIEW,
        detail=_received,
        is_receipt=True,
    )
    yield Tell("proposal.submitted", MERIT_REVIEWERS, "It was submitted again", Place.SCORING)
    yield Tell("proposal.imported", TEAM, "Your proposal is entered for review", Place.OVERVIEW)
    yield Tell("proposal.returned", TEAM, "It was returned to you", Place.OVERVIEW, detail=_due)
    yield Tell("deadline.extended", TEAM, "Your deadline is extended", Place.OVERVIEW, detail=_due)
    yield Tell("lapse.warned", TEAM, "It will lapse unless you send it", _HISTORY, detail=_due)
    at_work = (TEAM, OFFICERS, CHAIR, READERS, MERIT_REVIEWERS)
    yield from _to(at_work, "proposal.withdrawn", "It was withdrawn", Place.OVERVIEW)
    yield from _to(at_work, "proposal.reinstated", "It was reinstated", Place.OVERVIEW)
    yield Tell("evidence.computed", TEAM, "A computation ended", Place.EVIDENCE, detail=_summary)


def _teams() -> Iterator[Tell]:
    yield Tell("team.invited", Circle.PERSON, "You are invited to a team", _HOME, only=_invitee)
    yield Tell("team.accepted", PI, "Your invitation to the team was accepted", Place.TEAM)
    yield Tell("team.accepted", OFFICERS, "Someone asks to join the team", Place.TEAM)
    yield Tell("team.declined", PI, "Your invitation to the team was declined", Place.TEAM)
    yield Tell("team.removed", TEAM, "Someone was removed from the team", _HISTORY)
    yield Tell("team.addition_answered", TEAM, "An officer answered a request to join", _HISTORY)
    yield Tell("team.pi_replaced", PI, "You are now the PI", Place.OVERVIEW)
    yield from _to((TEAM, CHAIR), "team.pi_replaced", "The PI was replaced", _HISTORY)
    yield Tell(
        "team.pi_replaced",
        Circle.PERSON,
        "You are no longer the PI of a proposal",
        _HOME,
        only=_named("former_id"),
        detail=_reference,
    )


def _assignments() -> Iterator[Tell]:
    for duty, standing, words, place in (
        (Duty.MERIT_REVIEWER, MERIT_REVIEWERS, "You are asked to score it", Place.SCORING),
        (Duty.READER, READERS, "You are asked to be a reader", Place.OVERVIEW),
        (Duty.CHAIR, CHAIR, "You are asked to stand in as chair", Place.OVERVIEW),
        (Duty.OFFICER, OFFICERS, "You are asked to stand in as officer", Place.OVERVIEW),
    ):
        yield Tell("assignment.made", standing, words, place, facts={"duty": duty}, only=_named())
    yield Tell(
        "assignment.ended", Right.SEE_TITLE, "Your assignment has ended", _HOME, only=_named()
    )
    for standing in (OFFICERS, CHAIR):
        yield Tell(
            "conflict.declared",
            standing,
            "A conflict came to light late",
            Place.CONFLICTS,
            facts={"is_late": True},
        )
    for standing, duty, words, place in (
        (OFFICERS, Duty.MERIT_REVIEWER, "A merit reviewer has a conflict", Place.MERIT),
        (CHAIR, Duty.READER, "A reader has a conflict", Place.READERS),
        (OFFICERS, Duty.CHAIR, "The stand-in chair has a conflict", Place.CONFLICTS),
    ):
        yield Tell("conflict.declared", standing, words, place, provided=_was_assigned(duty))


def _panel() -> Iterator[Tell]:
    yield Tell(
        "cycle.sent",
        TEAM,
        "The panel has received your revision",
        Place.OVERVIEW,
        detail=_received,
        is_receipt=True,
    )
    yield Tell("cycle.sent", CHAIR, "The team has sent a revision", Place.PANEL)
    yield Tell("cycle.sent", READERS, "A revision is ready for your review", Place.REVIEW)
    yield Tell("panel.review_filed", CHAIR, "A review was filed", Place.PANEL)
    yield Tell("panel.feedback_sent", TEAM, "The panel has sent feedback", Place.REPLIES)
    yield Tell("panel.ruled", TEAM, "The chair has ruled on your exceptions", Place.EVIDENCE)
    yield Tell("panel.evidence_required", TEAM, "The panel asks for more evidence", Place.EVIDENCE)
    yield Tell("correction.offered", CHAIR, "The PI offers a correction", Place.OVERVIEW)
    yield Tell("correction.withdrawn", CHAIR, "The PI took a correction back", _HISTORY)
    for tag in ("panel.correction_accepted", "panel.correction_declined"):
        yield Tell(tag, TEAM, "The chair has answered your correction", _HISTORY)
    yield Tell("panel.correction_accepted", READERS, "The revision was corrected", Place.REVIEW)
    yield Tell("panel.recommended", OFFICERS, "A recommendation awaits a decision", Place.DECISION)
    yield Tell("panel.dissent_recorded", CHAIR, "A dissent was recorded", Place.PANEL)
    yield Tell("panel.dissent_recorded", OFFICERS, "A dissent was recorded", Place.DECISION)
    yield from _to((CHAIR, OFFICERS), "panel.sent_back", "It was sent back to review", _HISTORY)


def _discussions() -> Iterator[Tell]:
    arguments = {"audience": "thread_audience", "thread_number": "thread_number"}
    for tag in (
        "discussion.thread_started",
        "discussion.thread_replied",
        "panel.thread_started",
        "panel.thread_replied",
        "panel.conversation_noted",
    ):
        for standing in (TEAM, CHAIR, READERS, OFFICERS):
            # Officers can read the team's threads, but are not addressed in them.
            facts = {"thread_audience": ThreadAudience.OFFICERS} if standing == OFFICERS else {}
            yield Tell(
                tag,
                standing,
                "There is a new message in the discussion",
                "discussions.thread",
                facts=facts,
                provided=_reads_thread,
                arguments=arguments,
            )


def _meetings() -> Iterator[Tell]:
    meeting = {"meeting_id": "meeting_id"}
    for tag, words in (
        ("meeting.called", "A meeting of the panel is called"),
        ("meeting.changed", "A meeting of the panel has changed"),
    ):
        arguments = meeting | {"round_id": "round_id"}
        yield Tell(tag, Circle.PANEL, words, "meetings.show", detail=_start, arguments=arguments)
    yield Tell(
        "panel.agenda_item_added",
        ATTENDEES,
        "It is on a meeting's agenda",
        "meetings.item",
        detail=_start,
        arguments=meeting,
    )
    yield Tell("panel.vote_opened", ATTENDEES, "A vote is open", "meetings.item", arguments=meeting)


def _decisions() -> Iterator[Tell]:
    released = "An outcome was released"
    yield Tell("decision.released", TEAM, released, Place.OVERVIEW)
    yield Tell(
        "decision.released",
        CHAIR,
        released,
        Place.OVERVIEW,
        where=(Cycle.state == CycleState.RELEASED) | Cycle.halted,
    )
    yield Tell(
        "decision.released",
        FINANCE,
        released,
        Place.AWARD,
        where=(Proposal.state == ProposalState.AWARDED) | (Cycle.kind == CycleKind.REOPENING),
    )
    yield Tell("decision.voided", OFFICERS, "An unreleased decision no longer stands", _HISTORY)
    yield Tell("letter.failed", OFFICERS, "A letter could not be written", Place.LETTERS)
    yield Tell("letter.replaced", TEAM, "A corrected letter was issued", Place.LETTERS)


def _later_cycles() -> Iterator[Tell]:
    for tag in ("cycle.amendment_opened", "cycle.appeal_opened"):
        yield from _to((TEAM, CHAIR, OFFICERS), tag, "The PI asks for another review", _HISTORY)
    everyone = (TEAM, CHAIR, OFFICERS, FINANCE)
    yield from _to(everyone, "panel.reopened", "The review is reopened", Place.OVERVIEW)
    went_on = "The panel goes on without a new revision"
    yield from _to((TEAM, CHAIR, READERS), "panel.went_on", went_on, Place.OVERVIEW)
    asked = "A reader asks to reopen the review"
    yield from _to((CHAIR, OFFICERS), "panel.reopening_asked", asked, _HISTORY)


def _awards() -> Iterator[Tell]:
    for standings, tag, words in (
        ((TEAM, FINANCE), "award.accepted", "The PI has accepted the conditions"),
        ((CHAIR,), "award.fulfilled", "The team has sent evidence for a condition"),
        ((CHAIR,), "panel.deferred_read", "The deferred evidence was read"),
        ((TEAM, FINANCE), "panel.condition_answered", "The chair has answered on a condition"),
        ((TEAM, FINANCE), "award.postponed", "A condition is postponed"),
        ((CHAIR,), "award.go_confirmed", "A late conflict is settled"),
        ((TEAM, FINANCE), "award.split", "The schedule of payments has changed"),
        ((TEAM,), "payment.released", "A payment was recorded"),
        ((TEAM, OFFICERS), "payment.reversed", "A payment was reversed"),
        ((TEAM,), "award.report_scheduled", "You are asked for a report"),
        ((OFFICERS,), "award.reported", "The team has filed a report"),
        ((TEAM, FINANCE), "award.closed", "The award is closed"),
    ):
        yield from _to(standings, tag, words, Place.AWARD)


def _institution() -> Iterator[Tell]:
    for tag, words in (
        ("account.roles_self_granted", "An admin has given themselves a role"),
        ("account.deactivated", "An account was deactivated"),
    ):
        yield Tell(
            tag,
            Circle.OFFICERS,
            words,
            "people.person",
            detail=_summary,
            arguments={"user_id": "user_id"},
        )
    yield Tell(
        "account.roles_set",
        Circle.PERSON,
        "Your roles have changed",
        _HOME,
        only=_named(),
        detail=_summary,
    )
    yield Tell(
        "round.member_added",
        Circle.PERSON,
        "You have a seat in a round",
        "declarations.rounds",
        only=_named(),
    )


def _ways_in() -> Iterator[Tell]:
    """Receipts, so that the owner learns of it if someone else has got into their account."""
    for tag, words in (
        ("account.password_changed", "Your password was changed"),
        ("account.authenticator_added", "An authenticator was set up for your account"),
        ("account.authenticator_removed", "Your authenticator was removed"),
        ("account.authenticator_reset", "Your authenticator was reset"),
        ("account.recovery_code_used", "One of your recovery codes was used"),
        ("account.token_made", "An API token was made for your account"),
    ):
        yield Tell(tag, Circle.PERSON, words, "account.profile", only=_owner, is_receipt=True)


RULES = (
    *_proposals(),
    *_teams(),
    *_assignments(),
    *_panel(),
    *_discussions(),
    *_meetings(),
    *_decisions(),
    *_later_cycles(),
    *_awards(),
    *_institution(),
    *_ways_in(),
)
