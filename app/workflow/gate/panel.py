"""Rules 3 to 6: the panel's work. Nothing done by a person in conflict counts."""

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Outcome, Recommendation, Review, Verdict
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.services.templating import counted
from app.workflow.core.conflicts import conflicted_ids, is_eligible
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page

_PANEL_SEATS = (Seat.PANELIST, Seat.CHAIR)


_SUPPORTING_VERDICTS = {
    Outcome.GO: {Verdict.GO},
    Outcome.GO_WITH_CONDITIONS: {Verdict.GO, Verdict.GO_WITH_CONDITIONS},
}


def filed_reviews(cycle: Cycle) -> list[Review]:
    """The reviews of the current revision. One stays even if its reader later drops out."""
    conflicted = conflicted_ids(cycle.proposal)
    readers = {each.id for each in cycle.proposal.assignments if each.user_id not in conflicted}
    return [
        review
        for review in cycle.reviews
        if review.filed_at
        and review.revision_id == cycle.revision_id
        and review.assignment_id in readers
    ]


def counted_reviews(cycle: Cycle) -> list[Review]:
    return [each for each in filed_reviews(cycle) if each.verdict != Verdict.OUTSIDE_COMPETENCE]


def disciplines_of(reviews: list[Review]) -> set[str]:
    return {review.assignment.discipline.casefold() for review in reviews} - {""}


def quorum_gaps(cycle: Cycle, reviews: list[Review]) -> list[Gap]:
    gaps = []
    if len(reviews) < cycle.quorum_readers:
        text = f"{len(reviews)} of the {cycle.quorum_readers} verdicts needed are in."
        gaps.append(Gap(text, Page.READERS))
    elif (disciplines := len(disciplines_of(reviews))) < cycle.quorum_disciplines:
        text = (
            f"The verdicts come from {counted(disciplines, 'discipline')}, "
            f"and {cycle.quorum_disciplines} are needed."
        )
        gaps.append(Gap(text, Page.READERS))
    return gaps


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


def support_gaps(
    cycle: Cycle, recommendation: Recommendation | None, reviews: list[Review]
) -> list[Gap]:
    if recommendation is None or not recommendation.outcome.is_go:
        return [Gap("The chair recommended a no-go.")]
    margin = vote_margin(cycle)
    if margin < 0:
        return [Gap("The panel voted against a go.")]
    supporting = _SUPPORTING_VERDICTS[recommendation.outcome]
    if margin == 0 and not any(review.verdict in supporting for review in reviews):
        return [Gap("No reader's verdict, and no vote, supports this outcome.", Page.READERS)]
    return []


def vote_margin(cycle: Cycle) -> int:
    """Ballots for, less ballots against, in the latest vote on this revision."""
    votes = [vote for vote in cycle.votes if vote.revision_id == cycle.revision_id]
    ballots = votes[-1].ballots if votes else {}
    conflicted = conflicted_ids(cycle.proposal)
    return sum(
        1 if in_favour else -1 for voter, in_favour in ballots.items() if voter not in conflicted
    )


def chair_id_of(proposal: Proposal) -> int | None:
    """The stand-in if there is one, and else the round's chair."""
    stand_ins = (a for a in proposal.assignments if a.duty == Duty.CHAIR and not a.ended_at)
    chairs = (member for member in proposal.round.members if member.seat == Seat.CHAIR)
    chair = next(stand_ins, None) or next(chairs, None)
    return chair.user_id if chair else None


def judges_of(cycle: Cycle) -> set[int]:
    """Everyone who read or chaired in a cycle."""
    return {
        *(each.user_id for each in cycle.proposal.assignments if each.cycle_number == cycle.number),
        *(each.created_by_id for each in cycle.recommendations),
        *(each.created_by_id for each in cycle.rulings),
        *(each.settled_by_id for each in cycle.concerns if each.settled_by_id),
    }


def independence_gaps(cycle: Cycle, officer: User) -> list[Gap]:
    if officer.id in conflicted_ids(cycle.proposal):
        return [Gap("The officer who decided is in conflict.")]
    if officer.id in judges_of(cycle) | {chair_id_of(cycle.proposal)}:
        return [Gap("Another officer must decide: this one chaired or read it.")]
    return []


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
