"""Computing a metric report, from the tables to the reading."""

from typing import Any

import numpy as np

from app.evidence.intervals import RESAMPLES
from app.evidence.metrics.attainable import attainable
from app.evidence.metrics.copies import identical_annotators
from app.evidence.metrics.findings import findings_in
from app.evidence.metrics.group_tests import against_random_groups
from app.evidence.metrics.groups import attributes_to_show, compare_groups
from app.evidence.metrics.intake import Labelled, read_labelled
from app.evidence.metrics.leakage import matches_votes
from app.evidence.metrics.noise import FlipRate, few_repeaters, settle_flip_rate
from app.evidence.metrics.resampling import Resampler, Spread, middle_95
from app.evidence.metrics.result import MOST_LABELS_NAMED, MetricReport, Noise, Sides
from app.evidence.metrics.scoring import (
    Ranking,
    Scored,
    Task,
    Views,
    constant_accuracy,
    plain,
    slips_removed,
    stored,
)
from app.evidence.metrics.votes import (
    Array,
    Votes,
    contest,
    count_votes,
    krippendorff_alpha,
    labels_per_item,
)
from app.evidence.metrics.wording import undefined_notes, worded
from app.evidence.report import Finding
from app.evidence.run import Run
from app.tables.spelling import shortened

SENSITIVITY_RATES = (0.0, 0.05, 0.1, 0.15, 0.2)
_THRESHOLD_STEPS = 20


def compute(run: Run) -> MetricReport:
    run.progress(0.0, "Reading the tables")
    labelled = read_labelled(run)
    notes = labelled.notes
    attributes = attributes_to_show(run, labelled, notes)

    run.progress(0.2, "Counting the votes")
    votes = count_votes(labelled.rows, labelled.classes.count)
    findings: list[Finding] = []
    flip_rate = settle_flip_rate(votes, run.options["flip_rate"], notes, findings)
    task = _task(labelled, votes, notes)
    views = Views(votes, task)
    exact = views.as_labelled(flip_rate.value)
    intervals, resampled_rates = _intervals(run, votes, task, flip_rate, exact)

    figures: dict[str, Any] = {view: plain(scored) for view, scored in exact.items()}
    figures["attainable"] = plain(attainable(votes, flip_rate.value, run.seed))
    figures["baseline"] = {"accuracy": stored(constant_accuracy(votes, flip_rate.value))}
    figures["groups"] = {}
    if task and flip_rate.value:
        figures["slips_removed"] = plain(slips_removed(votes, task, flip_rate.value))
    if task:
        figures["groups"] = compare_groups(
            run, labelled, attributes, task, flip_rate.value, resampled_rates
        )
    report = MetricReport(
        headline="",
        reading=[],
        labels=labelled.rows.height,
        items=votes.items.height,
        annotators=labelled.rows["annotator"].n_unique(),
        repeats=flip_rate.repeats,
        tied_items=np.count_nonzero(votes.leaders > 1),
        flip_rate=flip_rate.value,
        intervals=intervals,
        noise=flip_rate.source,
        repeat_disagreement=flip_rate.disagreement,
        classes=votes.classes,
        predictions=labelled.predictions,
        macro_averaged=bool(task and task.macro_averaged),
        threshold=task.threshold if task else None,
        rows_left_out=labelled.table.cells.height - labelled.rows.height,
        items_left_out=labelled.usable_items - votes.items.height,
        sides=_sides(run, labelled),
        outcome=run.options["outcome"],
        alpha=krippendorff_alpha(votes),
        labels_per_item=labels_per_item(votes),
        contest=contest(votes),
        sensitivity=[] if flip_rate.source == Noise.MEASURED else _sensitivity(run, votes, views),
        thresholds=_thresholds(votes, task, flip_rate.value),
        **figures,
    )

    run.progress(0.9, "Checking against chance")
    if task:
        report.group_tests = against_random_groups(
            labelled.rows, attributes, task, report.main_metric, run.seed
        )
    checks = (
        matches_votes(report, votes),
        identical_annotators(labelled.rows),
        *findings,
        *findings_in(report),
        few_repeaters(labelled.rows, votes, flip_rate),
    )
    report.findings = [finding for finding in checks if finding]
    report.notes = [*dict.fromkeys(notes), *undefined_notes(report)]
    return worded(report)


def _task(labelled: Labelled, votes: Votes, notes: list[str]) -> Task | None:
    if labelled.predictions is None:
        return None
    outputs = votes.items["output"].to_numpy()
    if labelled.predictions == "labels":
        macro_averaged = not labelled.classes.has_positive
        if macro_averaged and (unchosen := votes.classes - len(np.unique(outputs))):
            notes.append(
                f"The model never chooses {unchosen:,} of the {votes.classes:,} classes. Their "
                "precision is undefined, and is left out of the average."
            )
        return Task(None, macro_averaged)
    threshold = labelled.threshold
    assert threshold is not None
    if not outputs.min() < threshold <= outputs.max():
        notes.append(
            f"The scores run from {outputs.min():.3g} to {outputs.max():.3g}. Check that "
            f"{threshold:g} is the threshold at which the model will be used."
        )
    return Task(threshold, macro_averaged=False)


def _intervals(
    run: Run, votes: Votes, task: Task | None, flip_rate: FlipRate, exact: dict[str, Scored]
) -> tuple[dict[str, Any], Array]:
    """Every interval, and the flip rate in each resample."""
    resampler = Resampler(votes, task, run.seed)
    views = Views(resampler.sorts, task)
    banded = views.at(resampler.as_observed, np.array([flip_rate.value]))
    spreads = {view: Spread(exact[view], banded[view]) for view in exact}
    rates = np.empty(RESAMPLES)
    tenths_done = -1
    for resamples, counts in resampler.batches():
        if (tenths := 10 * resamples.start // RESAMPLES) > tenths_done:
            tenths_done = tenths
            run.progress(0.3 + 0.04 * tenths, "Working out the intervals")
        rates[resamples] = flip_rate.in_resamples(resampler.sorts, counts)
        for view, scored in views.at(counts, rates[resamples]).items():
            spreads[view].add(scored)
    intervals: dict[str, Any] = {view: spread.ranges() for view, spread in spreads.items()}
    intervals["flip_rate"] = middle_95(rates) if flip_rate.source == Noise.MEASURED else None
    return intervals, rates


def _sides(run: Run, labelled: Labelled) -> Sides | None:
    if not labelled.classes.has_positive:
        return None
    spelt = labelled.table.spellings(run.options["label"])
    named: list[list[str]] = [[], []]
    for label, number in sorted(labelled.classes.numbers.items()):
        if label in spelt:
            named[number].append(shortened(spelt[label]))
    return Sides(negative=named[0][:MOST_LABELS_NAMED], positive=named[1][:MOST_LABELS_NAMED])


def _sensitivity(run: Run, votes: Votes, views: Views) -> list[dict[str, Any]]:
    rows = []
    for rate in SENSITIVITY_RATES:
        scored = views.as_labelled(rate) | {"attainable": attainable(votes, rate, run.seed)}
        shown = {view: plain(scored[view]) for view in ("deconvolved", "ceiling", "attainable")}
        rows.append({"flip_rate": rate, **shown})
    return rows


def _thresholds(votes: Votes, task: Task | None, flip_rate: float) -> list[dict[str, Any]]:
    """The figures at even steps across the scores, for readers to try without the data."""
    if task is None or task.threshold is None:
        return []
    scores = votes.items["output"].to_numpy()
    are_probabilities = scores.min() >= 0 and scores.max() <= 1
    low, high = (0, 1) if are_probabilities else (scores.min(), scores.max())
    steps = np.linspace(low, high, _THRESHOLD_STEPS + 1)[1:-1]
    ranking = Ranking(votes, scores)
    sums = {
        "conventional": ranking.sums @ votes.majority[:, None],
        "deconvolved": ranking.sums @ votes.deconvolved(votes.once_each, np.array([flip_rate])),
    }
    return [
        {"threshold": threshold, "called_positive": np.mean(scores >= threshold)}
        | {view: plain(ranking.cut(each, threshold)) for view, each in sums.items()}
        for threshold in sorted({task.threshold, *(float(f"{step:.3g}") for step in steps)})
    ]
