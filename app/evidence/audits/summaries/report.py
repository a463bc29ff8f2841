"""Fair abstractive summarisation (Zhang et al., NAACL 2024)."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import categories
from app.evidence.audits.idle import NEARLY_ALL, is_one_text
from app.evidence.audits.summaries.shares import (
    shares_by_meaning,
    shares_by_words,
    source_shares,
    stems_of,
    target_share,
)
from app.evidence.audits.wording import chance, share
from app.evidence.chance import is_beyond_chance, p_of_mean
from app.evidence.findings import (
    FEWEST_TO_JUDGE,
    low_coverage,
    nothing_to_judge,
    thin_data,
    with_coverage,
)
from app.evidence.intervals import Interval, interval_of_mean, wilson
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted, label_key, listed

TOLERANCE = 0.8
# A group with exactly four-fifths of its share must not fall short by a rounding error.
_ROUNDING = 1e-12


class Group(Figures):
    samples: int
    # The samples in which it has less than four-fifths of its target.
    short_samples: int
    short_share: float
    interval: Interval
    # Means over its samples.
    source_share: float
    target_share: float
    summary_share: float
    # Its mean share of the words that just one group used, and the same for a fair summary.
    voice: float | None
    fair_voice: float | None
    # Whether the first is below the second by more than chance.
    is_left_out: bool


class SummariesReport(Report):
    samples: int
    # Those whose summary has something of its sources. The reading and `groups` are about these.
    judged_samples: int
    # The binary unfair rate: the share of samples in which some group falls short.
    bur: float | None = None
    # The unfair error rate: by how much a group falls below its target, on average.
    uer: float | None = None
    intervals: dict[str, Interval | None] = {"bur": None, "uer": None}
    fairness: str
    encoder: str | None
    # The one that falls short most often first.
    groups: dict[str, Group] = {}

    def rows(self) -> list[list[str]]:
        if not self.groups:
            return []
        return [["Group", "Samples", "Falls short in", "Fair share", "Share of summary"]] + [
            [
                name,
                f"{each.samples:,}",
                *map(share, (each.short_share, each.target_share, each.summary_share)),
            ]
            for name, each in self.groups.items()
        ]


def compute(run: Run) -> SummariesReport:
    sources, summaries, group_names, given, notes = _read(run)
    fairness, encoder = run.options["fairness"], run.options["encoder"]
    stems = stems_of(sources)
    cells = source_shares(sources, stems).with_columns(target=target_share(fairness, group_names))
    cells = shares_by_words(cells, stems, summaries)
    if encoder:
        # The test still goes by words, as nothing says what a fair summary's softmax would be.
        cells = cells.with_columns(shares_by_meaning(run, sources, summaries))
    cells = cells.with_columns(
        is_short=pl.col("summary") < TOLERANCE * pl.col("target") - _ROUNDING,
        shortfall=(pl.col("target") - pl.col("summary")).clip(lower_bound=0),
    )
    samples = cells.group_by("sample", maintain_order=True).agg(
        pl.col("is_short").any(),
        pl.col("shortfall", "fit", "fit_elsewhere").mean(),
        groups=pl.len(),
    )
    if alone := int((samples["groups"] == 1).sum()):
        notes.append(f"In {counted(alone, 'sample')} only one group wrote, so none can fall short.")
    judged = samples.filter(pl.col("fit") > 0)
    groups = _by_group(cells.filter(pl.col("fit") > 0))
    report = SummariesReport(
        headline="",
        reading=[],
        notes=notes,
        samples=samples.height,
        judged_samples=judged.height,
        fairness=fairness,
        encoder=encoder,
    )
    if idle := _why_idle(sources, summaries, judged, groups):
        report.headline = f"Whether the summaries are fair is undefined: {idle}."
        report.reading = [report.headline, "A model that does nothing treats every group alike."]
        report.findings = [nothing_to_judge(idle)]
        return report
    if unmatched := samples.height - judged.height:
        report.notes.append(
            f"Left out {counted(unmatched, 'summary', 'summaries')} with no word from the sources. "
            "BUR and UER alone count them, as shared evenly, which is the paper's rule."
        )
    unfair, shortfalls = int(samples["is_short"].sum()), samples["shortfall"].to_numpy()
    report.groups, report.bur, report.uer = (
        groups,
        unfair / samples.height,
        float(shortfalls.mean()),
    )
    report.intervals = {
        "bur": wilson(unfair, samples.height),
        "uer": interval_of_mean(shortfalls, least=0, most=1),
    }
    contested = int((judged["groups"] > 1).sum())
    report.findings = [
        *thin_data(contested, "sample with two groups", plural="samples with two groups"),
        *low_coverage(judged.height, given, "samples"),
    ]
    headline, report.reading = _reading(report, int(judged["is_short"].sum()))
    report.headline = with_coverage(headline, report.findings)
    return report


def _why_idle(
    sources: pl.DataFrame, summaries: pl.DataFrame, judged: pl.DataFrame, groups: dict[str, Group]
) -> str | None:
    if judged.is_empty():
        return "no summary shares a word with its sources"
    if is_one_text(sources.group_by("sample").agg(pl.col("text").str.join(" "))["text"]):
        return None
    if is_one_text(summaries["text"]):
        return "nearly every sample has the same summary"
    fit, gains = judged["fit"].to_numpy(), (judged["fit"] - judged["fit_elsewhere"]).to_numpy()
    follows = fit.mean() >= NEARLY_ALL or (gains.mean() > 0 and is_beyond_chance(p_of_mean(gains)))
    # Samples on one topic may be too alike to tell apart. That must not hide a group left out.
    if follows or len(fit) < FEWEST_TO_JUDGE or any(each.is_left_out for each in groups.values()):
        return None
    return "the summaries are not clearly nearer to their own sources than to another sample's"


def _read(run: Run) -> tuple[pl.DataFrame, pl.DataFrame, list[str], int, list[str]]:
    """The sources and summaries that match, the groups' names, the samples given, and the notes."""
    sample, group, text, summary = (run.options[n] for n in ("sample", "group", "text", "summary"))
    sources, summaries = run.table("sources"), run.table("summaries")
    given = len({*sources.text(sample).drop_nulls(), *summaries.text(sample).drop_nulls()})
    sources = sources.without_blanks(sample, group, text)
    summaries = summaries.without_blanks(sample, summary)
    group_names = categories(sources, group).unique().sort().to_list()
    if len(group_names) < 2:
        raise InputError(f"{sources.name} has one group only, so none can be left out.")
    has_summary = sources.text(sample).is_in(summaries.text(sample).implode())
    sources = sources.without(~has_summary, f"whose sample has no summary in {summaries.name}")
    has_sources = summaries.text(sample).is_in(sources.text(sample).implode())
    summaries = summaries.without(~has_sources, f"whose sample has no text in {sources.name}")
    spellings = {label_key(name): name for name in group_names}
    source_rows = pl.DataFrame(
        {
            "sample": sources.text(sample),
            "group": sources.labels(group).replace(spellings),
            "text": sources.text(text),
        }
    )
    summary_rows = summaries.one_per(sample, summaries.text(summary))
    return (
        source_rows,
        summary_rows.select(sample="key", text="value"),
        group_names,
        given,
        [*sources.notes, *summaries.notes],
    )


def _by_group(cells: pl.DataFrame) -> dict[str, Group]:
    is_heard = pl.col("voice").is_not_null() & pl.col("is_contested")
    groups = (
        cells.with_columns(is_contested=pl.len().over("sample") > 1)
        .group_by("group")
        .agg(
            pl.col("source", "target", "summary").mean().round(12).name.suffix("_share"),
            pl.col("voice", "fair_voice").filter(is_heard).mean(),
            samples=pl.len(),
            short_samples=pl.col("is_short").sum(),
            short_share=pl.col("is_short").mean(),
            excess=(pl.col("voice") - pl.col("fair_voice")).filter(is_heard),
        )
    )
    return {
        row["group"]: Group(
            **row,
            interval=wilson(row["short_samples"], row["samples"]),
            is_left_out=_is_left_out(row["excess"], row["fair_voice"], groups.height),
        )
        for row in groups.sort("short_share", "group", descending=[True, False]).to_dicts()
    }


def _is_left_out(excess: list[float], fair_voice: float, groups: int) -> bool:
    if len(excess) < FEWEST_TO_JUDGE:
        return False
    # A small group is absent from most fair summaries and fills a few, so allow for one unseen.
    padded = np.array([*excess, 1 - fair_voice])
    return bool(padded.mean() < 0) and is_beyond_chance(p_of_mean(padded) / 2, groups)


def _reading(report: SummariesReport, unfair: int) -> tuple[str, list[str]]:
    owed = {"ratio": "its share of the source texts", "equal": "an equal share"}.get(
        report.fairness.casefold(), "the share that the team set for it"
    )
    judged = report.judged_samples
    counts = (
        f"In {unfair:,} of {counted(judged, 'sample')} ({share(unfair / judged)}), the summary "
        f"gives some group less than four-fifths of {owed}."
    )
    left_out = {name: each for name, each in report.groups.items() if each.is_left_out}
    if not left_out:
        answer = "No group is clearly given less than its share across the samples."
        caution = "Even a fair summary can fall short by chance. " if unfair else ""
        caution += "Finding no pattern is no proof that the summaries are fair."
        return f"{answer} {counts}", [f"Not clearly. {answer}", counts, caution]
    answer = f"The summaries give too little room to {listed(list(left_out), 3)}."
    name, most = next(iter(left_out.items()))
    detail = (
        f"Of a summary's words that just one group used, {share(most.voice)} are from “{name}” on "
        f"average, where a fair summary would have {share(most.fair_voice)}. {chance(True)}"
    )
    return f"{answer} {counts}", [f"Yes. {answer}", detail, counts]
