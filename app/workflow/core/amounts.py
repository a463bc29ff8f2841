"""Amounts of money: reading one as people write it, and taking a share of one."""

import re
import unicodedata
from decimal import ROUND_DOWN, Decimal

from app.errors import InputError
from app.text import clean_line

_MAX_AMOUNT = Decimal(10) ** 13
# Thousands may be set apart. One or two final digits after a point or a comma are hundredths.
_AMOUNT = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?:[, '’]\d{2,3})*[, '’]\d{3}|\d{1,3}(?:\.\d{3})+(?=,))"
    r"(?:[.,](?P<fraction>\d{1,2}))?",
    re.ASCII,
)
_CURRENCY = re.compile(r"(?<![A-Z])(?:[A-Z]{3}(?![A-Z])|[A-Z]{1,2}\$)|[$€£¥₹]", re.IGNORECASE)
# The currencies that are written with each sign.
_SIGNS = {
    "€": {"EUR"},
    "£": {"GBP", "EGP"},
    "₹": {"INR"},
    "¥": {"JPY", "CNY"},
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "BRL"},
}


def read_amount(text: str) -> Decimal | None:
    """A currency's code or sign may stand beside it. `require_currency` checks which."""
    if not (typed := _plain(text)):
        return None
    if (match := _AMOUNT.fullmatch(_CURRENCY.sub("|", typed).strip("| "))) is None:
        raise InputError(f"“{typed}” is not an amount. Write it like 48,500 or 48500.50.")
    amount = Decimal(f"{re.sub(r'[^0-9]', '', match['whole'])}.{match['fraction'] or 0}")
    if amount >= _MAX_AMOUNT:
        raise InputError("That amount is too large.")
    return amount.quantize(Decimal("0.01"))


def require_currency(text: str, currency: str) -> None:
    """Refuse an amount that names another currency than the round's."""
    if not all(_stands_for(mark.upper(), currency) for mark in _CURRENCY.findall(_plain(text))):
        raise InputError(f"“{text.strip()}” is not in this round's {currency}.")


def _plain(text: str) -> str:
    """Chinese and Japanese keyboards type wide forms of digits, letters and signs."""
    return clean_line(unicodedata.normalize("NFKC", text))


def _stands_for(mark: str, currency: str) -> bool:
    """Letters before a dollar sign, as in US$ or C$, begin the currency's code."""
    letters, sign = mark[:-1], mark[-1]
    return mark == currency or (currency in _SIGNS.get(sign, ()) and currency.startswith(letters))


def share_of(amount: Decimal, percent: int) -> Decimal:
    return (amount * percent / 100).quantize(Decimal("0.01"), ROUND_DOWN)
