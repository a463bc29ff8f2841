import numpy as np
import pytest

from app.evidence.jury.drawing import draw_implicit, draw_juries
from app.evidence.jury.sheets import Sheet


def members(*ranges):
    return np.array([np.isin(np.arange(20), each) for each in ranges])


def test_the_narrowest_sheet_is_filled_first_and_nobody_sits_twice():
    juries = draw_juries([Sheet(seats=4), Sheet(seats=5)], members(range(10), range(5)), seed=0)
    assert juries.shape == (1001, 9)
    assert (np.sort(juries[:, 4:]) == np.arange(5)).all()
    assert all(len(set(jury)) == 9 for jury in juries)
    assert np.bincount(juries[:, :4].ravel())[5:] / 1001 == pytest.approx([0.8] * 5, abs=0.05)


def test_a_jury_that_runs_out_of_people_is_drawn_again():
    juries = draw_juries([Sheet(seats=2), Sheet(seats=6)], members(range(6), range(3, 10)), seed=0)
    assert juries.shape == (1001, 8)
    assert all(len(set(jury)) == 8 for jury in juries)
    assert juries[:, :2].max() < 6
    assert juries[:, 2:].min() >= 3


def test_the_implicit_jury_follows_the_labels_even_with_fewer_annotators_than_seats():
    shares = np.array([0.6, 0.1, 0.1, 0.1, 0.1])
    juries = draw_implicit(shares, 12, seed=0)
    assert np.bincount(juries.ravel()) / juries.size == pytest.approx(shares, abs=0.02)
