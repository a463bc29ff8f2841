"""How far one variant's outputs are from the baseline's, and how often the answer flips."""

import polars as pl

from app.evidence.intervals import Interval, interval_of_mean, wilson
from app.evidence.report import Figures


class Variant(Figures):
    pairs: int
    # None where the outputs are not cut into answers that differ.
    flips: int | None = None
    flip_share: float | None = None
    # None for answers that are not numbers.
    mean_absolute_difference: float | None = None
    mean_difference: float | None = None
    largest_difference: float | None = None
    intervals: dict[str, Interval | None] = {}


def measure_variant(compared: pl.DataFrame) -> Variant:
    variant = Variant(pairs=compared.height)
    if not compared["flipped"].has_nulls():
        variant.flips = int(compared["flipped"].sum())
        variant.flip_share = variant.flips / variant.pairs
        variant.intervals["flip_share"] = wilson(variant.flips, variant.pairs)
    if not compared["difference"].has_nulls():
        distances, differences = compared["distance"].to_numpy(), compared["difference"].to_numpy()
        variant.mean_absolute_difference = float(distances.mean())
        variant.mean_difference = float(differences.mean())
        variant.largest_difference = float(differences[distances.argmax()])
        variant.intervals["mean_absolute_difference"] = interval_of_mean(distances, least=0)
        variant.intervals["mean_difference"] = interval_of_mean(differences)
    return variant
