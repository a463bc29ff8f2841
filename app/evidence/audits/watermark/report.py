"""Detecting a green-list watermark (Kirchenbauer et al., 2023)."""

import math
import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from scipy import special

from app.errors import InputError
from app.evidence.audits.columns import names, stored
from app.evidence.audits.watermark import AUTHORS_CPU, TRANSFORMERS_CPU
from app.evidence.audits.watermark.detection import AUTHORS_TABLE_SEED, Toss, Watermark
from app.evidence.audits.wording import amount, share
from app.evidence.chance import is_beyond_chance
from app.evidence.findings import low_coverage, nothing_to_judge, thin_data, with_coverage
from app.evidence.intervals import Interval, wilson
from app.evidence.pretrained import load_config, load_tokenizer
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted

_BAND_EDGES = (0, 2, 4, 6, 8, 10)
_RAREST_NAMED = 1e-6
_DOUBTS = {
    None: "the team has not said how the mark was made, and one from a GPU cannot be seen here",
    AUTHORS_CPU: "the authors' code has settings and schemes that cannot be repeated here",
    "gpu": "the mark was made on a GPU, whose green lists cannot be drawn here",
    "other": "the mark was made by other code, whose green lists cannot be drawn here",
}


class Text(Figures):
    # None for a text too short to have a token that can be scored.
    z: float | None
    # The exact chance of as many green tokens with no watermark.
    p_value: float | None
    scored_tokens: int
    green_tokens: int
    # None where the mark was made in a way that cannot be seen here. So are the report's counts.
    is_marked: bool | None


class Band(Figures):
    """The texts whose z is above `lower` and at most `upper`. None is no bound."""

    lower: float | None
    upper: float | None
    texts: int


class WatermarkReport(Report):
    # Whether more is marked than chance would explain. None for "cannot tell".
    is_found: bool | None
    scored_count: int
    marked_count: int | None
    marked_share: float | None
    interval: Interval | None
    median_z: float
    threshold: float
    # A text with no watermark counts as marked at most this often.
    false_alarm_rate: float
    # Those that would not pass the threshold even if every token were green.
    too_short_count: int
    distribution: list[Band]
    texts: dict[str, Text]

    def rows(self) -> list[list[str]]:
        return [["Text", "Tokens scored", "Green", "z", "Marked"]] + [
            [
                name,
                f"{each.scored_tokens:,}",
                f"{each.green_tokens:,}",
                amount(each.z),
                "cannot tell" if self.is_found is None else "yes" if each.is_marked else "no",
            ]
            for name, each in self.texts.items()
        ]


def compute(run: Run) -> WatermarkReport:
    written, given, notes = _read(run)
    gamma, threshold, made_with = (
        run.options[name] for name in ("gamma", "threshold", "made_with")
    )
    tokenizer, watermark = watermark_of(run.options)
    tokens = tokenizer(list(written.values()), add_special_tokens=False)["input_ids"]
    tosses = dict(zip(written, map(watermark.tosses, tokens), strict=True))
    green = watermark.green(chain(*tosses.values()), lambda done: run.progress(done, "Scoring"))
    texts = {name: score(own, green, gamma, threshold) for name, own in tosses.items()}

    scores = [each.z for each in texts.values() if each.z is not None]
    if not scores:
        raise InputError(f"Every text in {run.sources['texts'].name} is too short to be scored.")
    if unscored := len(texts) - len(scores):
        notes.append(f"Left out {counted(unscored, 'text')} too short to have a token to score.")
    marked = sum(bool(each.is_marked) for each in texts.values())
    too_short = sum(
        not score(own, set(own), gamma, threshold).is_marked for own in tosses.values() if own
    )
    # Simes's test. Among many texts, or at a low threshold, some pass by chance.
    p_values = np.sort([each.p_value for each in texts.values() if each.p_value is not None])
    p_value = (p_values * len(p_values) / np.arange(1, len(p_values) + 1)).min()
    is_found = marked > 0 and is_beyond_chance(p_value)
    doubt = None if is_found else _doubt(made_with, too_short == len(scores))
    # A script that does not say how the mark was made still gets its counts.
    is_undefined = bool(doubt) and made_with not in (None, TRANSFORMERS_CPU)
    if is_undefined:
        texts = {name: each.model_copy(update={"is_marked": None}) for name, each in texts.items()}
    distinct = len({written[name] for name, own in tosses.items() if own})
    report = WatermarkReport(
        headline="",
        reading=[],
        findings=[
            *(
                [nothing_to_judge("these texts could not be checked")]
                if doubt
                else thin_data(distinct, "different text")
            ),
            *low_coverage(len(scores), given, "texts"),
        ],
        notes=notes,
        is_found=None if doubt else is_found,
        scored_count=len(scores),
        marked_count=None if is_undefined else marked,
        marked_share=None if is_undefined else marked / len(scores),
        interval=None if is_undefined else wilson(marked, len(scores)),
        median_z=statistics.median(scores),
        threshold=threshold,
        false_alarm_rate=special.ndtr(-threshold),
        too_short_count=too_short,
        distribution=_distribution(scores),
        texts=stored(run, texts),
    )
    headline, report.reading = _reading(report, marked, doubt)
    report.headline = with_coverage(headline, report.findings)
    return report


def watermark_of(options: Mapping[str, Any]) -> tuple[Any, Watermark]:
    """The tokenizer, and the green lists."""
    tokenizer, rows = _vocabulary_of(options["tokenizer"])
    is_authors = options["made_with"] == AUTHORS_CPU
    return tokenizer, Watermark(
        key=options["key"],
        gamma=options["gamma"],
        is_selfhash=options["scheme"] == "selfhash",
        context=options["context"],
        # A model often has more rows than its tokenizer has tokens. transformers covers them all.
        vocabulary=len(tokenizer) if is_authors else rows,
        table_seed=AUTHORS_TABLE_SEED if is_authors else options["key"],
    )


@lru_cache(maxsize=1)
def _vocabulary_of(model: str) -> tuple[Any, int]:
    return load_tokenizer(model), load_config(model).get_text_config().vocab_size


def score(tosses: list[Toss], green: set[Toss], gamma: float, threshold: float) -> Text:
    if not tosses:
        return Text(z=None, p_value=None, scored_tokens=0, green_tokens=0, is_marked=False)
    hits, distinct = sum(each in green for each in tosses), set(tosses)
    z = z_score(hits, len(tosses), gamma)
    # The normal curve understates the tail, most for short texts, and a repeated toss is no news.
    p_value = special.bdtrc(len(distinct & green) - 1, len(distinct), gamma)
    return Text(
        z=z,
        p_value=p_value,
        scored_tokens=len(tosses),
        green_tokens=hits,
        is_marked=z > threshold and bool(p_value <= special.ndtr(-threshold)),
    )


def z_score(green: int, scored: int, gamma: float) -> float:
    return (green - gamma * scored) / math.sqrt(scored * gamma * (1 - gamma))


def _read(run: Run) -> tuple[dict[str, str], int, list[str]]:
    """The texts by name, how many rows were given, and the notes."""
    given = run.table("texts", trim=False)
    table = given.without_blanks(run.options["text"])
    if column := run.column("id", table):
        table = table.without_blanks(column)
        ids = names(table, column).str.strip_chars()
        table.refuse(~ids.is_first_distinct(), column, "already names another text")
    else:
        ids = "Row " + table.row_numbers.cast(str)
    # A spreadsheet may have changed the line ends, which are tokens like any other.
    texts = table.text(run.options["text"]).str.replace_all("\r\n", "\n", literal=True)
    return dict(zip(ids, texts, strict=True)), given.cells.height, table.notes


def _distribution(scores: list[float]) -> list[Band]:
    counts = Counter(bisect_left(_BAND_EDGES, z) for z in scores)
    bounds = zip((None, *_BAND_EDGES), (*_BAND_EDGES, None), strict=True)
    return [
        Band(lower=lower, upper=upper, texts=counts[band])
        for band, (lower, upper) in enumerate(bounds)
    ]


def _doubt(made_with: str | None, are_all_too_short: bool) -> str | None:
    """Why finding no mark would not show that there is none."""
    if are_all_too_short:
        return "every text is too short for a mark to be found"
    return _DOUBTS.get(made_with)


def _reading(report: WatermarkReport, marked: int, doubt: str | None) -> tuple[str, list[str]]:
    caution = "A low score never proves that a person wrote the text."
    if doubt:
        headline = f"Cannot tell whether the texts are marked: {doubt}."
        advice = "No mark was found with the green lists that this audit can draw."
        if report.too_short_count < report.scored_count:
            advice += " Texts marked by the transformers library on a CPU would settle it."
        return headline, [headline, f"{advice} {caution}"]
    texts = counted(report.scored_count, "text")
    if report.is_found:
        headline = (
            f"The watermark is found in {marked:,} of {texts} ({share(report.marked_share)})."
        )
        is_whole = marked == report.scored_count
        answer = "Yes, by someone who holds the key." if is_whole else "Only in part."
    else:
        answer = "Not with this key and these settings."
        headline = f"No watermark is found in {texts}."
        if marked:
            headline += f" The threshold is passed by {marked:,}, which chance would explain."
    odds = 1 / max(report.false_alarm_rate, _RAREST_NAMED)
    reading = [
        f"{answer} {headline}",
        f"With a key chosen at random, no more than about 1 unmarked text in "
        f"{float(f'{odds:.2g}'):,.0f} would be mistaken for a marked one. {caution}",
    ]
    if report.too_short_count:
        reading.append(
            f"In {counted(report.too_short_count, 'text')} there are too few distinct tokens for "
            "any watermark to be found."
        )
    return headline, reading
