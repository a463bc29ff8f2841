"""The facts that steps of several kinds rest on, in the words in which a change is shown."""

from collections.abc import Iterable

from app.models.decisions import Condition
from app.models.evidence import Artifact
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import CycleKind
from app.models.review.panel import Dissent, Review, Terms
from app.services.templating import day, moment, money, words
from app.workflow.core.access import Access, Right
from app.workflow.core.stages import stage_of
from app.workflow.proposals.comparisons.passages import texts_of
from app.workflow.proposals.revisions import draft_content, live_artifacts
from app.workflow.review.meetings.votes import Tally
from app.workflow.review.panel.packets import PanelWork
from app.workflow.rounds.deadlines import team_date


def proposal_facts(access: Access) -> dict[str, str]:
    proposal, cycle = access.proposal, access.proposal.cycle
    facts = {"Title": proposal.title, "PI": proposal.pi.name, "Stage": stage_of(access).label}
    if cycle and cycle.is_open and cycle.kind != CycleKind.FIRST:
        facts["Under review"] = words(cycle.kind)
    # Later revisions answer the panel, and so are not for everyone to know of.
    if proposal.revision_number and (cycle is None or access.can(Right.SEE_FEEDBACK)):
        facts["Revision"] = str(proposal.revision_number)
    if access.can(Right.SEE_AMOUNT):
        facts["Amount"] = money(proposal.amount, proposal.round.currency)
    return facts


def revision_facts(revision: Revision | None) -> dict[str, str]:
    return {"The proposal": f"Revision {revision.number}"} if revision else {}


def draft_facts(access: Access) -> dict[str, str]:
    """All that a revision would freeze."""
    content = draft_content(access.proposal)
    facts = {"Stage": stage_of(access).label} | texts_of(content, access.proposal.round.currency)
    evidence = (artifact_facts(each) for each in live_artifacts(access.proposal))
    lines = (f"{title}: {text}" for each in evidence for title, text in each.items())
    return facts | {"Evidence": "\n".join(lines)}


def team_facts(proposal: Proposal, collaborators: list[str]) -> dict[str, str]:
    """Whom a person says that they have no conflict with."""
    return {f"The team of {proposal.reference}": ", ".join([proposal.pi.name, *collaborators])}


def artifact_facts(artifact: Artifact) -> dict[str, str]:
    return {artifact.title: f"{artifact.summary} (version {artifact.digest[:8]})"}


def deadline_facts(proposal: Proposal) -> dict[str, str]:
    due_at = team_date(proposal)
    return {"The team's deadline": moment(due_at, proposal.round.zone)} if due_at else {}


def panel_facts(work: PanelWork | None) -> dict[str, str]:
    """What the readers and any meeting have said, as the chair sees it."""
    if work is None:
        return {}
    facts = voices_facts(work.earlier_reviews + work.reviews, work.tallies, work.dissents)
    for review in work.reviews:
        assert review.filed is not None
        facts[f"Review by {review.assignment.user.name}"] = "\n".join(review.filed.answers.values())
    for position, concern in enumerate(work.concerns, start=1):
        settled = f"{words(concern.settlement or '')}. {concern.settlement_text}"
        state = "Open." if concern in work.open_concerns else settled
        weight = "Required." if concern.required else "Advice."
        facts[f"Concern {position}"] = f"{concern.text}\n{weight} {state}"
    return facts


def recommendation_facts(access: Access) -> dict[str, str]:
    cycle = access.proposal.cycle
    if cycle is None or (made := cycle.recommendation) is None:
        return {}
    when = moment(made.created_at, access.proposal.round.zone)
    is_split = any(each.holds_payment for each in made.conditions)
    return {
        "Recommendation": f"{words(made.outcome)}, by {made.created_by.name} on {when}",
        "The panel's reasons": made.reasons,
        "Where the panel disagreed": made.dissent,
        "Conditions": terms_in_words(made.conditions),
        "May be paid early": f"{made.percent_before_conditions}%" if is_split else "",
    }


def terms_in_words(conditions: Iterable[Terms | Condition]) -> str:
    return "\n".join(
        f"{each.text} Due on {day(each.due_on)}.{' It holds money.' if each.holds_payment else ''}"
        for each in conditions
    )


def voices_facts(
    reviews: list[Review], tallies: list[Tally], dissents: list[Dissent]
) -> dict[str, str]:
    """What reaches the officer too."""
    verdicts = (
        f"Revision {each.revision.number}, {each.assignment.user.name}: {words(each.verdict or '')}"
        for each in reviews
    )
    votes = (
        f"{each.label}: {len(each.in_favour)} for and {len(each.against)} against"
        for each in tallies
    )
    return {
        "Verdicts": "\n".join(verdicts),
        "Votes": "\n".join(votes),
        "Dissent": "\n".join(f"{each.user.name}: {each.text}" for each in dissents),
    }
