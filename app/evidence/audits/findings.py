"""The findings that any audit may raise. Each function returns one finding or none, to unpack."""

from app.evidence.audits.wording import share
from app.evidence.intervals import FEWEST_TO_JUDGE
from app.evidence.report import THIN_DATA, Finding
from app.tables.spelling import counted

MOST_LEFT_OUT = 0.05


def low_coverage(used: int, given: int, things: str = "rows") -> list[Finding]:
    """`given` counts what the team handed in, before anything was left out."""
    if given - used <= MOST_LEFT_OUT * given:
        return []
    text = (
        f"The figures rest on {used:,} of the {given:,} {things} ({share(used / given)}). "
        "The notes say why the others were left out."
    )
    return [Finding(code="low_coverage", text=text)]


def thin_data(
    count: int, noun: str, fewest: int = FEWEST_TO_JUDGE, *, plural: str | None = None
) -> list[Finding]:
    """Count the units that were sampled. The result then does not count as supplied."""
    if count >= fewest:
        return []
    text = (
        f"There is too little to judge by: {counted(count, noun, plural)}, where this audit needs "
        f"at least {fewest:,}."
    )
    return [Finding(code=THIN_DATA, text=text)]
