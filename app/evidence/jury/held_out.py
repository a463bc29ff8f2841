"""How the juror model does on items that it has not seen."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from app.evidence.chance import is_beyond_chance, permutation_p
from app.evidence.intervals import SIGNIFICANCE
from app.evidence.jury.arrays import Flags, Floats, Integers
from app.evidence.jury.fitting import Examples, blind_fit
from app.evidence.jury.jurors import SHUFFLES
from app.evidence.jury.labelled import Labelled
from app.evidence.jury.results import Errors, ModelScore
from app.evidence.jury.sheets import Sheet
from app.evidence.jury.training import Training
from app.evidence.pooling import SMALLEST_GROUP

# Fifths of the texts are held out in turn, until this many have been scored or all have.
_ENOUGH_HELD_OUT = 1_000
# It takes this many texts with two annotators to tell how much of a miss they share.
_FEWEST_PAIRED = 30


@dataclass(frozen=True)
class HeldOut:
    examples: Examples
    # From 0 to 1, with a column each for the juror model, the blind one and the mean.
    predicted: Floats

    @classmethod
    def of(cls, training: Training) -> HeldOut:
        examples = training.examples
        predicted = np.full((len(examples.labels), 3), np.nan)
        for fifth in range(5):
            is_held = training.fifths[examples.texts] == fifth
            seen, held = examples.where(~is_held), examples.where(is_held)
            fit = training.fit(seen)
            predicted[is_held, 0] = fit.expected(held)
            predicted[is_held, 1] = blind_fit(fit, seen)[held.texts]
            predicted[is_held, 2] = seen.labels.mean()
            if np.sum(training.fifths <= fifth) >= _ENOUGH_HELD_OUT:
                break
        is_scored = ~np.isnan(predicted[:, 0])
        return cls(examples.where(is_scored), predicted[is_scored])

    def score(self, training: Training, labelled: Labelled) -> ModelScore:
        scored = self.examples
        misses = labelled.scale.span * (self.predicted - scored.labels[:, None])
        over_blind, over_mean = (
            _interval(misses[:, other] ** 2 - misses[:, 0] ** 2, scored.texts) for other in (1, 2)
        )
        groups: dict[str, dict[str, Errors]] = {}
        compared = {}
        for attribute in labelled.roster.attributes:
            groups[attribute], group_of = {}, labelled.groups_under(attribute)
            for position, group in enumerate(labelled.roster.groups(attribute)):
                if group.annotators >= SMALLEST_GROUP:
                    members = group_of == position
                    groups[attribute][group.name] = _errors(misses[members[scored.annotators]])
                    if not members.all():
                        compared[Sheet(attributes={attribute: group.name}, seats=0).name] = members
        worst, p_value = self._worst_served(compared, training.seed) if compared else (None, None)
        return ModelScore(
            **dict(_errors(misses)),
            items=int(np.isin(training.items["row"].to_numpy(), scored.texts).sum()),
            gain_over_mean=over_mean,
            gain_over_blind=over_blind,
            beats_mean=over_mean[0] > 0,
            beats_blind=over_blind[0] > 0,
            groups=groups,
            groups_p_value=p_value,
            worst_group=worst if is_beyond_chance(p_value) else None,
        )

    def _worst_served(self, groups: dict[str, Flags], seed: int) -> tuple[str, float]:
        """The group whose misses stand out most, and how often any does so among random groups."""
        members = np.array(list(groups.values()), dtype=np.float32)
        people, sizes = members.shape[1], members.sum(axis=1)
        members /= np.sqrt(sizes * (people - sizes))[:, None]
        misses = np.abs(self.predicted[:, 0] - self.examples.labels)
        excess = np.bincount(self.examples.annotators, misses - misses.mean(), people)
        excess, random = excess.astype(np.float32), np.random.default_rng(seed)
        by_chance = np.array([max(members @ random.permutation(excess)) for _ in range(SHUFFLES)])
        seen = members @ excess
        return list(groups)[seen.argmax()], permutation_p(seen.max(), by_chance)

    def variances(self, members: Flags) -> Floats:
        """For each row of annotators and then for all: the variance of one's miss, as in `bands`.

        The first column is the part that others share on the same text, as when the model has
        misread it. The second is each person's own, which averages out over a jury.
        """
        overall = self._variances(np.ones(len(self.predicted), dtype=bool))
        # With no way to tell, all of a miss may be shared.
        overall = np.nan_to_num(overall, nan=overall[1])
        by_row = [self._variances(row[self.examples.annotators]) for row in members]
        # A few people's figures are noisy, so they can only widen a band.
        shared, whole = np.fmax([*by_row, overall], np.maximum(overall, 0)).T
        return np.column_stack([np.minimum(shared, whole), np.maximum(whole - shared, 0)])

    def _variances(self, kept: Flags) -> Floats:
        """The shared part and the whole. NaN where the labels are too few."""
        if not kept.any():
            return np.full(2, np.nan)
        examples, votes = self.examples.where(kept), self.predicted[kept, 0]
        misses, usual = examples.labels - votes, np.sqrt(np.maximum(votes * (1 - votes), 1e-9))
        cells = examples.texts * (examples.annotators.max() + 1) + examples.annotators
        _, firsts, cells = np.unique(cells, return_index=True, return_inverse=True)

        def over_pairs(values: Floats) -> float:
            """Their products, summed over the pairs of annotators on each text."""
            by_text, by_cell = np.bincount(examples.texts, values), np.bincount(cells, values)
            return float(by_text @ by_text - by_cell @ by_cell)

        paired = np.count_nonzero(np.bincount(examples.texts[firsts]) > 1)
        shared = over_pairs(misses) / over_pairs(usual) if paired >= _FEWEST_PAIRED else np.nan
        return np.array([shared, misses @ misses / (usual @ usual)])


def _errors(misses: Floats) -> Errors:
    figures: dict[str, float | None] = {}
    for prefix, column in zip(("", "blind_", "mean_"), misses.T, strict=True):
        figures[f"{prefix}mae"] = float(np.abs(column).mean()) if len(column) else None
        figures[f"{prefix}rmse"] = float(np.sqrt(np.mean(column**2))) if len(column) else None
    return Errors(labels=len(misses), **figures)


def _interval(gains: Floats, texts: Integers) -> tuple[float, float]:
    """The 95% interval of the mean gain. Labels of one text go together, so texts are the unit."""
    mean, count = gains.mean(), len(np.unique(texts))
    by_text = np.bincount(texts, gains - mean)
    error = np.sqrt(count / (count - 1) * np.sum(by_text**2)) / len(gains)
    margin = stdtrit(count - 1, 1 - SIGNIFICANCE / 2) * error
    return float(mean - margin), float(mean + margin)
