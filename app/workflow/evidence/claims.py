"""The claim check of one proposal, as one person may see it."""

from collections.abc import Iterator
from itertools import islice

from app.evidence.cards import DATASHEET, MODEL_CARD
from app.evidence.cards.card import ProposalCard
from app.evidence.cards.placeholders import says_nothing
from app.evidence.claims.consent import missing_safeguards
from app.evidence.claims.coverage import groups_with_results, groups_with_seats
from app.evidence.claims.figures import compare_figures, holds_old_figures, in_words
from app.evidence.claims.groups import Group, groups_named
from app.evidence.jury import JURY
from app.evidence.metrics import METRIC_REPORT
from app.models.content import Content, Reach
from app.workflow.core.access import Access, Right
from app.workflow.evidence.artifacts import Shown
from app.workflow.evidence.flags import Flag, subject_of

_MOST_GROUPS = 50


def claim_check(access: Access, shown: list[Shown], content: Content) -> list[Flag]:
    access.require(Right.READ)
    begun = [each for each in shown if each.evidence.content or each.evidence.result]
    flags = [*_on_consent(begun, content), *_on_figures(begun), *_on_groups(begun, content)]
    return list(dict.fromkeys(flags))


def _on_figures(shown: list[Shown]) -> Iterator[Flag]:
    reports = _of_kind(shown, METRIC_REPORT.key)
    for each in _of_kind(shown, MODEL_CARD.key):
        card, title = ProposalCard.of(each.evidence), each.entry.title
        tied = [report for report in reports if report.entry.artifact_id in card.reports]
        for report in tied:
            yield from _beside_report(each, card, report)
        if holds_old_figures(card, [report.evidence for report in tied]):
            text = f"{title} marks figures as measured that no metric report tied to it gives."
            yield Flag.about(each, text)
        if reports and not tied:
            text = f"“{title}” is tied to no metric report, so its claims have not been checked."
            yield Flag.about(each, text)


def _beside_report(shown: Shown, card: ProposalCard, report: Shown) -> Iterator[Flag]:
    title, evidence = shown.entry.title, report.evidence
    if not (evidence.result and (comparisons := compare_figures(card, evidence.result))):
        return
    if evidence.provenance and not report.entry.supplied:
        reason = f"{evidence.title} does not count as supplied"
        yield Flag.about(shown, f"The figures in {title} have not been checked, as {reason}.")
        return
    text = in_words(comparisons[0], title, evidence)
    is_all_said = sum(each.claims for each in comparisons) == 1
    yield Flag(
        text, report.entry.artifact_id, subject_of(shown), () if is_all_said else comparisons
    )


def _on_groups(shown: list[Shown], content: Content) -> Iterator[Flag]:
    """A project with no model owes no results, and one with no jury owes no seats."""
    with_results = _of_kind(shown, METRIC_REPORT.key) + _of_kind(shown, MODEL_CARD.key)
    juries = _of_kind(shown, JURY.key)
    if not (with_results or juries):
        return
    results = {each for piece in shown for each in groups_with_results(piece.evidence)}
    seats = {each for jury in juries for each in groups_with_seats(jury.evidence)}
    seen = set()
    for source, subject, group in islice(_affected(shown, content), _MOST_GROUPS):
        if (meaning := group.known or group.words) in seen:
            continue
        seen.add(meaning)
        lacking = {}
        if with_results and not any(group.is_covered_by(*each) for each in results):
            lacking["no results"] = with_results[0]
        if juries and not any(group.is_covered_by(*each) for each in seats):
            lacking["no jury seat of its own"] = juries[0]
        if lacking:
            lacks = " and ".join(lacking)
            text = f"{source} names “{group.name}” as affected, and that group has {lacks}."
            yield Flag(text, next(iter(lacking.values())).entry.artifact_id, subject)


def _affected(shown: list[Shown], content: Content) -> Iterator[tuple[str, str, Group]]:
    for risk in content.statement.risks:
        for group in groups_named(risk.affected, is_list=risk.reach == Reach.GROUP):
            yield "The statement", f"risk:{risk.key}", group
    for each in _of_kind(shown, MODEL_CARD.key):
        card = ProposalCard.of(each.evidence)
        for key in ("affected_groups", "relevant_factors"):
            answer = card.answer(key)
            if answer.not_applicable or says_nothing(answer.text):
                continue
            for group in groups_named(answer.text, is_list=key == "affected_groups"):
                yield each.entry.title, subject_of(each), group


def _on_consent(shown: list[Shown], content: Content) -> Iterator[Flag]:
    datasheets = _of_kind(shown, DATASHEET.key)
    # Of several data sets, the screening answer may speak of any one.
    cards = [ProposalCard.of(each.evidence) for each in datasheets]
    screened = bool(content.screening.about_people) and not any(
        card.is_about_people for card in cards
    )
    for each, card in zip(datasheets, cards, strict=True):
        for text in missing_safeguards(card, each.entry.title, screened_as_people=screened):
            yield Flag.about(each, text)


def _of_kind(shown: list[Shown], kind: str) -> list[Shown]:
    return [each for each in shown if each.entry.kind == kind]
