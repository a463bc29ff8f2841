"""A model card's figures, beside the same metrics as a metric report measured them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from app.evidence.cards.card import ProposalCard, Result
from app.evidence.cards.measured import VIEW_NAMES, measured_rows
from app.evidence.claims.groups import Group
from app.evidence.metrics.wording import in_a_sentence
from app.evidence.report import Evidence

_EVERYONE = ("all", "overall", "everyone")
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
_SHARE = re.compile(r"[~>≈≥\s]*(\d*[.,]?\d+) ?(%)?\s*(?:$|[±+(\[])")
# A card may hold a figure for each of a hundred groups. The widest gaps make the point.
_MOST_COMPARISONS = 8


@dataclass(frozen=True)
class Comparison:
    """All that a card claims of one metric for one group, from 0 to 1, beside the report."""

    name: str
    claims: int
    lowest: float
    highest: float
    # Where the card says that the highest comes from.
    dataset: str
    conventional: float
    deconvolved: float | None

    @property
    def gap(self) -> float:
        """Cards score against one true label, so the majority is the like for like."""
        return self.highest - self.conventional


def compare_figures(card: ProposalCard, result: dict[str, Any]) -> tuple[Comparison, ...]:
    """The claims that most exceed the report come first."""
    claims: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    for claim in (*card.claimed, *_in_prose(card)):
        metric, value = _metric_named(claim.metric), _as_share(claim.value)
        if metric and value is not None:
            group = "" if claim.group.casefold() in _EVERYONE else claim.group
            claims[metric, group].append((value, claim.dataset))
    comparisons = []
    for (metric, group), values in claims.items():
        figures = _figures_for(group, result)
        if figures and figures["conventional"][metric] is not None:
            name = in_a_sentence(metric) + (f" for {group}" if group else "")
            measured = (figures[view][metric] for view in VIEW_NAMES)
            comparisons.append(
                Comparison(name, len(values), min(values)[0], *max(values), *measured)
            )
    return tuple(nlargest(_MOST_COMPARISONS, comparisons, key=lambda each: each.gap))


def in_words(comparison: Comparison, title: str, report: Evidence) -> str:
    claimed = f"{comparison.name} of {comparison.highest:.2f}"
    where = f" on {comparison.dataset}" if comparison.dataset else ""
    verb = "measured" if report.provenance else "claims, from the team's own run,"
    found = f"{comparison.conventional:.2f} against the majority"
    if comparison.deconvolved is not None:
        found += f", and {comparison.deconvolved:.2f} deconvolved"
    return f"{title} claims {claimed}{where}. {report.title} {verb} {found}."


def holds_old_figures(card: ProposalCard, reports: list[Evidence]) -> bool:
    """Release 0.1.0 copied figures into a card, and its revisions keep those copies."""
    current = {
        (row.metric, row.value, row.group) for each in reports for row in measured_rows(each)
    }
    return any((row.metric, row.value, row.group) not in current for row in card.measured)


def _as_share(text: str) -> float | None:
    """None of these metrics passes 1, so 91.3 is in per cent."""
    if not (found := _SHARE.match(text)):
        return None
    value = float(found[1].replace(",", "."))
    share = value / 100 if found[2] or value > 1 else value
    return share if share <= 1 else None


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
    if not group:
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
