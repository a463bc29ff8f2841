"""Amplification with no row both choosing a label's leading group and measuring its share.

The paper's figure does both on the same rows. A group that leads by luck then seems to lose share,
so with few rows a label the figure is too low. Here each training row is measured against the lead
that the label's other rows give. A group leads to the degree that those rows are sure of it, which
is far steadier than all or nothing.

Every array has a row for each label. Counts have a column for each group in the training data.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from app.evidence.intervals import SIGNIFICANCE, Floats, Interval

_MANY_LABELS = 50


@dataclass(frozen=True)
class Changes:
    values: Floats
    variances: Floats
    # What a variance could lack by luck. Without it, a share of 100% would seem certain.
    doubts: Floats
    # From 0 to 1, how sure the rows are that some group leads. Less shrinks the values towards 0.
    sureness: Floats

    def interval_of_mean(self) -> Interval:
        count, variance = len(self.values), self.variances.sum()
        if count >= _MANY_LABELS:
            # Both err on the high side: the jackknife for close leads, this for unlike labels.
            variance = min(variance, count * self.values.var(ddof=1))
        error = np.sqrt(variance + self.doubts.max()) / count
        reach = special.ndtri(1 - SIGNIFICANCE / 2) * error
        low, high = np.clip(self.values.mean() + np.array([-reach, reach]), -1, 1)
        return float(low), float(high)

    def p_values(self) -> Floats:
        errors = np.sqrt(self.variances + self.doubts)
        return np.asarray(2 * special.ndtr(-np.abs(self.values) / errors))


def held_out_changes(training: Floats, predicted: Floats, predicted_rows: Floats) -> Changes:
    """`predicted_rows` also counts the predictions for groups that the training data lack."""
    rows = training.sum(axis=1, keepdims=True)
    shares = predicted / predicted_rows[:, None]
    leads, terms = _terms(training, rows, shares)

    # The jackknife. A row taken out changes its own group's term, and the others' differently.
    _, others = _terms(training, rows - 1, shares)
    _, own = _terms(training - 1, rows - 1, shares)
    without_one = others.sum(axis=1, keepdims=True) - others + own
    in_training = _variance(without_one, training / rows) * (rows[:, 0] - 1)
    # One row has no spread to judge by, so it gets the most that a share can have.
    spread = np.where(predicted_rows > 1, _variance(leads, shares), 0.25)
    in_predictions = spread / np.maximum(predicted_rows - 1, 1)
    lacking = np.maximum(_variance(leads, training / rows) - spread, 0) / predicted_rows
    return Changes(
        values=terms.sum(axis=1),
        sureness=np.ptp(leads, axis=1),
        variances=in_training + in_predictions,
        doubts=lacking + 2 / rows[:, 0] ** 2 + 2 / predicted_rows**2,
    )


def _terms(counts: Floats, rows: Floats, predicted_shares: Floats) -> tuple[Floats, Floats]:
    """How far each group leads, on average over the held-out rows, and its part of the change."""
    even, others = 1 / counts.shape[1], np.maximum(rows - 1, 1)

    def lead(count: Floats) -> Floats:
        return np.asarray(
            special.ndtr((count - others * even) / np.sqrt(others * even * (1 - even)))
        )

    shares = counts / np.maximum(rows, 1)
    held_out = shares * lead(counts - 1)
    leads = held_out + (1 - shares) * lead(counts)
    return leads, predicted_shares * leads - held_out


def _variance(values: Floats, shares: Floats) -> Floats:
    return np.maximum((shares * values**2).sum(axis=1) - (shares * values).sum(axis=1) ** 2, 0)
