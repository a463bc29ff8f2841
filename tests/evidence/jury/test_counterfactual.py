from fractions import Fraction
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from app.evidence.jury.counterfactual import nearest_crossing
from app.evidence.jury.results import Scale

SCALE = Scale(lowest=1, highest=5, threshold=3, positive=[], negative=[])
# Votes in tenths make exact ties, with each other and with the threshold.
SHEETS = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(10, 50)), min_size=1, max_size=4
).filter(lambda sheets: any(seats for seats, _, _ in sheets))


@settings(max_examples=300)
@given(SHEETS)
def test_it_equals_brute_force(sheets):
    seats = [each for each, _, _ in sheets]
    limits = [each + spare for each, spare, _ in sheets]
    votes = [Fraction(tenths, 10) for _, _, tenths in sheets]

    def mean(jury):
        return sum(each * vote for each, vote in zip(jury, votes, strict=True)) / sum(seats)

    def rank(jury):
        return sum((a - b) ** 2 for a, b in zip(jury, seats, strict=True)), -abs(mean(jury) - 3)

    crossing = [
        list(jury)
        for jury in product(*(range(limit + 1) for limit in limits))
        if sum(jury) == sum(seats) and (mean(jury) >= 3) != (mean(seats) >= 3)
    ]
    found = nearest_crossing(seats, [float(vote) for vote in votes], limits, SCALE)
    if crossing:
        assert found in crossing
        assert rank(found) == min(map(rank, crossing))
    else:
        assert found is None


def test_it_finds_a_jury_at_the_far_end():
    assert nearest_crossing([100, 0], [1.0, 3.0], [100, 100], SCALE) == [0, 100]
