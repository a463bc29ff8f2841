"""Rule 2: where each required kind of evidence stands."""

from app.evidence.registry import KINDS
from app.evidence.report import Flaw
from app.models.content import Content, EvidenceEntry, EvidenceStatus
from app.models.decisions import KindStatus
from app.models.review.cycles import Cycle
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page
from app.workflow.evidence.exceptions import ruling_in_force


def standings(cycle: Cycle, content: Content) -> list[KindStatus]:
    return [_standing(cycle, content, kind) for kind in cycle.required_kinds]


def _standing(cycle: Cycle, content: Content, kind: str) -> KindStatus:
    if any(entry.kind == kind and entry.supplied for entry in content.evidence):
        return KindStatus(kind=kind, status=EvidenceStatus.SUPPLIED)
    ruling = ruling_in_force(cycle, content, kind)
    if ruling and ruling.accepted:
        return KindStatus(
            kind=kind, status=ruling.status, reason=ruling.reason, due_on=ruling.due_on
        )
    return KindStatus(kind=kind)


def evidence_gaps(cycle: Cycle, content: Content, found: list[KindStatus]) -> list[Gap]:
    """A result that is out of date stands in the way even where its kind is not required."""
    outdated = [entry for entry in content.evidence if entry.flaw == Flaw.OUT_OF_DATE]
    lacking = (each.kind for each in found if each.status is None)
    covered = {entry.kind for entry in outdated}
    return [
        *map(outdated_gap, outdated),
        *(_gap(cycle, content, kind) for kind in lacking if kind not in covered),
    ]


def outdated_gap(entry: EvidenceEntry) -> Gap:
    advice = "Compute it again, or discard the change."
    return Gap(f"{entry.title}. {entry.summary} {advice}", Page.EVIDENCE)


def unruled_kinds(cycle: Cycle) -> list[str]:
    """The kinds for which the revision before the panel asks an exception that has no ruling."""
    content = cycle.content
    lacking = (each.kind for each in standings(cycle, content) if each.status is None)
    asked = (kind for kind in lacking if kind in content.exceptions)
    return [kind for kind in asked if not ruling_in_force(cycle, content, kind)]


def mark_unruled(cycle: Cycle) -> None:
    """Call this after a change of its revision, rulings, required evidence or conflicts."""
    cycle.awaits_ruling = bool(unruled_kinds(cycle))


def _gap(cycle: Cycle, content: Content, kind: str) -> Gap:
    title = KINDS[kind].title
    request = content.exceptions.get(kind)
    if request is None:
        begun = [entry for entry in content.evidence if entry.kind == kind]
        if flaw := next((entry.flaw for entry in begun if entry.flaw), None):
            advice = "If that cannot be mended, ask for an exception."
            return Gap(f"{title}: not supplied, as {flaw.reason}. {advice}", Page.EXCEPTIONS)
        return Gap(f"{title}: {'not finished' if begun else 'not supplied'}.", Page.EVIDENCE)
    if ruling_in_force(cycle, content, kind):
        return Gap(f"{title}: the exception was refused.", Page.EVIDENCE)
    if request.lacks:
        asks = "to defer it" if request.reason.strip() else "for an exception"
        return Gap(f"{title}: the request {asks} needs {request.lacks}.", Page.EXCEPTIONS)
    return Gap(f"{title}: an exception is asked for, and the chair has yet to rule.", Page.RULINGS)
