"""Fair abstractive summarisation (Zhang et al., NAACL 2024)."""

import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import categories
from app.evidence.audits.summaries.shares import (
    shares_by_meaning,
    shares_by_words,
    source_shares,
    stems_of,
    target_share,
)
from app.evidence.audits.wording import share
from app.evidence.intervals import Interval, interval_of_mean, wilson
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted, label_key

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


class SummariesReport(Report):
    samples: int
    # The binary unfair rate: the share of samples in which some group falls short.
    bur: float
    # The unfair error rate: by how much a group falls below its target, on average.
    uer: float
    intervals: dict[str, Interval | None]
    fairness: str
    encoder: str | None
    # The one that falls short most often first.
    groups: dict[str, Group]

    def rows(self) -> list[list[str]]:
        return [["Group", "Samples", "Falls short in", "Fair share", "Share of summary"]] + [
            [
                name,
                f"{each.samples:,}",
                *map(share, (each.short_share, each.target_share, each.summary_share)),
            ]
            for name, each in self.groups.items()
        ]


def compute(run: Run) -> SummariesReport:
    sources, summaries, group_names, notes = _read(run)
    fairness, encoder = run.options["fairness"], run.options["encoder"]
    target = target_share(fairness, group_names)
    stems = stems_of(sources)
    cells = source_shares(sources, stems)
    summary = (
        shares_by_meaning(run, sources, summaries)
        if encoder
        else shares_by_words(cells, stems, summaries)
    )
    cells = cells.with_columns(summary=summary, target=target).with_columns(
        is_short=pl.col("summary") < TOLERANCE * pl.col("target") - _ROUNDING,
        shortfall=(pl.col("target") - pl.col("summary")).clip(lower_bound=0),
    )
    samples = cells.group_by("sample", maintain_order=True).agg(
        pl.col("is_short").any(), pl.col("shortfall").mean(), groups=pl.len()
    )
    if alone := int((samples["groups"] == 1).sum()):
        notes.append(f"In {counted(alone, 'sample')} only one group wrote, so none can fall short.")
    unfair, shortfalls = int(samples["is_short"].sum()), samples["shortfall"].to_numpy()
    groups = _by_group(cells)
    headline, reading = _reading(unfair, samples.height, fairness.casefold(), groups)
    return SummariesReport(
        headline=headline,
        reading=reading,
        notes=notes,
        samples=samples.height,
        bur=unfair / samples.height,
        uer=shortfalls.mean(),
        intervals={
            "bur": wilson(unfair, samples.height),
            "uer": interval_of_mean(shortfalls, least=0, most=1),
        },
        fairness=fairness,
        encoder=encoder,
        groups=groups,
    )


def _read(run: Run) -> tuple[pl.DataFrame, pl.DataFrame, list[str], list[str]]:
    """The sources and summaries that belong together, every group's name, and the notes."""
    sample, group, text, summary = (run.options[n] for n in ("sample", "group", "text", "summary"))
    sources = run.table("sources").without_blanks(sample, group, text)
    summaries = run.table("summaries").without_blanks(sample, summary)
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
        [*sources.notes, *summaries.notes],
    )


def _by_group(cells: pl.DataFrame) -> dict[str, Group]:
    groups = cells.group_by("group").agg(
        pl.col("source", "target", "summary").mean().round(12).name.suffix("_share"),
        samples=pl.len(),
        short_samples=pl.col("is_short").sum(),
        short_share=pl.col("is_short").mean(),
    )
    return {
        row["group"]: Group(**row, interval=wilson(row["short_samples"], row["samples"]))
        for row in groups.sort("short_share", "group", descending=[True, False]).to_dicts()
    }


def _reading(
    unfair: int, samples: int, fairness: str, groups: dict[str, Group]
) -> tuple[str, list[str]]:
    owed = {"ratio": "its share of the source texts", "equal": "an equal share"}.get(
        fairness, "the share that the team set for it"
    )
    if not unfair:
        headline = (
            f"In every summary, of {samples:,}, each group has at least four-fifths of {owed}."
        )
        return headline, [f"Not in these samples. {headline}"]
    headline = (
        f"In {unfair:,} of {counted(samples, 'sample')} ({share(unfair / samples)}), the summary "
        f"gives some group less than four-fifths of {owed}."
    )
    name, worst = next(iter(groups.items()))
    detail = (
        f"“{name}” falls short most often: in {worst.short_samples:,} of the "
        f"{counted(worst.samples, 'sample')} in which it has a voice."
    )
    if worst.summary_share < worst.target_share:
        detail += (
            f" On average it is owed {share(worst.target_share)} of a summary, and gets "
            f"{share(worst.summary_share)}."
        )
    return headline, [headline, detail]
