"""The group audit's answer in plain words."""

from dataclasses import dataclass, replace

from app.evidence.audits.groups.contrasts import Contrast
from app.evidence.audits.groups.gaps import Gaps
from app.evidence.audits.groups.rates import (
    ERROR_RATES,
    FAVOURED,
    FOUR_FIFTHS,
    SMALLEST_COMPARED,
    Group,
)
from app.evidence.audits.wording import chance, share
from app.evidence.outcomes import OutcomeWords
from app.tables.spelling import counted, listed

# What the model says, and what is true, in each kind of error.
_ERRORS = {
    "false_positive_rate": ("positive", "negative"),
    "false_negative_rate": ("negative", "positive"),
}


@dataclass(frozen=True)
class Reading:
    headline: str
    sentences: list[str]
    # The attribute and the rate to chart.
    leading: tuple[str, str]


def read_out(
    groups: dict[str, Group],
    gaps: dict[str, Gaps],
    favourable: str | None,
    may_pass: bool,
    words: OutcomeWords,
) -> Reading:
    def weight(each: Contrast) -> tuple[int, bool, float]:
        """Errors that fall on a named group lead, and of those the kind that costs it something."""
        if each.rate in FAVOURED:
            return 1, False, each.margin
        return 2 if each.higher else 0, _ERRORS[each.rate][1] == favourable, each.margin

    clear = [contrast for each in gaps.values() for contrast in each.beyond_chance]
    clear.sort(key=weight, reverse=True)
    errors = [each for each in clear if each.rate in ERROR_RATES]
    on_errors = (
        _with_clear_errors(errors, groups, words)
        if errors
        else _with_no_clear_error(groups, gaps, words)
    )
    on_rule = [
        sentence
        for outcome in ([favourable] if favourable else FAVOURED)
        if (sentence := _on_rule(outcome, groups, gaps, clear, may_pass, words))
    ]
    reading = replace(on_errors, sentences=on_errors.sentences + on_rule)
    if clear and clear[0].rate in FAVOURED:
        headline = (
            f"The model {_contrasted(clear[0], groups, words)}, which fails the four-fifths rule"
            f"{'' if favourable else ' if that answer is the favourable one'}."
        )
        reading = Reading(headline, on_rule + on_errors.sentences, _charted(clear[0], groups))
    reading.sentences.extend(_on_small_groups(clear, groups, " ".join(reading.sentences), words))
    return reading


def _with_clear_errors(
    errors: list[Contrast], groups: dict[str, Group], words: OutcomeWords
) -> Reading:
    headline = f"The model {_contrasted(errors[0], groups, words)}."
    opposite = [each for each in errors if each.rate != errors[0].rate]
    sentences = [f"It errs unevenly. {headline} {chance(True)}"]
    sentences += [f"It also {_contrasted(each, groups, words)}." for each in opposite[:1]]
    return Reading(headline, sentences, _charted(errors[0], groups))


def _with_no_clear_error(
    groups: dict[str, Group], gaps: dict[str, Gaps], words: OutcomeWords
) -> Reading:
    errors = [each.equalised_odds for each in gaps.values() if each.equalised_odds]
    if not errors:
        headline = f"No two groups of at least {SMALLEST_COMPARED} rows have errors to compare."
        return Reading(headline, [headline], (next(iter(gaps)), "accuracy"))
    gap = max(errors, key=lambda each: each.value)
    high, low = (getattr(groups[name], gap.rate) for name in (gap.highest, gap.lowest))
    opening = "No clear difference in errors was found."
    answers = _answers(words, gap.rate, high, f"“{gap.highest}”", low, f"“{gap.lowest}”")
    seen = (
        f"The model {answers}. {chance(False)}"
        if gap.value
        else "In these rows, the groups that can be compared have equal error rates."
    )
    widest = max(each.interval[1] for each in errors)
    limit = f"A true gap of up to {widest * 100:.1f} percentage points cannot be ruled out."
    leading = groups[gap.highest].attribute, gap.rate
    return Reading(f"{opening} {limit}", [f"{opening} {seen} {limit}"], leading)


def _on_small_groups(
    clear: list[Contrast], groups: dict[str, Group], told: str, words: OutcomeWords
) -> list[str]:
    """The figures of the clearest are given, unless they have been `told` already."""
    small = [each for each in clear if each.small_group]
    if not small:
        return []
    names = list(dict.fromkeys(each.small_group or "" for each in small))
    clearest = _contrasted(small[0], groups, words)
    return [
        f"{listed(names, 5)} {'stands' if len(names) == 1 else 'each stand'} out from the other "
        f"groups by more than chance would explain, even with under {SMALLEST_COMPARED} rows."
        + ("" if clearest in told else f" The model {clearest}.")
    ]


def _on_rule(
    outcome: str,
    groups: dict[str, Group],
    gaps: dict[str, Gaps],
    clear: list[Contrast],
    may_pass: bool,
    words: OutcomeWords,
) -> str | None:
    opening = f"Taking {words.of(outcome)} as the favourable answer,"
    if failure := next((each for each in clear if each.rate == outcome), None):
        contrast = _contrasted(failure, groups, words)
        return (
            f"{opening} the model fails the four-fifths rule: it {contrast}. "
            "The rule asks that each group get it at least 80% as often as any other."
        )
    ratios = [each.four_fifths[outcome] for each in gaps.values() if outcome in each.four_fifths]
    if not ratios:
        return None
    worst = min(ratios, key=lambda each: (bool(each.passes), each.value))
    seen = (
        f"“{worst.lowest}” gets it {share(worst.value)} as often as “{worst.highest}”"
        if worst.value < 1
        else "the groups that can be compared get it equally often"
    )
    if worst.passes:
        return (
            f"{opening} the model passes the four-fifths rule among groups of {SMALLEST_COMPARED} "
            f"rows or more. The rule asks for 80%, and at the widest {seen}."
        )
    low, high = worst.interval
    if not may_pass:
        reason = "But the model's answers are not shown to beat guessing, which treats all alike."
    elif low < FOUR_FIFTHS <= high:
        reason = f"The true figure could be from {share(low)} to {share(high)}."
    else:
        reason = "Some groups have too few rows to tell."
    return (
        f"{opening} these data do not show whether the four-fifths rule is met. The rule asks "
        f"for 80%, and {seen}. {reason}"
    )


def _contrasted(contrast: Contrast, groups: dict[str, Group], words: OutcomeWords) -> str:
    def named(name: str | None) -> str:
        if name is None:
            return "the other groups"
        return f"“{name}”" + f" ({counted(groups[name].n, 'row')})" * groups[name].is_small

    sides = [
        (contrast.higher_share, named(contrast.higher)),
        (contrast.lower_share, named(contrast.lower)),
    ]
    # The side that is worse off comes first, unless the other is the small group.
    if contrast.higher is None or (contrast.rate in FAVOURED and contrast.lower):
        sides.reverse()
    return _answers(words, contrast.rate, *sides[0], *sides[1])


def _answers(
    words: OutcomeWords, rate: str, one: float, name: str, other: float, other_name: str
) -> str:
    against = f"cases in {name}, against {share(other)} in {other_name}"
    if rate in FAVOURED:
        return f"says {words.of(rate)} for {share(one)} of the {against}"
    said, true = map(words.of, _ERRORS[rate])
    return f"wrongly says {said} for {share(one)} of the {true} {against}"


def _charted(contrast: Contrast, groups: dict[str, Group]) -> tuple[str, str]:
    group = groups[contrast.higher or contrast.lower or ""]
    return group.attribute, "selection_rate" if contrast.rate in FAVOURED else contrast.rate
