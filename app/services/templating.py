"""How values are written, on pages and in PDFs alike."""

from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from jinja2 import Environment

from app.evidence.audits.wording import amount
from app.evidence.charts import Axis, bar_chart
from app.evidence.registry import KINDS
from app.tables.spelling import counted as counted

UNDEFINED = "undefined"

# Stored values whose words differ from their names.
_WORDS = {
    "no_go": "No-go",
    "not_yet": "Not yet: revise first",
    "outside_competence": "Outside my competence",
    "group": "A group",
    "condition": "Made a condition",
    "first": "First review",
}


def figure(value: float | None, places: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:z,.{places}f}"


def percent(value: float | None, places: int = 0) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}%}"


def money(amount: Decimal | None, currency: str, cents: bool = False) -> str:
    """With `cents`, a whole amount has its two places too, and so lines up in a column."""
    if amount is None:
        return "Not stated"
    return f"{currency}\N{NO-BREAK SPACE}{amount:,.2f}".removesuffix("" if cents else ".00")


def has_cents(amounts: Iterable[Decimal | None]) -> bool:
    return any(each % 1 for each in amounts if each)


def day(value: date, zone: ZoneInfo | None = None) -> str:
    if isinstance(value, datetime):
        value = value.astimezone(zone)
    return f"{value.day} {value:%B %Y}"


def moment(value: datetime, zone: ZoneInfo) -> str:
    return f"{day(value, zone)}, {value.astimezone(zone):%H:%M} ({zone.key.replace('_', ' ')})"


def words(value: str) -> str:
    return _WORDS.get(value) or value.replace("_", " ").capitalize()


def configure(environment: Environment) -> None:
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(
        {each.__name__: each for each in (figure, percent, counted, money, day, moment, words)}
    )
    environment.filters["has_cents"] = has_cents
    environment.filters["significant"] = amount
    environment.globals.update(kinds=KINDS, bar_chart=bar_chart, chart_axis=Axis)
