"""Complete, fictional cards: a classifier of hostile forum comments, and its labelled data."""

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import Answer, Result
from app.evidence.cards.choices import Choice
from app.evidence.cards.forms import form_of
from app.models.accounts import User
from app.models.evidence import Artifact
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.cards.writing import save_answers, save_results

_CLAIMS = [
    Result(metric="ROC AUC", value="0.98", dataset="Harbour comments, test part"),
    Result(metric="Precision", value="0.91", dataset="Harbour comments, test part"),
]
_CHOICES = {"consent": Choice.SOME_AGREED, "ethics_review": Choice.APPROVED}


def supply_card(actor: User, number: int, kind: str) -> Artifact:
    """The form's own examples all describe that one project, so they are the answers."""
    artifact = add_artifact(actor, number, kind)
    answers = {
        key: Answer(text=question.example, yes=question.yes_or_no or None, choice=_CHOICES.get(key))
        for key, question in form_of(kind).questions.items()
    }
    save_answers(actor, number, artifact.id, answers)
    if kind == MODEL_CARD.key:
        save_results(actor, number, artifact.id, {str(at): row for at, row in enumerate(_CLAIMS)})
    return artifact
