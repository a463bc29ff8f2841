"""A reader's review, and the concerns that it raises and resolves."""

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.content import Content
from app.models.proposals import Revision
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Assessment, Concern, NewConcern, Review, Settlement, Verdict
from app.models.staffing import Duty
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_writing
from app.workflow.core.tags import Tag
from app.workflow.core.warnings import warn
from app.workflow.evidence.overview import evidence_overview
from app.workflow.gate.panel import awaited_readers, open_concerns
from app.workflow.proposals.themes import THEMES
from app.workflow.staffing.assignments import own_assignment

REVIEW_PARTS = {
    "risks": "Has the team named the risks that matter? What has it missed?",
    "commitments": "Would its commitments meet those risks?",
    "evidence": "What does the evidence show, and what does it leave open?",
}
_ONCE_SENT = set(CycleState) - {CycleState.PREPARING}


def subjects_in(content: Content) -> dict[str, str]:
    """What a concern can be tied to, with the name of each."""
    subjects = {"": "The proposal as a whole"}
    for position, risk in enumerate(content.statement.risks, start=1):
        theme = THEMES.get(risk.theme, THEMES["other"])
        subjects[f"risk:{risk.key}"] = f"Risk {position}: {theme.title}"
    subjects.update({f"evidence:{entry.artifact_id}": entry.title for entry in content.evidence})
    return subjects


def own_review(access: Access, cycle: Cycle) -> Review:
    """The actor's review of the current revision. A new one starts from what they last wrote."""
    access.require(Right.REVIEW)
    assignment = own_assignment(access, Duty.READER)
    mine = [review for review in cycle.reviews if review.assignment_id == assignment.id]
    if mine and mine[-1].revision_id == cycle.revision_id:
        return mine[-1]
    return Review(
        cycle_id=cycle.id,
        assignment_id=assignment.id,
        revision_id=cycle.revision_id,
        draft=mine[-1].draft if mine else Assessment(),
    )


def takes_reviews(cycle: Cycle) -> bool:
    return cycle.is_open and cycle.state == CycleState.IN_REVIEW


def warn_of_awaited_readers(cycle: Cycle) -> None:
    """For a step after which no review of this revision can be filed."""
    for reader in awaited_readers(cycle):
        warn(
            f"{reader.name} has not filed a review of this revision. If you go ahead, they no "
            "longer can. They will be told, and keep what they have written."
        )


def own_concerns(access: Access, cycle: Cycle) -> list[Concern]:
    return [each for each in cycle.concerns if each.assignment.user_id == access.actor.id]


@operation
def save_review(actor: User, number: int, assessment: Assessment) -> None:
    access = authorize(actor, number, Right.REVIEW)
    # The chair may move on while a reader types. Their text is kept for the next pass.
    cycle = transitions.cycle_in(access, *_ONCE_SENT)
    _save(access, cycle, assessment)
    record_writing(access, Tag.PANEL_REVIEW_SAVED, "Worked on a review")


@operation
def draft_concern(actor: User, number: int, concern: NewConcern) -> None:
    """Add a concern to the actor's review, for them to reword and file."""
    access = authorize(actor, number, Right.REVIEW)
    review = own_review(access, transitions.cycle_in(access, CycleState.IN_REVIEW))
    if concern not in (each.model_copy(update={"key": ""}) for each in review.draft.new_concerns):
        concerns = [*review.draft.new_concerns, concern]
        assessment = review.draft.model_copy(update={"new_concerns": concerns})
        save_review(actor, number, assessment)


@operation
def file_review(actor: User, number: int, assessment: Assessment) -> None:
    """File or confirm a review. Filing again replaces it, and adds any new concerns."""
    access = authorize(actor, number, Right.REVIEW)
    cycle = transitions.cycle_in(access, *_ONCE_SENT)
    if not takes_reviews(cycle):
        raise Refusal("The chair has gone on, so this was not filed. What you wrote is kept.")
    review = _save(access, cycle, assessment)
    _check(cycle, assessment)
    _resolve_concerns(access, cycle, assessment)
    cycle.concerns.extend(
        _concern_from(cycle, review, each) for each in assessment.new_concerns if each.text.strip()
    )
    review.draft = review.filed = assessment.model_copy(update={"new_concerns": []})
    review.verdict, review.filed_at, review.carried_by_id = assessment.verdict, now(), None
    db.session.flush()
    record(access, Tag.PANEL_REVIEW_FILED, "Filed a review", review_id=review.id)


def _save(access: Access, cycle: Cycle, assessment: Assessment) -> Review:
    review = own_review(access, cycle)
    review.draft = assessment
    if review.id is None:
        cycle.reviews.append(review)
    return review


def _check(cycle: Cycle, assessment: Assessment) -> None:
    answered = {part for part, answer in assessment.answers.items() if answer.strip()}
    for part in REVIEW_PARTS:
        if part not in answered and part not in assessment.outside_competence:
            raise InputError("Answer this, or mark it as outside your competence.", field=part)
    if assessment.verdict is None:
        raise InputError("Choose a verdict.", field="verdict")
    if not answered and assessment.verdict != Verdict.OUTSIDE_COMPETENCE:
        raise InputError("A verdict needs your reasoning on at least one part.", field="verdict")
    subjects = subjects_in(cycle.content)
    for concern in assessment.new_concerns:
        if concern.text.strip() and concern.subject not in subjects:
            raise InputError("A concern is about something that is no longer in the proposal.")
        if concern.theme and concern.theme not in THEMES:
            raise InputError(f"“{concern.theme}” is not a theme.")


def _concern_from(cycle: Cycle, review: Review, written: NewConcern) -> Concern:
    themes = {f"risk:{risk.key}": risk.theme for risk in cycle.content.statement.risks}
    fields = {
        **written.model_dump(exclude={"key"}),
        "theme": written.theme or themes.get(written.subject, ""),
    }
    return Concern(assignment_id=review.assignment_id, revision_id=cycle.revision_id, **fields)


def _resolve_concerns(access: Access, cycle: Cycle, assessment: Assessment) -> None:
    still_open = open_concerns(cycle)
    for concern in own_concerns(access, cycle):
        if concern in still_open or concern.settlement == Settlement.RESOLVED:
            resolved = concern.id in assessment.resolved_ids
            concern.settlement = Settlement.RESOLVED if resolved else None
            concern.settled_by_id = access.actor.id if resolved else None
            concern.settlement_text, concern.due_on = "", None


def last_filed(access: Access) -> Review | None:
    """The latest review that the actor filed in this cycle, of whichever revision."""
    cycle = access.proposal.cycle
    if cycle is None or not access.can(Right.REVIEW):
        return None
    assignment = own_assignment(access, Duty.READER)
    mine = (each for each in reversed(cycle.reviews) if each.assignment_id == assignment.id)
    return next((review for review in mine if review.filed_at), None)


def revision_last_seen(access: Access, cycle: Cycle) -> Revision | None:
    """The earlier revision on which the actor last filed a review, to compare with this one."""
    assignment = own_assignment(access, Duty.READER)
    seen = [
        review.revision_id
        for review in cycle.reviews
        if review.assignment_id == assignment.id
        and review.filed_at
        and not review.carried_by_id
        and review.revision_id != cycle.revision_id
    ]
    return db.session.get(Revision, seen[-1]) if seen else None


def has_ever_filed(access: Access) -> bool:
    return last_filed(access) is not None


def owes_review(access: Access) -> bool:
    """Whether the actor is a reader who has filed nothing on the revision before the panel."""
    cycle, review = access.proposal.cycle, last_filed(access)
    is_filed = cycle and review and review.revision_id == cycle.revision_id
    return access.can(Right.REVIEW) and not is_filed


def takes_part(access: Access) -> bool:
    """A reader joins the panel's work only by filing their own review, even at a meeting."""
    is_present = access.has_declared and (access.can(Right.REVIEW) or access.can(Right.ATTEND))
    return access.can(Right.CHAIR) or (is_present and not owes_review(access))


def sees_panel_work(access: Access) -> bool:
    return access.can(Right.SEE_PANEL_WORK) or takes_part(access)


@operation
def raise_finding(actor: User, number: int, text: str) -> None:
    """Put one of the evidence's flags among a reader's draft concerns."""
    flags = evidence_overview(authorize(actor, number, Right.REVIEW)).flags
    flag = next((each for each in flags if each.text == text), None)
    if flag is None:
        raise Refusal("The evidence has changed, and that finding no longer holds.")
    draft_concern(actor, number, NewConcern(text=flag.text, subject=flag.subject))
