"""The flip rate: how often a label is a slip, judged by how often people contradict themselves."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from app.errors import InputError
from app.evidence.chance import is_beyond_chance
from app.evidence.metrics.result import FEWEST_REPEATS, Noise
from app.evidence.metrics.votes import Array, Votes
from app.evidence.report import Finding

# At chance itself an evenly split item would have no weight left.
_JUST_UNDER = 1 - 1e-6
_NEARLY_ALL = 0.9


def chance_level(classes: int) -> float:
    """How often two labels differ if they are given at random."""
    return (classes - 1) / classes


def flip_rate_from(disagreement: Array | float, classes: int) -> Array:
    limit = chance_level(classes)
    rate: Array = limit * (1 - np.sqrt(1 - np.minimum(disagreement / limit, _JUST_UNDER)))
    return rate


@dataclass(frozen=True)
class FlipRate:
    value: float
    source: Noise
    repeats: int
    disagreement: float | None

    def in_resamples(self, votes: Votes, counts: Array) -> Array:
        """A measured rate is estimated again in each resample that has a repeat."""
        if self.source != Noise.MEASURED:
            return np.full(counts.shape[1], self.value)
        repeats, differing = (
            np.einsum("i,ir->r", votes.items[column].to_numpy(), counts)
            for column in ("repeats", "differing")
        )
        rates = flip_rate_from(differing / np.maximum(repeats, 1), votes.classes)
        return np.where(repeats > 0, rates, self.value)


def settle_flip_rate(
    votes: Votes, claimed: float | None, notes: list[str], findings: list[Finding]
) -> FlipRate:
    repeats = int(votes.items["repeats"].sum())
    disagreement = round(float(votes.items["differing"].sum()) / repeats, 12) if repeats else None
    limit = round(chance_level(votes.classes), 12)
    measured = None
    if repeats >= FEWEST_REPEATS and disagreement:
        if disagreement >= limit:
            raise InputError(
                f"These labels are no better than chance: an annotator who labelled an item again "
                f"differed from themselves {disagreement:.0%} of the time, and guessing among "
                f"{votes.classes} classes gives {limit:.0%}. Check that the item column tells "
                "every item apart, and that the rows all answer one question."
            )
        if doubt := _doubtful_repeats(votes, repeats, disagreement):
            findings.append(doubt)
        else:
            measured = float(flip_rate_from(disagreement, votes.classes))
    if claimed is None:
        source = Noise.NOT_REMOVED if measured is None else Noise.MEASURED
        return FlipRate(measured or 0.0, source, repeats, disagreement)
    if claimed >= limit * _JUST_UNDER:
        raise InputError(
            f"Flip rate must be below {limit:.4g}, at which labels in {votes.classes} classes are "
            "no better than chance.",
            field="flip_rate",
        )
    if measured is not None:
        notes.append(
            f"The team's flip rate of {claimed:g} was used, though the repeats give {measured:.4f}."
        )
    return FlipRate(claimed, Noise.CLAIMED, repeats, disagreement)


def _doubtful_repeats(votes: Votes, repeats: int, with_themselves: float) -> Finding | None:
    """Slips part people from each other too, so they cannot be commoner than all disagreement."""
    with_others = float(np.nanmean(votes.disagreement).clip(1e-9, 1 - 1e-9))
    error = np.sqrt(with_others * (1 - with_others) / repeats)
    if not is_beyond_chance(special.ndtr((with_others - with_themselves) / error)):
        return None
    return Finding(
        code="doubtful_repeats",
        text=f"In {repeats:,} repeats, annotators differed from their own label "
        f"{with_themselves:.0%} of the time, while they differ from each other only "
        f"{with_others:.0%} of the time. Slips cannot explain that, so no rate of slips was "
        "measured from these repeats.",
    )


def few_repeaters(rows: pl.DataFrame, votes: Votes, flip_rate: FlipRate) -> Finding | None:
    if flip_rate.source != Noise.MEASURED or (annotators := rows["annotator"].n_unique()) <= 2:
        return None
    repeated = rows.join(votes.items.filter(pl.col("repeats") > 0), on="item", how="semi")
    repeats = repeated.group_by("item", "annotator").len().filter(pl.col("len") > 1)
    busiest = repeats["annotator"].value_counts()["count"].top_k(2)
    if busiest.sum() < _NEARLY_ALL * repeats.height:
        return None
    return Finding(
        code="few_repeaters",
        text=f"{busiest.sum():,} of the {repeats.height:,} repeats come from {len(busiest)} of the "
        f"{annotators:,} annotators. The rate of slips is theirs, and was applied to everyone.",
    )
