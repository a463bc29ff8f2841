"""What a letter says, drawn from its decision and the revision that was judged."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from app.evidence.registry import KINDS
from app.evidence.report import Evidence
from app.models.content import EvidenceEntry, EvidenceStatus
from app.models.decisions import Decision, KindStatus
from app.models.review.cycles import CycleKind
from app.models.review.panel import Outcome
from app.services.templating import money, words
from app.workflow.core.amounts import share_of
from app.workflow.proposals.revisions import frozen_evidence
from app.workflow.review.cycles import has_appealed

APPEAL_DAYS = 30

_HEADINGS = {
    CycleKind.FIRST: {
        Outcome.SELECTED: "Selected on merit",
        Outcome.DECLINED: "Not selected for funding",
        Outcome.GO: "Funding approved",
        Outcome.NO_GO: "Funding not approved",
        Outcome.LAPSED: "Proposal closed without funding",
    },
    CycleKind.AMENDMENT: {
        Outcome.GO: "Amendment approved",
        Outcome.NO_GO: "Amendment not approved",
        Outcome.LAPSED: "Amendment closed: award unchanged",
    },
    CycleKind.APPEAL: {
        Outcome.GO: "Appeal upheld: funding approved",
        Outcome.NO_GO: "Appeal not upheld",
        Outcome.LAPSED: "Appeal closed without funding",
    },
    CycleKind.REOPENING: {Outcome.GO: "Funding confirmed", Outcome.NO_GO: "Funding withdrawn"},
}
_GOES = {
    CycleKind.FIRST: "Your proposal has passed its Ethics and Society Review, and is awarded {}.",
    CycleKind.AMENDMENT: "Your amendment is approved. The award, as amended, is {} in all.",
    CycleKind.APPEAL: "Your appeal is upheld. The no-go is set aside, and you are awarded {}.",
    CycleKind.REOPENING: "The review of your project was reopened. Its award of {} stands.",
}
_NO_GOES = {
    CycleKind.FIRST: "We are sorry to tell you that your proposal will not be funded.",
    CycleKind.AMENDMENT: "Your amendment is refused. The award stays as it was, with its "
    "conditions and commitments, and the work may go on only as it was last approved.",
    CycleKind.APPEAL: "We are sorry to tell you that your appeal is not upheld. The no-go stands.",
    CycleKind.REOPENING: "The review of your project was reopened, and its go is now revoked. "
    "Any money that has not been paid is cancelled.",
}
_LAPSES = {
    CycleKind.FIRST: "Your proposal has lapsed, and will not be funded.",
    CycleKind.AMENDMENT: "Your amendment has lapsed. The award stays as it was.",
    CycleKind.APPEAL: "Your appeal has lapsed. The no-go stands.",
}
_DECLINED = "We are sorry to tell you that your proposal was not selected on merit in this round."


@dataclass(frozen=True)
class Headline:
    entry: EvidenceEntry
    text: str
    # Where its figures come from, if it holds any.
    source: str = ""
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class EvidenceLine:
    title: str
    status: str
    reason: str
    due_on: date | None
    headlines: list[Headline]


def kind_of(decision: Decision) -> CycleKind:
    return decision.cycle.kind if decision.cycle else CycleKind.FIRST


def heading_of(decision: Decision) -> str:
    """What the decision means for the applicant."""
    headings = _HEADINGS[kind_of(decision)]
    if decision.outcome == Outcome.GO_WITH_CONDITIONS:
        return f"{headings[Outcome.GO]}, with conditions"
    return headings[decision.outcome]


def outcome_of(decision: Decision) -> str:
    """The outcome, which after the first review means little without the kind of cycle."""
    outcome = "Declined on merit" if decision.outcome == "declined" else words(decision.outcome)
    kind = kind_of(decision)
    return outcome if kind == CycleKind.FIRST else f"{words(kind)}: {outcome}"


def opening_of(decision: Decision) -> str:
    kind = kind_of(decision)
    if decision.outcome.is_go:
        return _GOES[kind].format(money(decision.amount, decision.proposal.round.currency))
    if decision.outcome == Outcome.DECLINED:
        return _DECLINED
    return (_LAPSES if decision.outcome == Outcome.LAPSED else _NO_GOES)[kind]


def round_text_for(decision: Decision) -> str:
    """A round words its paragraphs for applicants, so they would mislead in a later cycle."""
    texts = decision.proposal.round.policy.letter_texts
    return texts.get(decision.outcome, "") if kind_of(decision) == CycleKind.FIRST else ""


def payable_meanwhile(decision: Decision) -> Decimal | None:
    """The most that can be paid while one of this decision's conditions holds money."""
    if not any(condition.holds_payment for condition in decision.conditions):
        return None
    assert decision.amount is not None
    assert decision.recommendation is not None
    return share_of(decision.amount, decision.recommendation.percent_before_conditions)


def days_to_appeal(decision: Decision) -> int | None:
    cycle = decision.cycle
    if decision.outcome != Outcome.NO_GO or cycle is None or cycle.kind == CycleKind.AMENDMENT:
        return None
    return None if has_appealed(decision.proposal, until=cycle.number) else APPEAL_DAYS


def waivers_of(decision: Decision) -> str:
    """One sentence, in which kinds that were waived for the same reason share it."""
    kinds: dict[str, list[str]] = {}
    for each in decision.grounds.evidence:
        if each.status == EvidenceStatus.WAIVED:
            reason = " ".join(each.reason.split()).removesuffix(".")
            kinds.setdefault(reason, []).append(KINDS[each.kind].title.lower())
    parts = [f"the {_series(titles)} (“{reason}”)" for reason, titles in kinds.items()]
    return f"The panel waived {_series(parts)}." if parts else ""


def _series(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def evidence_lines(decision: Decision) -> list[EvidenceLine]:
    """Each required kind, then whatever else the team put before the panel.

    A waived kind is left to `waivers_of`, unless the panel saw something of it all the same.
    """
    if decision.recommendation is None:
        return []
    required = {standing.kind: standing for standing in decision.grounds.evidence}
    headlines: dict[str, list[Headline]] = {kind: [] for kind in required}
    for entry in decision.revision.content.evidence:
        evidence = frozen_evidence(decision.proposal_id, entry)
        if entry.supplied or evidence.result or (evidence.content and entry.kind in required):
            headlines.setdefault(entry.kind, []).append(_headline(entry, evidence))
    lines = (_line(kind, required.get(kind), found) for kind, found in headlines.items())
    return [line for line in lines if line.headlines or line.status != EvidenceStatus.WAIVED]


def _headline(entry: EvidenceEntry, evidence: Evidence) -> Headline:
    if evidence.result is None:
        return Headline(entry, entry.summary)
    is_older = KINDS[entry.kind].has_newer_method_than(evidence)
    source = "Measured by ESR Desk" + (", with an older method" if is_older else "")
    return Headline(
        entry,
        evidence.result["headline"],
        source if evidence.provenance else "Claimed by the team, and not checked here",
        tuple(finding["text"] for finding in evidence.result.get("findings", ())),
    )


def _line(kind: str, standing: KindStatus | None, headlines: list[Headline]) -> EvidenceLine:
    title = KINDS[kind].title
    if standing is None:
        return EvidenceLine(title, "offered by the team", "", None, headlines)
    status = standing.status or "not supplied"
    reason = "" if status == EvidenceStatus.WAIVED else standing.reason
    return EvidenceLine(title, status, reason, standing.due_on, headlines)
