"""Detecting a green-list watermark (Kirchenbauer et al., 2023)."""

import math
import statistics
from bisect import bisect_left
from collections import Counter

from app.errors import InputError
from app.evidence.audits.columns import names, stored
from app.evidence.audits.watermark.detection import Watermark
from app.evidence.audits.wording import amount, share
from app.evidence.intervals import Interval, wilson
from app.evidence.pretrained import load_config, load_tokenizer
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted

_BAND_EDGES = (0, 2, 4, 6, 8, 10)
_RAREST_NAMED = 1e-6


class Text(Figures):
    # None for a text too short to have a token that can be scored.
    z: float | None
    scored_tokens: int
    green_tokens: int
    is_marked: bool


class Band(Figures):
    """The texts whose z is above `lower` and at most `upper`. None is no bound."""

    lower: float | None
    upper: float | None
    texts: int


class WatermarkReport(Report):
    scored_count: int
    marked_count: int
    marked_share: float
    interval: Interval
    median_z: float
    threshold: float
    # The chance that a text with no watermark passes the threshold.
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
                "yes" if each.is_marked else "no",
            ]
            for name, each in self.texts.items()
        ]


def compute(run: Run) -> WatermarkReport:
    written, notes = _read(run)
    options = run.options
    gamma, threshold = options["gamma"], options["threshold"]
    tokenizer = load_tokenizer(options["tokenizer"])
    watermark = Watermark(
        key=options["key"],
        gamma=gamma,
        is_selfhash=options["scheme"] == "selfhash",
        context=options["context"],
        # A model often has more rows than its tokenizer has tokens, and the lists cover them all.
        vocabulary=load_config(options["tokenizer"]).get_text_config().vocab_size,
    )
    tokens = tokenizer(list(written.values()), add_special_tokens=False)["input_ids"]
    ngrams = [watermark.ngrams(each) for each in tokens]
    green = watermark.green(set().union(*ngrams), lambda done: run.progress(done, "Scoring"))
    texts = {}
    for name, own in zip(written, ngrams, strict=True):
        hits = len(own & green)
        z = z_score(hits, len(own), gamma) if own else None
        is_marked = z is not None and z > threshold
        texts[name] = Text(z=z, scored_tokens=len(own), green_tokens=hits, is_marked=is_marked)

    scores = [each.z for each in texts.values() if each.z is not None]
    if not scores:
        raise InputError(f"Every text in {run.sources['texts'].name} is too short to be scored.")
    if unscored := len(texts) - len(scores):
        notes.append(f"Left out {counted(unscored, 'text')} too short to have a token to score.")
    marked = sum(each.is_marked for each in texts.values())
    report = WatermarkReport(
        headline=f"The watermark is found in {marked:,} of {counted(len(scores), 'text')} "
        f"({share(marked / len(scores))}).",
        reading=[],
        notes=notes,
        scored_count=len(scores),
        marked_count=marked,
        marked_share=marked / len(scores),
        interval=wilson(marked, len(scores)),
        median_z=statistics.median(scores),
        threshold=threshold,
        false_alarm_rate=statistics.NormalDist().cdf(-threshold),
        too_short_count=sum(
            z_score(len(own), len(own), gamma) <= threshold for own in ngrams if own
        ),
        distribution=_distribution(scores),
        texts=stored(run, texts),
    )
    report.reading = _reading(report)
    return report


def z_score(green: int, scored: int, gamma: float) -> float:
    return (green - gamma * scored) / math.sqrt(scored * gamma * (1 - gamma))


def _read(run: Run) -> tuple[dict[str, str], list[str]]:
    table = run.table("texts", trim=False).without_blanks(run.options["text"])
    if column := run.column("id", table):
        table = table.without_blanks(column)
        ids = names(table, column).str.strip_chars()
        table.refuse(~ids.is_first_distinct(), column, "already names another text")
    else:
        ids = "Row " + table.row_numbers.cast(str)
    # A spreadsheet may have changed the line ends, which are tokens like any other.
    texts = table.text(run.options["text"]).str.replace_all("\r\n", "\n", literal=True)
    return dict(zip(ids, texts, strict=True)), table.notes


def _distribution(scores: list[float]) -> list[Band]:
    counts = Counter(bisect_left(_BAND_EDGES, z) for z in scores)
    bounds = zip((None, *_BAND_EDGES), (*_BAND_EDGES, None), strict=True)
    return [
        Band(lower=lower, upper=upper, texts=counts[band])
        for band, (lower, upper) in enumerate(bounds)
    ]


def _reading(report: WatermarkReport) -> list[str]:
    if report.marked_count == report.scored_count:
        answer = "Yes, by someone who holds the key."
    else:
        answer = "Only in part." if report.marked_count else "Not with this key and these settings."
    odds = 1 / max(report.false_alarm_rate, _RAREST_NAMED)
    reading = [
        f"{answer} {report.headline}",
        f"In theory, no more than about 1 unmarked text in {float(f'{odds:.2g}'):,.0f} would be "
        "mistaken for a marked one. A low score never proves that a person wrote the text.",
    ]
    if report.too_short_count:
        reading.append(
            f"In {counted(report.too_short_count, 'text')} there are too few distinct tokens for "
            "any watermark to be found."
        )
    return reading
