"""The juror model through `esr jury`, and another jury on a model that is fitted."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from app.evidence.jury import JURY
from app.evidence.jury.report import study
from app.evidence.jury.simulation import Simulation
from app.evidence.run import Run
from app.tables.source import TableSource
from benchmarks.measuring import Cost, Figure, command_cost, cpu_seconds, scaled

_GROUPS = ["region", "age"]
_SEATS = ["region=r1:4", "region=r2:4", "region=r0&age=a1:4"]
_POPQUORN = (
    *("--item", "instance_id", "--annotator", "user_id", "--label", "offensiveness"),
    *("--group", "race", "--group", "gender", "--group", "age"),
    *("--seats", "race=Asian&gender=Woman:3", "--seats", "race=White:9"),
)


def write_labels(path: Path, items: int, per_item: int = 5) -> Path:
    """Ratings from 1 to 5 of texts of 35 made-up words. One region has a view of its own."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnoprstuvw"))
    vocabulary = np.array(
        ["".join(random.choice(letters, random.integers(2, 11))) for _ in range(60_000)]
    )
    frequency = 1 / np.arange(3, len(vocabulary) + 3)
    words = random.choice(len(vocabulary), (items, 35), p=frequency / frequency.sum())
    common, regional = random.normal(0, 0.13, (2, len(vocabulary)))[:, words].sum(axis=2)
    people = max(items * per_item // 50, 200)
    item = np.repeat(np.arange(items), per_item)
    annotator = random.integers(people, size=len(item))
    rating = common[item] - common.mean() + random.normal(0, 0.5, people)[annotator]
    rating += (annotator % 5 == 1) * regional[item] + random.normal(0, 0.7, len(item))
    pl.DataFrame(
        {
            "item": item,
            "annotator": annotator,
            "label": np.clip(np.round(3 + rating), 1, 5).astype(int),
            "text": pl.Series([" ".join(row) for row in vocabulary[words]]).gather(item),
            "region": [f"r{each % 5}" for each in annotator],
            "age": [f"a{each % 7}" for each in annotator],
        }
    ).write_csv(path)
    return path


def report_cost(*arguments: object) -> Cost:
    cost = command_cost("jury", *arguments, "--json")
    if cost.exit_code:
        raise RuntimeError(f"esr jury exited with {cost.exit_code}.")
    return cost


def another_jury(path: Path) -> float:
    options = JURY.settle({"group": _GROUPS, "seats": _SEATS})
    report, fitted = study(Run({"labels": TableSource(path, path.name)}, options))
    assert fitted is not None
    seats = [1, 9, 2] + [0] * len(report.spare_sheets)

    def move_seats() -> None:
        simulation = Simulation(report, fitted.model, 0, seats)
        simulation.effect()
        simulation.verdict_on_item(1)

    return cpu_seconds(move_seats, repeats=7)


def run() -> Iterator[Figure]:
    if folder := os.environ.get("ESR_REFERENCE_DATA"):
        cost = report_cost(Path(folder, "popquorn", "labels.csv"), *_POPQUORN)
        yield Figure("Whole report on POPQUORN", cost.cpu_seconds, "s", scaled(15))
    options = [f"--group={name}" for name in _GROUPS] + [f"--seats={each}" for each in _SEATS]
    with TemporaryDirectory() as temporary:
        path = Path(temporary, "labels.csv")
        small = report_cost(write_labels(path, 10_000), *options)
        large = report_cost(write_labels(path, 100_000), *options)
        yield Figure("Whole report, 50,000 labels", small.cpu_seconds, "s")
        yield Figure("Whole report, 500,000 labels", large.cpu_seconds, "s", scaled(150))
        yield Figure("  its peak memory", large.peak_megabytes, "MB", 2000)
        yield Figure(
            "  its time over that of 50,000", large.cpu_seconds / small.cpu_seconds, "x", 12
        )
        seconds = another_jury(write_labels(path, 1_500, per_item=9))
        yield Figure("Another jury, 1,500 items", 1000 * seconds, "ms", scaled(100))
