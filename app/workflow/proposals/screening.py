"""The screening questions, and the request for exceptions that their answers draft."""

from collections.abc import Mapping

from app.models.content import EvidenceStatus, ExceptionRequest, Screening

QUESTIONS = {
    "has_model": "Does the project build, adapt or deploy a machine-learning model?",
    "has_labels": "Is the model trained or tested on labels that come from people's judgement?",
    "is_built": "Do the model and its data exist already?",
    "judges_people": "Does the model score, rank or make decisions about people?",
    "generates_content": "Does the model write, summarise, transcribe or draw?",
    "has_data": "Does the project collect or reuse a data set?",
    "about_people": "Is the data about people, or made by them?",
}
# A no to one of these leaves nothing to ask under it.
FOLLOW_UPS = {
    "has_model": ("has_labels", "is_built", "judges_people", "generates_content"),
    "has_data": ("about_people",),
}


def screening_of(answers: Mapping[str, bool | None]) -> Screening:
    """The answers, less those to questions that no longer arise."""
    moot = {key for lead, keys in FOLLOW_UPS.items() if answers.get(lead) is False for key in keys}
    return Screening(**{key: answer for key, answer in answers.items() if key not in moot})


def answered(screening: Screening) -> dict[str, bool]:
    """Each question that was answered, in its words."""
    answers = dict(screening)
    return {words: answers[key] for key, words in QUESTIONS.items() if answers[key] is not None}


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
