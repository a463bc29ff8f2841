"""Each kind's false alarms, power and coverage. `calibration:jury` measures one kind alone."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from app.evidence.calibration import LEAST_COVERAGE, MOST_FALSE_ALARMS, Measure, Rate, rates_in
from app.evidence.registry import COMPUTED
from benchmarks.measuring import Figure

_TARGETS = {Measure.FALSE_ALARMS: 100 * MOST_FALSE_ALARMS, Measure.COVERAGE: 100 * LEAST_COVERAGE}


def _measure(key: str, position: int) -> list[Rate]:
    scenario = COMPUTED[key].calibrated_by().scenarios[position]
    return rates_in(COMPUTED[key], scenario, scenario.runs)


def run(*keys: str) -> Iterator[Figure]:
    # The samples are small, so processes use the cores better than threads do.
    os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1")
    with ProcessPoolExecutor() as pool:
        measuring = [
            (key, scenario, pool.submit(_measure, key, position))
            for key in keys or COMPUTED
            for position, scenario in enumerate(COMPUTED[key].calibrated_by().scenarios)
        ]
        for key, scenario, rates in measuring:
            print(f"{COMPUTED[key].title}: {scenario.name}")
            for rate in rates.result():
                yield Figure(
                    f"  {rate.of}: {rate.measure} in {rate.runs}",
                    100 * rate.value,
                    "%",
                    _TARGETS.get(rate.measure),
                    at_least=rate.measure == Measure.COVERAGE,
                )
