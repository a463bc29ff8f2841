"""The findings that several kinds raise. Each comes as a list of one or none, to unpack."""

from app.evidence.report import NOTHING_TO_JUDGE, THIN_DATA, Finding
from app.tables.spelling import counted

MOST_LEFT_OUT = 0.05
# A sample of fewer than this understates how far a figure could move.
FEWEST_TO_JUDGE = 10
FEWEST_SHARED_ITEMS = 30
_LOW_COVERAGE = "low_coverage"
_SEE_NOTES = " The notes say why the others were left out."


def low_coverage(used: int, given: int, things: str = "rows") -> list[Finding]:
    """`given` counts what the team handed in, before anything was left out."""
    if given - used <= MOST_LEFT_OUT * given:
        return []
    text = f"The figures rest on {used:,} of the {given:,} {things} ({used / given:.1%})."
    return [Finding(code=_LOW_COVERAGE, text=text + _SEE_NOTES)]


def with_coverage(headline: str, findings: list[Finding]) -> str:
    """A letter prints the headline alone, so it must say when much was left out."""
    short = (each.text.removesuffix(_SEE_NOTES) for each in findings if each.code == _LOW_COVERAGE)
    return " ".join([headline, *short])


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


def few_shared_items(shared: int, items: int) -> list[Finding]:
    """`shared` counts the items that have more than one annotator."""
    seen = f"More than one person labelled {shared:,} of the {counted(items, 'item')}"
    if shared < FEWEST_SHARED_ITEMS:
        text = f"{seen}. Showing how people disagree takes at least {FEWEST_SHARED_ITEMS}."
    elif 2 * shared < items:
        text = f"{seen}, so most of them cannot show how people disagree."
    else:
        return []
    return [Finding(code=THIN_DATA, text=text)]


def nothing_to_judge(reason: str) -> Finding:
    """For a result that is undefined, as when a model does nothing."""
    return Finding(code=NOTHING_TO_JUDGE, text=f"There is nothing to judge by: {reason}.")
