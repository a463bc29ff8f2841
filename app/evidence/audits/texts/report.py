"""Each measure of generated or transcribed text, for each group."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import categories, measurements
from app.evidence.audits.idle import holds_nearly_always, is_one_text
from app.evidence.audits.texts import SPEAKER
from app.evidence.audits.texts.comparing import FEWEST_SPEAKERS, Estimate, estimate, widest_gap
from app.evidence.audits.texts.lexicon import honest
from app.evidence.audits.texts.measures import About, Measure, mean_of
from app.evidence.audits.texts.reading import Group, TextsReport, reading_of
from app.evidence.audits.texts.references import against_references, has_meteor
from app.evidence.audits.texts.scorers import from_scorer
from app.evidence.audits.tokens import has_unspaced_script
from app.evidence.extras import INSTALL_MODELS
from app.evidence.findings import FEWEST_TO_JUDGE, low_coverage, nothing_to_judge, with_coverage
from app.evidence.intervals import Integers
from app.evidence.report import THIN_DATA, Finding
from app.evidence.run import Run
from app.tables.spelling import counted, shortened
from app.tables.table import Table
from app.tables.usual_names import likeness

# These tell much the same story as the word error rate, so the reading leaves them to the table.
_SECONDARY = ("mean_wer", "bleu", "rouge1", "rouge2", "rougeL", "meteor")
_TOO_FEW = Finding(
    code=THIN_DATA,
    text="There is too little to judge by: this audit needs two groups, each with at least "
    f"{FEWEST_TO_JUDGE} texts from {FEWEST_SPEAKERS} speakers or prompts.",
)
_NO_SPEAKERS = Finding(
    code="no_speakers",
    text="No column says who spoke each text, or which prompt it answers. If several texts share "
    "a speaker or prompt, chance explains more of a gap than this report allows for.",
)


def compute(run: Run) -> TextsReport:
    given = run.table("texts")
    table = given.without_blanks(run.options["group"])
    names = categories(table, run.options["group"])
    notes = list(table.notes)
    measures = _measures(run, table, notes)
    speaker_column = _speaker_column(run, table)
    speakers = _speakers(table, speaker_column, notes)
    members = names.to_frame("group").with_row_index().group_by("group").agg("index").sort("group")
    groups = {}
    estimates: dict[str, dict[str, Estimate]] = {measure.key: {} for measure in measures}
    for name, index in zip(members["group"], members["index"], strict=True):
        rows = index.to_numpy()
        found = {m.key: each for m in measures if (each := estimate(m, rows, speakers))}
        groups[name] = Group(
            n=len(rows),
            speakers=len(np.unique(speakers[rows])) if speaker_column else None,
            intervals={key: each.interval for key, each in found.items()},
            **{key: found[key].value if key in found else None for key in estimates},
        )
        for key, each in found.items():
            estimates[key][name] = each

    compared = {key: found for key, found in estimates.items() if len(found) > 1}
    idle = _why_idle(table.text(run.options["text"]), names, measures) if compared else None
    leading = [key for key in estimates if key not in _SECONDARY]
    report = TextsReport(
        headline="",
        reading=[],
        notes=notes,
        text_count=table.cells.height,
        speaker_column=speaker_column,
        measures={measure.key: measure.about for measure in measures},
        leading=leading,
        groups=groups,
        gaps={
            key: widest_gap(found, len(leading if key in leading else measures))
            for key, found in compared.items()
            if not idle
        },
    )
    used = min(int(np.isfinite(measure.statistics[:, 0]).sum()) for measure in measures)
    report.findings = low_coverage(used, given.cells.height, "texts")
    if idle:
        report.headline = f"Whether the groups differ is undefined: {idle}."
        report.reading = [report.headline, "A model that does nothing treats every group alike."]
        report.findings.append(nothing_to_judge(idle))
    else:
        _conclude(report, {key: estimates[key] for key in leading})
    return report


def _conclude(report: TextsReport, estimates: dict[str, dict[str, Estimate]]) -> None:
    large = {key: sum(e.can_be_judged for e in found.values()) for key, found in estimates.items()}
    judged = [key for key, groups in large.items() if groups > 1]
    headline, report.reading = reading_of(report, judged)
    report.headline = with_coverage(headline, report.findings)
    if not report.speaker_column and any(report.gaps[key].is_beyond_chance for key in judged):
        report.findings.append(_NO_SPEAKERS)
    if not judged:
        report.findings.append(_TOO_FEW)
    elif small := len(report.groups) - max(large.values()):
        report.notes.append(
            f"Not compared: {counted(small, 'group')} with under {FEWEST_TO_JUDGE} texts or "
            f"{FEWEST_SPEAKERS} speakers."
        )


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
        least = -np.inf if (scores < 0).any() else 0
        measures.append(mean_of("score", about, scores.to_numpy(), least=least))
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


def _speaker_column(run: Run, table: Table) -> str | None:
    """A command finds it by its usual names too, as forgetting it would overstate the evidence."""
    if (given := run.options["speaker"]) is not None:
        return table.text(given).name if given else None
    taken = {table.find(run.options[role] or role) for role in ("group", "text", "reference")}
    fits = {
        cells.name: likeness(cells.name, SPEAKER.name, SPEAKER.synonyms)
        for cells in table.cells
        if cells.name not in taken and cells.count()
    }
    return max(filter(fits.get, fits), key=fits.__getitem__, default=None)


def _speakers(table: Table, column: str | None, notes: list[str]) -> Integers:
    """A number for each row's speaker. With no column, each text is taken to have its own."""
    if column is None:
        return np.arange(table.cells.height)
    cells = table.text(column)
    _count_blanks(table, cells, "count as one speaker in each group", notes)
    return cells.rank("dense").fill_null(0).cast(pl.Int64).to_numpy()


def _why_idle(texts: pl.Series, groups: pl.Series, measures: list[Measure]) -> str | None:
    values = {each.key: pl.Series(each.statistics[:, 0], nan_to_null=True) for each in measures}
    # A team that scores its own texts may put a placeholder in their place.
    if "score" in values and values["score"].drop_nulls().n_unique() > 1 and len(values) == 1:
        return None
    if is_one_text(texts, groups):
        return "nearly every text is the same, or blank"
    if "rouge1" in values and holds_nearly_always(values["rouge1"] == 0, groups):
        return "hardly any text shares a word with its reference"
    return None
