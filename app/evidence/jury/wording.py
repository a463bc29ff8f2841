"""Jury learning's findings, in plain sentences."""

from math import floor, log10

from app.evidence.jury.results import (
    Effect,
    JuryReport,
    ModelScore,
    Outcome,
    Scale,
    SeatedSheet,
    Verdict,
)
from app.evidence.jury.roster import THIN_SHEET, Roster
from app.evidence.jury.sheets import Sheet
from app.evidence.outcomes import outcome_words
from app.tables.spelling import counted

NO_DIFFERENCE = (
    "These data show no difference between jurors: knowing who is asked did not clearly improve "
    "predictions on held-out items. So no effect of the jury is given."
)
NOISE = (
    "The juror model does not predict held-out labels clearly better than their plain mean does. "
    "The labels may be noise, or too few to learn from. So no verdicts are shown."
)
UNLIKE = (
    "There is no verdict. Too little of this text's wording occurs in the team's table, so the "
    "model has nothing to judge it by."
)
UNTESTED = (
    "An earlier version of the method computed this jury. It did not test the effect against "
    "chance, and its verdicts leave out the model's error. Computing it again adds both."
)


def vote(value: float, scale: Scale) -> str:
    """In three digits or so, and on its own side of the threshold."""
    places = max(2 - floor(log10(scale.span)), 0)
    return f"{scale.rounded(value, 10**-places):z,.{places}f}"


def share(value: float, places: int = 1) -> str:
    """Never 0% for some, or 100% for nearly all."""
    least = 10.0 ** -(places + 2)
    if 0 < value < least:
        return f"under {least:.{places}%}"
    if 1 - least < value < 1:
        return f"over {1 - least:.{places}%}"
    return f"{value:.{places if value else 0}%}"


def side(scale: Scale, is_above: bool) -> str:
    """A verdict in words."""
    if scale.outcome or scale.positive:
        words = outcome_words(scale.outcome, scale.positive, scale.negative)
        return words.yes if is_above else words.no
    return f"“{scale.threshold:g} or more”" if is_above else f"“below {scale.threshold:g}”"


def vote_in_words(scale: Scale) -> str:
    """For the method, which says what the outcome's name stands for."""
    meaning = f"the label that a juror would give, from {scale.lowest:g} to {scale.highest:g}"
    if scale.positive:
        labels = outcome_words(None, scale.positive, scale.negative).yes
        meaning = f"the chance, from 0 to 1, that a juror would say {labels}"
    named = f"the verdict is {side(scale, True)}" if scale.outcome or scale.positive else ""
    return f"A vote is {meaning}. The threshold is {scale.threshold:g}" + (
        f": from there up, {named}." if named else "."
    )


def headline(report: JuryReport, no_verdicts: str | None) -> str:
    main = sum(sheet.seats for sheet in report.sheets if not sheet.condition)
    jury = f"A chosen jury of {counted(main, 'seat')}" if main else "The implicit jury"
    if any(sheet.condition for sheet in report.sheets):
        jury += ", with other seats for some items"
    jury += f", from {counted(report.annotators, 'annotator')}"
    if no_verdicts:
        return f"{jury}; these labels support no verdicts."
    if (effect := report.effect) is None:
        return f"{jury}; these data show no difference between jurors."
    if not report.sheets:
        return f"{jury}, kept as it is."
    if not effect.changed:
        return f"{jury}, changes none of the model's {effect.items:,} verdicts."
    changed = f"{share(effect.changed / effect.items)} of {effect.items:,} verdicts"
    if effect.chance and effect.chance.is_exceeded:
        return f"{jury}, changes {changed}, which is more than chance would."
    return f"{jury}, shows no clear effect: {changed} differ, which chance would explain."


def reading(report: JuryReport, no_verdicts: str | None) -> list[str]:
    """What changes comes first."""
    sentences = [_composition(report)]
    if no_verdicts:
        return [no_verdicts, *sentences]
    if report.effect is None:
        sentences.insert(0, NO_DIFFERENCE)
    elif report.sheets:
        sentences = [*effect_paragraphs(report.effect, report.scale), *sentences]
    model = report.model
    assert model is not None
    return [
        *sentences,
        f"Votes are predictions. On items that it had not seen, the juror model missed a person's "
        f"label by {model.mae:.2f} on average, on a scale from {report.scale.lowest:g} to "
        f"{report.scale.highest:g}. Blind to who was asked, it missed by {model.blind_mae:.2f}."
        + (f" {groups_in_words(model)}" if model.worst_group else ""),
    ]


def groups_in_words(model: ModelScore) -> str:
    if model.worst_group:
        return f"Its misses for {model.worst_group} are larger than chance would explain."
    if model.groups_p_value is None:
        return "Differences between groups were not tested against chance."
    return "No group's misses are larger than chance would explain."


def _gainer(sheets: list[SeatedSheet]) -> SeatedSheet:
    """The group whose say grows most."""
    total = sum(sheet.seats for sheet in sheets)
    described = [sheet for sheet in sheets if sheet.attributes] or sheets
    return max(described, key=lambda sheet: sheet.seats / total - sheet.implicit_share)


def _composition(report: JuryReport) -> str:
    annotators = counted(report.annotators, "annotator")
    main = [sheet for sheet in report.sheets if not sheet.condition]
    if main:
        total = sum(sheet.seats for sheet in main)
        gainer = _gainer(main)
        return (
            f"The chosen jury gives {gainer.seats} of its {counted(total, 'seat')} "
            f"({gainer.seats / total:.0%}) to {gainer.name}. In the labels as they stand, from "
            f"{annotators}, that group has {share(gainer.implicit_share, 0)} of the say."
        )
    items = "Most items keep" if report.sheets else "No seats were chosen, so the model follows"
    kept = f"{items} the implicit jury: whoever gave the labels, here {annotators}."
    shares = [
        (say, f"{name} ({attribute})")
        for attribute, groups in report.implicit_jury.items()
        for name, say in groups.items()
        if len(groups) > 1
    ]
    if not shares:
        return kept
    say, name = max(shares)
    return f"{kept} The group with the most say is {name}, at {share(say, 0)}."


def effect_in_words(effect: Effect, scale: Scale) -> str:
    return " ".join(effect_paragraphs(effect, scale))


def effect_paragraphs(effect: Effect, scale: Scale) -> list[str]:
    """What changes, and then how sure that is."""
    items, chance = counted(effect.items, "item"), effect.chance
    if not effect.changed:
        return [f"The model gives this jury the same verdict as the implicit jury on all {items}."]
    changed = f"{effect.changed:,} of {items} ({share(effect.changed / effect.items)})"
    differs = f"This jury's verdict differs from the implicit jury's on {changed}."
    if chance is None:
        return [f"{differs} That was not tested against chance."]
    fewest, most = chance.changed
    by_chance = f"{fewest:,} to {most:,} verdicts" if fewest < most else counted(most, "verdict")
    low, high = map(share, chance.interval)
    if not chance.is_exceeded:
        return [
            f"{differs} Chance would explain that: random groups of the same sizes change "
            f"{by_chance}.",
            f"The effect could be anything from none to {high}.",
        ]
    moves = ((True, effect.raised), (False, effect.changed - effect.raised))
    becomes = ", and ".join(
        f"{side(scale, up)} on {counted(count, 'item')}" for up, count in moves if count
    )
    close = "Each of the changes is a close call."
    if effect.close != effect.changed:
        close = f"The changes include {counted(effect.close or 0, 'close call')}."
    return [
        f"This jury changes the verdict on {changed}. The verdict becomes {becomes}.",
        f"That is more than chance: random groups of the same sizes change {by_chance}. The share "
        f"has a 95% interval from {low} to {high}." + (f" {close}" if effect.close else ""),
    ]


def effect_title(effect: Effect) -> str:
    if not effect.changed:
        return "This jury changes no verdict"
    changed = f"{share(effect.changed / effect.items)} of verdicts"
    if effect.chance is None:
        return f"{changed} differ, which was not tested against chance".capitalize()
    if effect.chance.is_exceeded:
        return f"This jury changes {changed}, more than chance would"
    return f"{changed} differ, which chance would explain".capitalize()


def gain_title(sheets: list[SeatedSheet]) -> str:
    gainer, total = _gainer(sheets), sum(sheet.seats for sheet in sheets)
    return (
        f"This jury gives {gainer.name} {gainer.seats / total:.0%} of the say, where the labels "
        f"give {share(gainer.implicit_share, 0)}"
    )


def verdict_title(outcome: Outcome, scale: Scale) -> str:
    verb = "says" if outcome.is_close is False else "leans to"
    close = ", but it is a close call" if outcome.is_close else ""
    return f"This jury {verb} {side(scale, outcome.is_above)}{close}"


def seats_title(verdict: Verdict, scale: Scale) -> str:
    votes = [each for sheet in verdict.sheets for each in sheet.seats]
    above = sum(scale.reaches(each) for each in votes)
    return f"The model expects {side(scale, True)} from {above} of {counted(len(votes), 'seat')}"


def vote_axis(scale: Scale) -> str:
    return f"Chance of saying {side(scale, True)}" if scale.positive else "Predicted label"


def threshold_in_words(scale: Scale) -> str:
    return f"Threshold for {side(scale, True)}: {scale.threshold:g}"


def flips_caption(listed: int, effect: Effect) -> str:
    if listed == effect.changed:
        return "Every item whose verdict differs, with each jury's vote"
    return f"The {listed} that move furthest, of the {effect.changed:,} items whose verdict differs"


def verdict_in_words(verdict: Verdict, scale: Scale) -> list[str]:
    chosen, implicit, other = verdict.chosen, verdict.implicit, verdict.counterfactual
    if chosen is None:
        return [UNLIKE]
    sentences = [_outcome_in_words(chosen, scale)]
    if implicit:
        verb = "says" if implicit.is_close is False else "leans to"
        also = "also " if implicit.is_above == chosen.is_above else ""
        sentences.append(
            f"The implicit jury {also}{verb} {side(scale, implicit.is_above)}, with "
            f"{vote(implicit.vote, scale)}."
        )
    # The first version searched by another rule than it judged by, and over fewer sheets.
    if other is None or chosen.expected is None:
        return sentences
    turn = "reverse the verdict" if chosen.is_close is False else "make it lean the other way"
    if other.expected_after is None:
        return [*sentences, f"No other sharing of this jury's seats would {turn}."]
    moves = "; ".join(
        f"{change.name} from {change.before} to {change.after}"
        for change in other.changes
        if change.before != change.after
    )
    return [
        *sentences,
        f"The smallest change of this jury's seats that would {turn} is: {moves}. Its vote would "
        f"then be {vote(other.expected_after, scale)}.",
    ]


def _outcome_in_words(outcome: Outcome, scale: Scale) -> str:
    said = f"{side(scale, outcome.is_above)}, with a predicted vote of {vote(outcome.vote, scale)}"
    if outcome.is_close is None:
        return f"This jury leans to {said}. The model's error is not known, so it may be wrong."
    band = f"{vote(outcome.low, scale)} to {vote(outcome.high, scale)}"
    if outcome.is_close:
        return (
            f"This is a close call. The jury leans to {said}, but real people in these seats "
            f"could vote anything from {band}."
        )
    return f"The verdict is {said}. Real people in these seats would most likely vote {band}."


def thin_sheets(report: JuryReport) -> list[str]:
    thin = {
        sheet.name: sheet.annotators
        for sheet in report.sheets
        if sheet.seats and sheet.annotators < THIN_SHEET
    }
    return [
        f"Only {annotators} annotators speak for {name}. They may not be like others in that group."
        for name, annotators in thin.items()
    ]


def match_in_words(roster: Roster, sheet: Sheet) -> str:
    """For the team, as it writes a sheet."""
    if problem := roster.problem_with(sheet):
        return f"This sheet cannot be filled: it {problem}."
    group = roster.group_of(sheet)
    matched = f"{group.annotators:,} annotators match, with {group.share:.0%} of the present say."
    return matched + (" That is few to speak for a group." if group.annotators < THIN_SHEET else "")
