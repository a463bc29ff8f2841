"""Rules 3 to 6: the panel's work. Nothing done by a person in conflict counts."""

from app.models.accounts import User
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Outcome, Recommendation, Review, Settlement, Verdict
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.services.templating import counted
from app.workflow.core.conflicts import conflicted_ids, is_eligible
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page
from app.workflow.gate.quorum import distinct_disciplines
from app.workflow.gate.votes import binding_vote, vote_supports_go

_PANEL_SEATS = (Seat.PANELIST, Seat.CHAIR)
_SUPPORTING_VERDICTS = {
    Outcome.GO: {Verdict.GO},
    Outcome.GO_WITH_CONDITIONS: {Verdict.GO, Verdict.GO_WITH_CONDITIONS},
}


def _standing_reviews(cycle: Cycle) -> list[Review]:
    """A review stays even if its reader is unassigned, or drops out."""
    conflicted = conflicted_ids(cycle.proposal)
    readers = {each.id for each in cycle.proposal.assignments if each.user_id not in conflicted}
    return [
        review
        for review in cycle.reviews
        if review.filed_at
        and review.assignment_id in readers
        and review.carried_by_id not in conflicted
    ]


def filed_reviews(cycle: Cycle) -> list[Review]:
    return [each for each in _standing_reviews(cycle) if each.revision_id == cycle.revision_id]


def every_verdict(cycle: Cycle) -> list[Review]:
    """The reviews of all its revisions. One that was carried over is listed as its last copy."""
    filings = {(each.assignment_id, each.filed_at): each for each in _standing_reviews(cycle)}
    return list(filings.values())


def awaited_readers(cycle: Cycle) -> list[User]:
    """Those who can still review the revision before the panel, and have not."""
    filed = {review.assignment_id for review in filed_reviews(cycle)}
    return [
        each.user
        for each in cycle.proposal.assignments
        if each.cycle_number == cycle.number
        and not each.ended_at
        and each.id not in filed
        and is_eligible(cycle.proposal, each.user)
    ]


def counted_reviews(cycle: Cycle) -> list[Review]:
    return [each for each in filed_reviews(cycle) if each.verdict != Verdict.OUTSIDE_COMPETENCE]


def disciplines_of(reviews: list[Review]) -> set[str]:
    return distinct_disciplines(review.assignment.discipline for review in reviews)


def counted_concerns(cycle: Cycle) -> list[Concern]:
    conflicted = conflicted_ids(cycle.proposal)
    return [each for each in cycle.concerns if each.assignment.user_id not in conflicted]


def open_concerns(cycle: Cycle) -> list[Concern]:
    conflicted = conflicted_ids(cycle.proposal)
    return [
        concern
        for concern in counted_concerns(cycle)
        if concern.settlement is None or concern.settled_by_id in conflicted
    ]


def settled_concerns(cycle: Cycle, settlement: Settlement) -> list[Concern]:
    reopened = open_concerns(cycle)
    concerns = (each for each in counted_concerns(cycle) if each not in reopened)
    return [each for each in concerns if each.settlement == settlement]


def concern_gaps(cycle: Cycle) -> list[Gap]:
    if unsettled := sum(concern.required for concern in open_concerns(cycle)):
        text = f"{counted(unsettled, 'required concern is', 'required concerns are')} still open."
        return [Gap(text, Page.CONCERNS)]
    return []


def recommendation_gaps(cycle: Cycle, recommendation: Recommendation | None) -> list[Gap]:
    if recommendation is None or recommendation.revision_id != cycle.revision_id:
        return [Gap("The chair has made no recommendation yet.", Page.RECOMMENDATION)]
    if recommendation.created_by_id in conflicted_ids(cycle.proposal):
        return [Gap("The chair who recommended is in conflict.", Page.RECOMMENDATION)]
    return []


def support_gaps(cycle: Cycle, outcome: Outcome = Outcome.GO_WITH_CONDITIONS) -> list[Gap]:
    """By default for the go that needs the least support."""
    if not outcome.is_go:
        return [Gap("The chair recommended a no-go.")]
    if vote := binding_vote(cycle):
        text = f"The panel voted against a go on revision {vote.revision.number}."
        return [Gap(f"{text} That binds until a later vote is for one.")]
    verdicts = {review.verdict for review in filed_reviews(cycle)}
    if verdicts & _SUPPORTING_VERDICTS[outcome] or vote_supports_go(cycle):
        return []
    wanted = "a go without conditions" if Verdict.GO_WITH_CONDITIONS in verdicts else "a go"
    return [Gap(f"No reader's verdict, and no vote, supports {wanted}.", Page.READERS)]


def panelists_on(cycle: Cycle) -> dict[int, Member | Assignment]:
    """By user id, those free of conflict: the round's panel, any guest, and a stand-in chair."""
    proposal = cycle.proposal
    guests = (
        each
        for each in proposal.assignments
        if not each.ended_at and (each.duty == Duty.CHAIR or each.cycle_number == cycle.number)
    )
    seated = (member for member in proposal.round.members if member.seat in _PANEL_SEATS)
    everyone: list[Member | Assignment] = [*guests, *seated]
    return {each.user_id: each for each in everyone if is_eligible(proposal, each.user)}
