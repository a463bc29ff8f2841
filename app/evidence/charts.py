"""The arithmetic of a chart. `templates/core/macros/charts.html` draws it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, Literal

type Unit = Literal["number", "count", "share"]
# "scale" is for rows that have an order of their own, such as stages or the bands of a histogram.
type Order = Literal["falling", "rising", "scale"]

# As many labels as fit side by side on a phone.
_MOST_STEPS = 5
_LARGE = ((1e6, "M"), (1e3, "k"))
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    text: str
    tone: str = "accent"
    interval: tuple[float, float] | None = None
    # A second figure to compare it with, drawn as a ring.
    reference: float | None = None


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    unit: Unit = "number"
    # The percentage of the width left free at each end, for marks that lie on it.
    margin: float = 0.3

    def __post_init__(self) -> None:
        if not self.name:
            raise ValueError("An axis needs a name.")

    def at(self, value: float) -> float:
        """As a percentage of the chart's width."""
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return round(self.margin + share * (100 - 2 * self.margin), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The place and the label of each."""
        step = _round_step(self.high - self.low, self.unit)
        first, last = ceil(self.low / step - _ROUNDING), floor(self.high / step + _ROUNDING)
        factor, sign = next(((1 / size, sign) for size, sign in _LARGE if step >= size), (1, ""))
        if self.unit == "share":
            factor, sign = 100, "%"
        return [
            (self.at(n * step), f"{n * step * factor:,.8g}{sign}" if n or sign == "%" else "0")
            for n in range(first, last + 1)
        ]


@dataclass(frozen=True)
class BarChart:
    bars: list[Bar]
    axis: Axis
    # The words for each mark that is drawn.
    key: dict[str, str]


def bar_chart(
    title: str,
    rows: Iterable[Bar | Mapping[str, Any]],
    axis_name: str,
    key: Mapping[str, str],
    order: Order,
    unit: Unit,
    most: float | None,
) -> BarChart:
    """The axis holds 0 and every figure, and reaches `most` if that is given."""
    if not title:
        raise ValueError("A chart needs a title that states its finding.")
    bars = [row if isinstance(row, Bar) else Bar(**row) for row in rows]
    if sign := {"falling": -1, "rising": 1, "scale": 0}[order]:
        bars.sort(key=lambda bar: (bar.value is None, sign * (bar.value or 0)))

    marks = {bar.tone for bar in bars if bar.value is not None}
    marks |= {"reference" for bar in bars if bar.reference is not None}
    marks |= {"interval" for bar in bars if bar.interval}
    words = {**key, "interval": key.get("interval", "95% interval")}
    if unexplained := marks - words.keys():
        raise ValueError(f"The key does not explain {', '.join(sorted(unexplained))}.")

    figures = [
        figure or 0 for bar in bars for figure in (bar.value, bar.reference, *(bar.interval or ()))
    ]
    low, high = min([0, *figures]), max([most or 0, *figures])
    if low == high:
        high = 1
    step = _round_step(high - low, unit)
    ends = floor(low / step + _ROUNDING) * step, ceil(high / step - _ROUNDING) * step
    return BarChart(
        bars, Axis(axis_name, *ends, unit), {mark: words[mark] for mark in words if mark in marks}
    )


def _round_step(span: float, unit: Unit) -> float:
    least = max(span / _MOST_STEPS, 1 if unit == "count" else 0)
    power = 10.0 ** floor(log10(least))
    return next(n * power for n in (1, 2, 5, 10) if n * power >= least * (1 - _ROUNDING))
