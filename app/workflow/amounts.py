"""An amount of money, as people write it."""

import re
from decimal import Decimal

from app.errors import InputError

_MAX_AMOUNT = Decimal(10) ** 13
# Thousands may be set apart. One or two final digits after a point or a comma are hundredths.
_AMOUNT = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?:[, '’]\d{2,3})*[, '’]\d{3}|\d{1,3}(?:\.\d{3})+(?=,))"
    r"(?:[.,](?P<fraction>\d{1,2}))?",
    re.ASCII,
)


def read_amount(text: str) -> Decimal | None:
    typed = " ".join(text.split()).strip("$€£¥₹ ")
    if not typed:
        return None
    if (match := _AMOUNT.fullmatch(typed)) is None:
        raise InputError(f"“{typed}” is not an amount. Write it like 48,500 or 48500.50.")
    amount = Decimal(f"{re.sub(r'[^0-9]', '', match['whole'])}.{match['fraction'] or 0}")
    if amount >= _MAX_AMOUNT:
        raise InputError("That amount is too large.")
    return amount.quantize(Decimal("0.01"))
