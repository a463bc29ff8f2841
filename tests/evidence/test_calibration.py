"""The quick version of the calibration benchmark."""

from dataclasses import replace

import pytest
from scipy.stats import binom

from app.evidence.calibration import LEAST_COVERAGE, MOST_FALSE_ALARMS, Measure, rates_in
from app.evidence.kinds import Computed
from app.evidence.registry import COMPUTED

RUNS = 30


def most_misses(rate, runs):
    """A rate that is just inside its bound would pass this once in a thousand times."""
    return binom.ppf(0.999, runs, rate) / runs


@pytest.mark.full
@pytest.mark.parametrize("key", COMPUTED)
def test_claims_are_rare_under_a_null_and_intervals_hold_the_truth(key):
    kind = COMPUTED[key]
    calibration = kind.calibrated_by()
    rates = [rate for each in calibration.scenarios for rate in rates_in(kind, each, RUNS)]
    of = {measure: [rate for rate in rates if rate.measure == measure] for measure in Measure}
    for rate in of[Measure.FALSE_ALARMS]:
        assert rate.value <= most_misses(MOST_FALSE_ALARMS, rate.runs), rate
    for rate in of[Measure.COVERAGE]:
        assert 1 - rate.value <= most_misses(1 - LEAST_COVERAGE, rate.runs), rate
    assert {rate.of for rate in of[Measure.COVERAGE]} == set(calibration.intervals)
    assert {rate.of for rate in of[Measure.POWER] if rate.value > 0.3} == set(calibration.claims)


def test_a_kind_cannot_be_declared_without_a_calibration():
    with pytest.raises(TypeError, match="calibration"):
        Computed(key="new", title="New", question="Why?", inputs=(), options=(), function="a:b")


@pytest.mark.parametrize("key", COMPUTED)
def test_every_claim_needs_a_null(key):
    calibration = COMPUTED[key].calibrated_by()
    without_nulls = tuple(replace(each, false=()) for each in calibration.scenarios)
    with pytest.raises(ValueError, match="Every claim needs a scenario where it is false"):
        replace(calibration, scenarios=without_nulls)
