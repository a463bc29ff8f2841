"""How the audits write their figures, in sentences and in tables."""

import math


def share(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.1%}"


def amount(value: float | None, *, signed: bool = False) -> str:
    """Three significant digits, since outputs and scores come on any scale."""
    if value is None:
        return "undefined"
    places = 2 - math.floor(math.log10(abs(value))) if value else 0
    written = f"{value:{'+' if signed and value else ''}z,.{min(max(places, 0), 6)}f}"
    return written.rstrip("0").removesuffix(".") if "." in written else written


def chance(is_beyond: bool) -> str:
    if is_beyond:
        return "That is more than chance would explain."
    return "With this much data, that could be chance."
