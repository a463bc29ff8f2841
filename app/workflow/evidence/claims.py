"""The claim check of one proposal, as one person may see it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from app.evidence.cards import DATASHEET, MODEL_CARD
from app.evidence.cards.card import ProposalCard
from app.evidence.cards.placeholders import says_nothing
from app.evidence.claims.consent import missing_safeguards
from app.evidence.claims.coverage import groups_with_results, groups_with_seats
from app.evidence.claims.figures import compare_figures, outdated_rows
from app.evidence.claims.groups import Group, groups_named
from app.evidence.jury import JURY
from app.evidence.metrics import METRIC_REPORT
from app.models.content import Content, Reach
from app.workflow.core.access import Access, Right
from app.workflow.evidence.artifacts import Shown

_MOST_GROUPS = 50


@dataclass(frozen=True)
class Finding:
    text: str
    # The evidence to look at.
    artifact_id: int
    # What a concern made from it is about.
    subject: str


def claim_check(access: Access, shown: list[Shown], content: Content) -> list[Finding]:
    access.require(Right.READ)
    begun = [each for each in shown if each.evidence.content or each.evidence.result]
    findings = [*_on_figures(begun), *_on_groups(begun, content), *_on_consent(begun, content)]
    return list(dict.fromkeys(findings))


def _on_figures(shown: list[Shown]) -> Iterator[Finding]:
    reports = _of_kind(shown, METRIC_REPORT.key)
    for each in _of_kind(shown, MODEL_CARD.key):
        card, title = ProposalCard.of(each.evidence), each.entry.title
        tied = [report for report in reports if report.entry.artifact_id in card.reports]
        for report in tied:
            for text in compare_figures(card, title, report.evidence):
                yield Finding(text, report.entry.artifact_id, _subject(each))
        for text in outdated_rows(card, title, [report.evidence for report in tied]):
            yield _about(each, text)
        if reports and not tied:
            text = f"“{title}” is tied to no metric report, so its claims have not been checked."
            yield _about(each, text)


def _on_groups(shown: list[Shown], content: Content) -> Iterator[Finding]:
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
            yield Finding(text, next(iter(lacking.values())).entry.artifact_id, subject)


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
                yield each.entry.title, _subject(each), group


def _on_consent(shown: list[Shown], content: Content) -> Iterator[Finding]:
    datasheets = _of_kind(shown, DATASHEET.key)
    # Of several data sets, the screening answer may speak of any one.
    cards = [ProposalCard.of(each.evidence) for each in datasheets]
    screened = bool(content.screening.about_people) and not any(
        card.is_about_people for card in cards
    )
    for each, card in zip(datasheets, cards, strict=True):
        for text in missing_safeguards(card, each.entry.title, screened_as_people=screened):
            yield _about(each, text)


def _of_kind(shown: list[Shown], kind: str) -> list[Shown]:
    return [each for each in shown if each.entry.kind == kind]


def _subject(shown: Shown) -> str:
    return f"evidence:{shown.entry.artifact_id}"


def _about(shown: Shown, text: str) -> Finding:
    return Finding(text, shown.entry.artifact_id, _subject(shown))
