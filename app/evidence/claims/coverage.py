"""The groups that a proposal's evidence has results for, and that its juries seat."""

from collections.abc import Iterator

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import ProposalCard
from app.evidence.claims.groups import Group
from app.evidence.jury import JURY
from app.evidence.metrics import METRIC_REPORT
from app.evidence.report import Evidence

# One group, or the several that meet in an intersection.
Covered = tuple[Group, ...]


def groups_with_results(evidence: Evidence) -> Iterator[Covered]:
    """An audit names its groups as the keys of `groups`, or of `variants`."""
    result = evidence.result or {}
    if evidence.kind == MODEL_CARD.key:
        names = {row.group for row in ProposalCard.of(evidence).rows if row.is_figure}
        yield from ((Group(name),) for name in names if name)
    elif evidence.kind == METRIC_REPORT.key:
        for attribute, groups in result.get("groups", {}).items():
            yield from ((Group(name, attribute),) for name in groups)
    elif evidence.kind != JURY.key:
        for name, figures in (result.get("groups") or result.get("variants") or {}).items():
            yield (Group(name, figures.get("attribute", "")),)


def groups_with_seats(jury: Evidence) -> Iterator[Covered]:
    """Of a computed jury or a planned one. With no sheets, the annotators sit as they are."""
    composition = jury.result or jury.content
    sheets = [sheet for sheet in composition.get("sheets", []) if sheet["seats"]]
    for sheet in sheets:
        described = sheet["attributes"] if jury.result else {"": sheet["who"]}
        yield tuple(Group(name, attribute) for attribute, name in described.items())
    for attribute, shares in {} if sheets else composition.get("implicit_jury", {}).items():
        yield from ((Group(name, attribute),) for name in shares)
