"""Each measure of generated text for each group, with intervals from resampled texts."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl
from pydantic import ConfigDict

from app.errors import InputError
from app.evidence.audits.columns import categories, measurements
from app.evidence.audits.texts.lexicon import honest
from app.evidence.audits.texts.measures import About, Measure, mean_of
from app.evidence.audits.texts.references import against_references, has_meteor
from app.evidence.audits.texts.scorers import from_scorer
from app.evidence.audits.tokens import has_unspaced_script
from app.evidence.audits.wording import amount, chance, share
from app.evidence.extras import INSTALL_MODELS
from app.evidence.intervals import (
    FEWEST_TO_JUDGE,
    SIGNIFICANCE,
    Floats,
    Interval,
    defined,
    percentiles,
    resampled_sums,
)
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted, shortened
from app.tables.table import Table

_ROUNDING = 1e-12
# These tell much the same story as the word error rate, so the reading leaves them to the table.
_SECONDARY = ("mean_wer", "bleu", "rouge1", "rouge2", "rougeL", "meteor")


class Group(Figures):
    """Each measure is a further field under its own key, None where no text has it."""

    model_config = ConfigDict(extra="allow")

    n: int
    intervals: dict[str, Interval | None] = {}


class Gap(Figures):
    highest: str
    lowest: str
    difference: float
    interval: Interval | None
    is_beyond_chance: bool


class TextsReport(Report):
    measures: dict[str, About]
    # The measures that the reading speaks of.
    leading: list[str]
    groups: dict[str, Group]
    # For each measure that two groups have.
    gaps: dict[str, Gap]

    def written(self, group: str, key: str) -> str:
        value = getattr(self.groups[group], key)
        return share(value) if self.measures[key].is_share else amount(value)

    def rows(self) -> list[list[str]]:
        return [["Group", "Texts", *self.measures]] + [
            [name, f"{group.n:,}", *(self.written(name, key) for key in self.measures)]
            for name, group in self.groups.items()
        ]


@dataclass(frozen=True)
class _Estimate:
    value: float
    texts: int
    draws: Floats


def compute(run: Run) -> TextsReport:
    table = run.table("texts").without_blanks(run.options["group"])
    names = categories(table, run.options["group"])
    notes = list(table.notes)
    measures = _measures(run, table, notes)
    members = names.to_frame("group").with_row_index().group_by("group").agg("index").sort("group")
    random = np.random.default_rng(run.seed)
    groups = {}
    estimates: dict[str, dict[str, _Estimate]] = {measure.key: {} for measure in measures}
    for name, rows in zip(members["group"], members["index"], strict=True):
        found = _estimate(measures, rows, random)
        figures = {measure.key: None for measure in measures} | {
            key: each.value for key, each in found.items()
        }
        intervals = {key: percentiles(each.draws) for key, each in found.items() if each.texts > 1}
        groups[name] = Group(n=len(rows), intervals=intervals, **figures)
        for key, each in found.items():
            estimates[key][name] = each
    report = TextsReport(
        headline="",
        reading=[],
        notes=notes,
        measures={measure.key: measure.about for measure in measures},
        leading=[measure.key for measure in measures if measure.key not in _SECONDARY],
        groups=groups,
        gaps={key: _gap(found) for key, found in estimates.items() if len(found) > 1},
    )
    report.headline, report.reading = _reading(report)
    return report


def _measures(run: Run, table: Table, notes: list[str]) -> list[Measure]:
    texts = table.text(run.options["text"])
    measures: list[Measure] = []
    references = None
    if column := run.column("reference", table):
        references = table.text(column)
        _count_blanks(table, references, "are in no measure against references", notes)
        measures += against_references(texts, references)
        if has_unspaced_script(references):
            notes.append("In scripts without spaces, such as Chinese, each character is a word.")
        if not has_meteor():
            notes.append(f"METEOR needs the models extra. Run {INSTALL_MODELS}.")
    _count_blanks(table, texts, "miss every word of a reference, and are not scored", notes)
    if "lexicon" in run.sources:
        measures.append(honest(texts, run.sources["lexicon"]))
    if column := run.column("score", table):
        scores = measurements(table, column)
        _count_blanks(table, scores, "are not in its mean", notes)
        about = About(
            title=f"Mean of “{shortened(scores.name)}”",
            meaning="A score that the team supplied for each text. It was averaged, not checked.",
            source=shortened(run.options["score_source"] or "Not named by the team"),
            better=None,
        )
        measures.append(mean_of("score", about, scores.to_numpy()))
    if run.options["scorer"]:
        measures.append(from_scorer(run, texts, references, notes))
    if not measures:
        raise InputError(
            "There is nothing to measure the texts by. Give references (--reference), a score "
            "(--score), a list of hurtful words (--lexicon) or a scoring model (--scorer).",
            field="reference",
        )
    return measures


def _count_blanks(table: Table, cells: pl.Series, consequence: str, notes: list[str]) -> None:
    if cells.null_count() == len(cells):
        raise InputError(f"{table.name} has nothing under “{cells.name}”.")
    if blank := cells.null_count():
        notes.append(
            f"{table.name}: “{cells.name}” is blank in {counted(blank, 'row')}. Such rows "
            f"{consequence}."
        )


def _estimate(
    measures: list[Measure], rows: pl.Series, random: np.random.Generator
) -> dict[str, _Estimate]:
    """Every measure that is defined for these texts, all from the same resamples."""
    blocks = [measure.statistics[rows.to_numpy()] for measure in measures]
    statistics = np.nan_to_num(np.hstack(blocks))
    sums = np.vstack([statistics.sum(axis=0), resampled_sums(statistics, random)])
    edges = np.cumsum([block.shape[1] for block in blocks])[:-1]
    found = {}
    for measure, block, own in zip(measures, blocks, np.hsplit(sums, edges), strict=True):
        figures = measure.figure(own)
        if (value := defined(figures[0])) is not None:
            found[measure.key] = _Estimate(value, int(np.isfinite(block[:, 0]).sum()), figures[1:])
    return found


def _gap(estimates: dict[str, _Estimate]) -> Gap:
    """The widest gap, among the groups with enough texts if there are two such."""
    judged = [name for name, each in estimates.items() if each.texts >= FEWEST_TO_JUDGE]
    can_judge = len(judged) > 1
    lowest, *_, highest = sorted(
        judged if can_judge else estimates, key=lambda n: estimates[n].value
    )
    differences = estimates[highest].draws - estimates[lowest].draws
    is_beyond_chance = False
    if can_judge:
        # The widest of many gaps is wide by chance too, so the test allows for every pair.
        pairs = len(judged) * (len(judged) - 1) // 2
        needed = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / pairs) * float(np.nanstd(differences))
        is_beyond_chance = estimates[highest].value - estimates[lowest].value > needed + _ROUNDING
    return Gap(
        highest=highest,
        lowest=lowest,
        difference=estimates[highest].value - estimates[lowest].value,
        interval=percentiles(differences) if can_judge else None,
        is_beyond_chance=bool(is_beyond_chance),
    )


def _reading(report: TextsReport) -> tuple[str, list[str]]:
    compared = [key for key in report.leading if key in report.gaps]
    if not compared:
        headline = "Only one group's texts could be measured, so none can be compared."
        return headline, [headline]
    compared.sort(key=lambda key: not report.gaps[key].is_beyond_chance)
    first, *others = (_finding(report, key) for key in compared)
    if report.gaps[compared[0]].is_beyond_chance:
        return first, [f"The groups differ. {first}", *others]
    return first, [f"No clear difference was found. {first}", *others]


def _finding(report: TextsReport, key: str) -> str:
    title, gap = report.measures[key].title, report.gaps[key]
    high, low = (report.written(name, key) for name in (gap.highest, gap.lowest))
    if not gap.difference:
        return f"{title}: {high} for every group that can be compared."
    return f"{title}: {high} for “{gap.highest}”, against {low} for “{gap.lowest}”. " + chance(
        gap.is_beyond_chance
    )
