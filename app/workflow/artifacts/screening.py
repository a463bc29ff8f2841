"""The screening questions, and the request for exceptions that their answers draft."""

from app.models.content import EvidenceStatus, ExceptionRequest, Screening

QUESTIONS = {
    "has_model": "Does the project build, adapt or deploy a machine-learning model?",
    "has_data": "Does it collect or reuse a data set?",
    "has_labels": "Is the model trained or tested on labels that come from people's judgement?",
    "is_built": "Do the model and its data exist already?",
    "about_people": "Is the data about people, or made by them?",
    "judges_people": "Does the model score, rank or make decisions about people?",
    "generates_content": "Does it write, summarise, transcribe or draw?",
}


def drafted_exception(screening: Screening, kind: str) -> ExceptionRequest | None:
    """What the team would ask for this kind of evidence, given its answers."""
    if reason := _why_it_does_not_apply(screening, kind):
        return ExceptionRequest(status=EvidenceStatus.WAIVED, reason=reason)
    if screening.is_built is False and kind in ("jury", "metric_report"):
        return ExceptionRequest(
            status=EvidenceStatus.DEFERRED,
            reason="The model and its labels do not exist yet. We will supply this once they do.",
        )
    return None


def _why_it_does_not_apply(screening: Screening, kind: str) -> str | None:
    if kind == "datasheet" and screening.has_data is False:
        return "The project neither collects nor reuses a data set."
    if kind in ("model_card", "jury", "metric_report") and screening.has_model is False:
        return "The project builds, adapts and deploys no machine-learning model."
    if kind in ("jury", "metric_report") and screening.has_labels is False:
        return "The model is neither trained nor tested on labels from people's judgement."
    return None
