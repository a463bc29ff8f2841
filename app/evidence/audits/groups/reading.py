"""The group audit's answer in plain words."""

from app.evidence.audits.groups.gaps import Gap, Gaps
from app.evidence.audits.groups.rates import SMALLEST_COMPARED, Group
from app.evidence.audits.wording import chance, share
from app.evidence.intervals import SIGNIFICANCE

# What the model says, and what is true, in each kind of error.
_ERRORS = {
    "false_positive_rate": ("positive", "negative"),
    "false_negative_rate": ("negative", "positive"),
}


def read_out(
    groups: dict[str, Group], gaps: dict[str, Gaps], positive: str, favourable: str | None
) -> tuple[tuple[str, str], str, list[str]]:
    """The attribute and rate that lead, the headline and the reading."""
    errors: list[tuple[str, Gap]] = [
        (attribute, gap)
        for attribute, each in gaps.items()
        for gap in (each.false_positive_rate, each.false_negative_rate)
        if gap
    ]
    favour = _on_favour(gaps)
    if not errors:
        headline = f"No two groups of at least {SMALLEST_COMPARED} rows have errors to compare."
        return (next(iter(gaps)), "accuracy"), headline, [f"It cannot be said. {headline}", *favour]

    def is_clear(gap: Gap) -> bool:
        # The more gaps are looked at, the more easily one is wide by chance.
        return gap.p_value * len(errors) <= SIGNIFICANCE

    def weight(gap: Gap) -> tuple[bool, bool, float]:
        """Of the clear gaps, one in the error that costs a person something comes first."""
        return is_clear(gap), is_clear(gap) and _ERRORS[gap.rate][1] == favourable, gap.value

    errors.sort(key=lambda each: weight(each[1]), reverse=True)
    attribute, gap = errors[0]
    meaning = f"Positive here means that {positive}."
    if not gap.value:
        headline = "The model's error rates are the same in every group that can be compared."
        first = headline
    elif is_clear(gap):
        headline = f"The model {_errs(gap, groups)}"
        first = f"It errs unevenly. {headline} {chance(True)} {meaning}"
    else:
        headline = f"The model {_errs(gap, groups)} {chance(False)}"
        first = f"No clear difference in errors was found. {headline} {meaning}"
    opposite = [other for _, other in errors if other.rate != gap.rate and is_clear(other)]
    also = [f"It also {_errs(other, groups)}" for other in opposite[:1]]
    return (attribute, gap.rate), headline, [first, *also, *favour]


def _errs(gap: Gap, groups: dict[str, Group]) -> str:
    said, true = _ERRORS[gap.rate]
    high, low = (share(getattr(groups[name], gap.rate)) for name in (gap.highest, gap.lowest))
    return (
        f"wrongly says {said} for {high} of the {true} cases in “{gap.highest}”, against {low} "
        f"in “{gap.lowest}”."
    )


def _on_favour(gaps: dict[str, Gaps]) -> list[str]:
    """The lowest ratio for the favourable outcome, or for each if the team named neither."""
    ratios = [ratio for each in gaps.values() for ratio in each.four_fifths.values()]
    lowest = {ratio.rate: ratio for ratio in sorted(ratios, key=lambda ratio: -ratio.value)}
    sentences = []
    for outcome, ratio in sorted(lowest.items(), reverse=True):
        opening = f"Taking a {outcome} answer as the favourable one,"
        if ratio.passes:
            sentences.append(
                f"{opening} every group gets it at least {share(ratio.value)} as often as any "
                "other, which passes the four-fifths rule."
            )
        else:
            sentences.append(
                f"{opening} “{ratio.lowest}” gets it only {share(ratio.value)} as often as "
                f"“{ratio.highest}”, which fails the four-fifths rule. That rule takes "
                "anything under 80% as a sign of unfair impact."
            )
    return [" ".join(sentences)] if sentences else []
