import numpy as np
import pytest

from app.evidence.intervals import interval_of_mean


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda random: random.lognormal(size=10), np.exp(0.5)),
        (lambda random: random.exponential(size=10), 1),
        (lambda random: (random.random(10) < 0.2) * random.random(10), 0.1),
    ],
)
def test_the_interval_of_a_mean_covers_with_ten_skewed_values(draw, truth):
    random = np.random.default_rng(0)
    intervals = filter(None, (interval_of_mean(draw(random)) for _ in range(1000)))
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.9


def test_the_interval_of_a_mean_stays_within_what_is_possible():
    assert interval_of_mean(np.array([0, 0.1, 0.9]), least=0, most=1) == (0, 1)


@pytest.mark.parametrize("values", [[], [3], [0, 0, 0]])
def test_values_with_no_spread_have_no_interval(values):
    assert interval_of_mean(np.array(values)) is None
