import pytest

from app.evidence.charts import Bar, bar_chart

KEY = {"accent": "One group"}


def chart_of(*values, order="falling", unit="number"):
    return bar_chart(
        "Found", [Bar(str(each), each, "") for each in values], "Size", KEY, order, unit, None
    )


@pytest.mark.parametrize(
    ("values", "unit", "labels"),
    [
        ((0.542, 0.089), "share", "0% 20% 40% 60%"),
        ((0.3,), "number", "0 0.1 0.2 0.3"),
        ((-32.3, 12), "number", "-40 -20 0 20"),
        ((1, 2), "count", "0 1 2"),
        ((0, None), "count", "0 1"),
        ((95_000,), "count", "0 20k 40k 60k 80k 100k"),
    ],
)
def test_an_axis_has_round_ticks_that_hold_every_figure(values, unit, labels):
    assert " ".join(label for _, label in chart_of(*values, unit=unit).axis.ticks) == labels


@pytest.mark.parametrize(
    ("order", "values"),
    [("falling", [3, 2, -1, None]), ("rising", [-1, 2, 3, None]), ("scale", [2, None, 3, -1])],
)
def test_bars_are_ordered_with_the_undefined_last(order, values):
    assert [bar.value for bar in chart_of(2, None, 3, -1, order=order).bars] == values


def test_the_key_explains_just_the_marks_that_are_drawn():
    bars = [Bar("Hill", 0.2, "20%", interval=(0.1, 0.3))]
    key = bar_chart("Found", bars, "Rate", KEY | {"warn": "Worse off"}, "scale", "share", None).key
    assert key == {"accent": "One group", "interval": "95% interval"}
    with pytest.raises(ValueError, match="does not explain reference, warn"):
        bar_chart(
            "Found", [Bar("Hill", 1, "", "warn", reference=2)], "Rate", KEY, "scale", "count", None
        )
