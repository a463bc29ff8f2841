"""Which audits this server can compute, and which a proposal's answers and risks call for."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

from app.errors import InputError
from app.evidence.audits import AUDITS
from app.evidence.extras import INSTALL_MODELS
from app.evidence.kinds import Computed, Kind
from app.evidence.options import Model
from app.evidence.registry import KINDS
from app.models.content import Screening, Writing
from app.services.application import current_settings
from app.workflow.proposals.themes import THEMES

_BY_THEME = {
    "group_harm": ("groups",),
    "representation": ("amplification",),
    "label_bias": ("annotators",),
    "model_bias": ("pairs", "association", "amplification"),
    "evaluation_bias": ("groups",),
    "generated_content": ("texts", "summaries", "watermark"),
}


def allowed_models() -> tuple[str, ...]:
    settings = current_settings()
    return tuple(dict.fromkeys(filter(None, (settings.encoder, *settings.models))))


def why_no_models() -> str | None:
    """What keeps this server from running any pretrained model, and what its admin can do."""
    if not (find_spec("transformers") and find_spec("torch")):
        return (
            "This server cannot run pretrained models. Its admin can run "
            f"{INSTALL_MODELS}, and list the models in ESR_MODELS."
        )
    if not allowed_models():
        return "This server offers no pretrained model yet. Its admin lists them in ESR_MODELS."
    return None


def offered_kinds() -> dict[str, Kind]:
    """The kinds of evidence that can be supplied here, with the options that can be used."""
    if not why_no_models():
        return KINDS
    offered = dict(KINDS)
    for key, kind in KINDS.items():
        if isinstance(kind, Computed):
            usable = tuple(each for each in kind.options if not isinstance(each, Model))
            offered[key] = replace(kind, options=usable)
            if any(isinstance(each, Model) and each.required for each in kind.options):
                del offered[key]
    return offered


def require_offered(key: str, field: str) -> None:
    if key not in offered_kinds():
        needs = f"The {KINDS[key].title.lower()} needs a pretrained model."
        raise InputError(f"{needs} {why_no_models()}", field=field)


def suggested_audits(writing: Writing) -> dict[str, str]:
    """Each audit worth offering, by key, with the first reason found for it."""
    reasons: dict[str, str] = {}
    for keys, reason in (*_from_screening(writing.screening), *_from_themes(writing)):
        for key in keys:
            reasons.setdefault(key, reason)
    return {key: reasons[key] for key in possible_audits(writing.screening) if key in reasons}


def screened_audits(screening: Screening) -> set[str]:
    """Those that the screening answers call for. A risk's theme is a weaker sign."""
    return {key for keys, _ in _from_screening(screening) for key in keys}


def possible_audits(screening: Screening) -> list[str]:
    offered = offered_kinds()
    return [a.key for a in AUDITS if a.key in offered and not _is_ruled_out(screening, a.key)]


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
