"""Which audits a proposal's screening answers and themes of risk call for."""

from collections.abc import Iterator

from app.evidence.audits import AUDITS
from app.models.content import Screening, Writing
from app.workflow.proposals.themes import THEMES

_BY_THEME = {
    "group_harm": ("groups",),
    "representation": ("amplification",),
    "label_bias": ("annotators",),
    "model_bias": ("pairs", "association", "amplification"),
    "evaluation_bias": ("groups",),
    "generated_content": ("texts", "summaries", "watermark"),
}


def suggested_audits(writing: Writing) -> dict[str, str]:
    """Each audit worth offering, by key, with the first reason found for it."""
    reasons: dict[str, str] = {}
    for keys, reason in (*_from_screening(writing.screening), *_from_themes(writing)):
        for key in keys:
            reasons.setdefault(key, reason)
    return {key: reasons[key] for key in possible_audits(writing.screening) if key in reasons}


def possible_audits(screening: Screening) -> list[str]:
    return [audit.key for audit in AUDITS if not _is_ruled_out(screening, audit.key)]


def _from_screening(screening: Screening) -> Iterator[tuple[tuple[str, ...], str]]:
    if screening.judges_people:
        yield ("groups", "pairs"), "The model scores, ranks or decides about people."
    if screening.has_labels and screening.about_people:
        yield ("annotators",), "The labels are people's judgements of data about people."
    if screening.generates_content:
        reason = "The model writes, summarises, transcribes or draws."
        yield ("texts", "summaries", "watermark"), reason


def _from_themes(writing: Writing) -> Iterator[tuple[tuple[str, ...], str]]:
    for risk in writing.statement.risks:
        if keys := _BY_THEME.get(risk.theme):
            yield keys, f"The statement has a risk under “{THEMES[risk.theme].title}”."


def _is_ruled_out(screening: Screening, key: str) -> bool:
    """Whether the team has said that the thing to be audited is no part of the project."""
    if key == "annotators":
        has_neither = screening.has_model is False and screening.has_data is False
        return has_neither or screening.has_labels is False
    if key in _BY_THEME["generated_content"] and screening.generates_content is False:
        return True
    return screening.has_model is False
