"""Jury learning's findings, in plain sentences."""

from app.evidence.jury.results import Effect, JuryReport, Scale, Verdict
from app.evidence.jury.roster import THIN_SHEET, Roster
from app.evidence.jury.sheets import Sheet
from app.tables.spelling import counted

NO_DIFFERENCE = (
    "These data show no difference between jurors: knowing who is asked did not clearly improve "
    "predictions on held-out items. So no effect of the jury is given."
)
NOISE = (
    "The juror model predicts held-out labels no better than their plain mean does: as far as it "
    "can tell, the labels are noise. So no verdicts are shown."
)


def side(scale: Scale, is_above: bool) -> str:
    """A verdict in words."""
    if not scale.positive:
        return f"“{scale.threshold:g} or more”" if is_above else f"“below {scale.threshold:g}”"
    if not is_above and len(scale.negative) == 1:
        return f"“{scale.negative[0]}”"
    labels = " or ".join(f"“{label}”" for label in scale.positive)
    return labels if is_above else f"other than {labels}"


def vote_in_words(scale: Scale) -> str:
    if scale.positive:
        return f"A vote is the chance, from 0 to 1, that a juror would say {side(scale, True)}."
    return (
        f"A vote is the label that a juror would give, from {scale.lowest:g} to {scale.highest:g}."
    )


def headline(report: JuryReport, no_verdicts: str | None) -> str:
    main = sum(sheet.seats for sheet in report.sheets if not sheet.condition)
    jury = f"A chosen jury of {counted(main, 'seat')}" if main else "The implicit jury"
    if any(sheet.condition for sheet in report.sheets):
        jury += ", with other seats for some items"
    jury += f", from {counted(report.annotators, 'annotator')}"
    if no_verdicts:
        return f"{jury}; these labels support no verdicts."
    if report.changed_share is None:
        return f"{jury}; these data show no difference between jurors."
    if not report.sheets:
        return f"{jury}, kept as it is."
    return f"{jury}, changes {report.changed_share:.1%} of the verdicts."


def reading(report: JuryReport, no_verdicts: str | None) -> list[str]:
    sentences = [_composition(report)]
    if no_verdicts:
        return [*sentences, no_verdicts]
    if report.effect is None:
        sentences.append(NO_DIFFERENCE)
    elif report.sheets:
        sentences.append(effect_in_words(report.effect, report.scale))
    model = report.model
    assert model is not None
    return [
        *sentences,
        f"Votes are predictions. On items that it had not seen, the juror model missed a person's "
        f"label by {model.mae:.2f} on average, on a scale from {report.scale.lowest:g} to "
        f"{report.scale.highest:g}. Blind to who was asked, it missed by {model.blind_mae:.2f}.",
    ]


def _composition(report: JuryReport) -> str:
    annotators = counted(report.annotators, "annotator")
    main = [sheet for sheet in report.sheets if not sheet.condition]
    if main:
        total = sum(sheet.seats for sheet in main)
        described = [sheet for sheet in main if sheet.attributes] or main
        gainer = max(described, key=lambda sheet: sheet.seats / total - sheet.implicit_share)
        return (
            f"The chosen jury gives {gainer.seats} of its {counted(total, 'seat')} "
            f"({gainer.seats / total:.0%}) to {gainer.name}. In the labels as they stand, from "
            f"{annotators}, that group has {gainer.implicit_share:.0%} of the say."
        )
    items = "Most items keep" if report.sheets else "No seats were chosen, so the model follows"
    kept = f"{items} the implicit jury: whoever gave the labels, here {annotators}."
    shares = [
        (share, f"{name} ({attribute})")
        for attribute, groups in report.implicit_jury.items()
        for name, share in groups.items()
        if len(groups) > 1
    ]
    if not shares:
        return kept
    share, name = max(shares)
    return f"{kept} The group with the most say is {name}, at {share:.0%}."


def effect_in_words(effect: Effect, scale: Scale) -> str:
    items = counted(effect.items, "item")
    if not effect.changed:
        return f"This jury gives the same verdict as the implicit jury on all {items}."
    moves = ((True, effect.raised), (False, effect.changed - effect.raised))
    becomes = ", and ".join(
        f"{side(scale, up)} on {counted(count, 'item')}" for up, count in moves if count
    )
    return (
        f"This jury changes the verdict on {effect.changed:,} of {items} "
        f"({effect.changed / effect.items:.1%}). It becomes {becomes}."
    )


def verdict_in_words(verdict: Verdict, scale: Scale) -> list[str]:
    chosen, implicit = verdict.chosen, verdict.implicit
    agreeing = chosen.share_above if chosen.is_above else 1 - chosen.share_above
    sentences = [
        f"The verdict is {side(scale, chosen.is_above)}. The median jury votes "
        f"{chosen.median:.2f}, and {agreeing:.0%} of the juries that were drawn agree with it."
    ]
    if implicit:
        agrees = implicit.is_above == chosen.is_above
        says = "agrees" if agrees else f"would say {side(scale, implicit.is_above)}"
        sentences.append(f"The implicit jury {says}, with {implicit.median:.2f}.")
    if (other := verdict.counterfactual) and other.expected_after is None:
        sentences.append("No other sharing of these seats would reverse it.")
    elif other:
        moves = "; ".join(
            f"{change.name} from {change.before} to {change.after}"
            for change in other.changes
            if change.before != change.after
        )
        sentences.append(
            f"The smallest change of seats that would reverse it is: {moves}. The expected vote "
            f"would then go from {other.expected:.2f} to {other.expected_after:.2f}."
        )
    return sentences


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
