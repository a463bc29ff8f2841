"""How a computed kind shows its error rates: on made-up data, where the truth is known."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl

from app.evidence.intervals import Interval
from app.evidence.kinds import Computed
from app.evidence.report import Report
from app.evidence.run import Run
from app.tables.source import TableSource

MOST_FALSE_ALARMS = 0.08
LEAST_COVERAGE = 0.9


@dataclass(frozen=True)
class Sample:
    """One made-up data set, as a team would hand it in."""

    # By input: a table, or the text of a file that is none.
    files: Mapping[str, pl.DataFrame | str]
    options: Mapping[str, Any] = field(default_factory=dict)
    # What each of the calibration's intervals should hold. Others are not checked on this sample.
    truths: Mapping[str, float | Sequence[float]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    name: str
    draw: Callable[[np.random.Generator], Sample]
    # The claims that are false here, and those that have been planted.
    false: tuple[str, ...] = ()
    true: tuple[str, ...] = ()
    runs: int = 400


@dataclass(frozen=True, kw_only=True)
class Calibration[R: Report]:
    # Whether a report makes each claim.
    claims: Mapping[str, Callable[[R], bool]]
    # Where a report has each interval, or a list of them. None where it gives none.
    intervals: Mapping[str, Callable[[R], Interval | Sequence[Interval] | None]]
    scenarios: tuple[Scenario, ...]

    def __post_init__(self) -> None:
        # Without a planted effect, a claim that is never made would pass.
        nulls = {claim for each in self.scenarios for claim in each.false}
        planted = {claim for each in self.scenarios for claim in each.true}
        if not self.claims or not set(self.claims) == nulls == planted:
            raise ValueError("Every claim needs a scenario where it is false, and one where true.")


def says(*words: str) -> Callable[[Report], bool]:
    """A claim that the headline or the reading makes, in any of these words."""
    return lambda report: any(
        each in sentence for each in words for sentence in (report.headline, *report.reading)
    )


def finds(code: str) -> Callable[[Report], bool]:
    return lambda report: any(finding.code == code for finding in report.findings)


class Measure(StrEnum):
    FALSE_ALARMS = "false alarms"
    POWER = "power"
    COVERAGE = "coverage"


@dataclass(frozen=True)
class Rate:
    measure: Measure
    # The claim or the interval.
    of: str
    value: float
    runs: int


def rates_in(kind: Computed, scenario: Scenario, runs: int) -> list[Rate]:
    """Compute the kind on that many samples. Each has its own seed, which never changes."""
    calibration = kind.calibrated_by()
    outcomes: dict[tuple[Measure, str], list[float]] = defaultdict(list)
    for seed in range(runs):
        sample = scenario.draw(np.random.default_rng([crc32(scenario.name.encode()), seed]))
        report = report_on(kind, sample, seed)
        for claim in (*scenario.false, *scenario.true):
            measure = Measure.POWER if claim in scenario.true else Measure.FALSE_ALARMS
            outcomes[measure, claim].append(calibration.claims[claim](report))
        for name, truth in sample.truths.items():
            if (given := calibration.intervals[name](report)) is not None:
                low, high = np.atleast_2d(given).T
                outcomes[Measure.COVERAGE, name].append(np.mean((low <= truth) & (truth <= high)))
    return [Rate(*key, float(np.mean(each)), len(each)) for key, each in outcomes.items()]


def report_on(kind: Computed, sample: Sample, seed: int = 0) -> Report:
    with TemporaryDirectory() as folder:
        sources = {}
        for name, content in sample.files.items():
            path = Path(folder, f"{name}.csv")
            text = content if isinstance(content, str) else content.write_csv()
            path.write_text(text, encoding="utf-8")
            sources[name] = TableSource(path, path.name)
        return kind.compute(Run(sources, kind.settle(sample.options), seed))
