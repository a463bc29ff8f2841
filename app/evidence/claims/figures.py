"""A model card's figures, beside the same metrics as a metric report measured them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from app.evidence.cards.card import ProposalCard, Result
from app.evidence.cards.measured import VIEW_NAMES, measured_rows
from app.evidence.claims.groups import Group
from app.evidence.metrics.result import METRIC_NAMES
from app.evidence.report import Evidence

# Tried in order, since "average precision" holds "precision".
_SPELLINGS = {
    "average_precision": r"average[ _-]precision|au-?prc?|pr[ _-]auc|auc[ _-]pr|ap",
    "roc_auc": r"(?:roc[ _-]?)?auc(?:[ _-]?roc)?|au-?roc|area under the (?:roc )?curve",
    "f1": r"f-?1(?:[ _-]score)?|f[ -](?:score|measure)",
    "precision": r"precision",
    "recall": r"recall|sensitivity|true positive rate",
    "accuracy": r"accuracy|acc",
}
_ANY_METRIC = "|".join(f"(?P<{key}>{spelling})" for key, spelling in _SPELLINGS.items())
_METRIC = re.compile(rf"(?<![a-z0-9])(?:{_ANY_METRIC})(?![a-z0-9])", re.I)
# These share a word with a metric of ours, and measure something else.
_OTHER_METRIC = re.compile(r"@|\bat[ _]\d|_at_|top[ _-]?[2-9k]|balanced|bpsn|bnsp|mixed", re.I)
_NUMBER = r"(?P<value>\d{1,3}(?:[.,]\d+)? ?%|[01]?[.,]\d+|\d{2}\.\d+)"
_VALUE_AFTER = re.compile(
    r"(?:[\s*:=|~>≈]|\b(?:score|of|is|was|reaches|reached|about|around|over|above)\b){1,12}"
    rf"{_NUMBER}",
    re.I,
)
_VALUE_BEFORE = re.compile(rf"(?<![\w.]){_NUMBER}\** (?:test |overall |mean )?$", re.I)
# A card may hold a thousand benchmark figures. The first few of a metric make the point.
_MOST_CLAIMS = 3


def compare_figures(card: ProposalCard, title: str, report: Evidence) -> Iterator[str]:
    if not report.result:
        return
    claims = [row for row in card.claimed if row.is_figure]
    claims += _in_prose(card)
    verb = "measured" if report.provenance else "claims, from the team's own run,"
    by_metric: dict[str, dict[str, str]] = {}
    for claim in claims:
        metric = _metric_named(claim.metric)
        figures = _figures_for(claim.group, report.result)
        if metric is None or figures is None or figures["conventional"][metric] is None:
            continue
        found = (
            f"{figures[view][metric]:.2f} {name}"
            for view, name in VIEW_NAMES.items()
            if figures[view][metric] is not None
        )
        where = f" on {claim.dataset}" if claim.dataset else ""
        whom = f" for {claim.group}" if claim.group else ""
        by_metric.setdefault(metric, {}).setdefault(
            claim.value + whom,
            f"{title} claims {METRIC_NAMES[metric]} {claim.value}{whom}{where}; "
            f"{report.title} {verb} {', '.join(found)}.",
        )
    for sentences in by_metric.values():
        yield from islice(sentences.values(), _MOST_CLAIMS)


def outdated_rows(card: ProposalCard, title: str, reports: list[Evidence]) -> Iterator[str]:
    current = {row for report in reports for row in measured_rows(report)}
    if not current.issuperset(card.measured):
        yield (
            f"{title} holds figures that were measured earlier, and that no metric report tied to "
            "it gives now."
        )


def _metric_named(name: str) -> str | None:
    found = _METRIC.search(name)
    return found.lastgroup if found and not _OTHER_METRIC.search(name) else None


def _in_prose(card: ProposalCard) -> Iterator[Result]:
    """Figures in a sentence, such as "an AUC of 0.98" or "91% accuracy"."""
    for key in ("overview", "measures", "results"):
        text = card.answer(key).text
        for metric in _METRIC.finditer(text):
            before = text[max(0, metric.start() - 30) : metric.start()]
            value = _VALUE_AFTER.match(text, metric.end()) or _VALUE_BEFORE.search(before)
            if value and not _OTHER_METRIC.search(before[-10:]):
                yield Result(metric=metric[0], value=value["value"])


def _figures_for(group: str, result: dict[str, Any]) -> dict[str, Any] | None:
    if group.casefold() in ("", "all", "overall", "everyone"):
        return result
    claimed = Group(group)
    matches = [
        figures
        for attribute, groups in result["groups"].items()
        for name, figures in groups.items()
        if claimed.is_covered_by(Group(name, attribute))
    ]
    exact = (groups[group] for groups in result["groups"].values() if group in groups)
    return next(exact, matches[0] if len(matches) == 1 else None)
