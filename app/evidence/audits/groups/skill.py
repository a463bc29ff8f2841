"""Whether the model does anything at all, without which its evenness means nothing."""

import math

import numpy as np
from scipy import special

from app.evidence.audits.groups.bounds import least_difference, with_limits
from app.evidence.audits.groups.rates import Group
from app.evidence.audits.wording import share
from app.evidence.chance import is_beyond_chance
from app.evidence.intervals import SIGNIFICANCE
from app.evidence.outcomes import OutcomeWords
from app.evidence.report import Finding


def only_answer(overall: Group) -> str | None:
    """The answer of a model that gives every row the same one."""
    return {0.0: "negative", 1.0: "positive"}.get(overall.selection_rate)


def direction(overall: Group) -> int:
    """1 if the answers clearly follow the true outcomes, -1 if they clearly oppose them, else 0."""
    tn, fp, fn, tp = overall.cells
    if not (tn + fp and fn + tp):
        return 0
    shares = with_limits(np.array([tp, fp]), np.array([fn + tp, tn + fp]), SIGNIFICANCE / 2)
    follows, opposes = least_difference(shares, shares[:, ::-1]) > 0
    return int(follows) - int(opposes)


def findings_on(overall: Group, words: OutcomeWords) -> list[Finding]:
    return [*_reversed_score(overall, words), *_no_better_than_constant(overall, words)]


def _reversed_score(overall: Group, words: OutcomeWords) -> list[Finding]:
    if overall.roc_auc is not None and _is_clearly_under_half(overall.roc_auc, overall):
        text = (
            f"The scores are lower for {words.yes} cases than for the others (AUC "
            f"{overall.roc_auc:.2f}, where guessing gets 0.5). They may be for the other outcome."
        )
    elif overall.roc_auc is None and direction(overall) < 0:
        text = (
            f"The model says {words.yes} more often where that is wrong than where it is right. "
            "Its two answers may have been swapped."
        )
    else:
        return []
    return [Finding(code="reversed_score", text=text)]


def _is_clearly_under_half(auc: float, overall: Group) -> bool:
    """Mann and Whitney's test. Tied scores only make it more cautious."""
    positives = overall.false_negatives + overall.true_positives
    error = math.sqrt((overall.n + 1) / (12 * positives * (overall.n - positives)))
    return is_beyond_chance(2 * special.ndtr((auc - 0.5) / error))


def _no_better_than_constant(overall: Group, words: OutcomeWords) -> list[Finding]:
    tn, fp, fn, tp = overall.cells
    right, answer = max((tn + fp, "negative"), (fn + tp, "positive"))
    if tn + tp > right:
        return []
    text = (
        f"The model is right for {share(overall.accuracy)} of these rows. Always saying "
        f"{words.of(answer)} would be right for {share(right / overall.n)}."
    )
    return [Finding(code="no_better_than_constant", text=text)]
