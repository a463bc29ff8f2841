"""What a model would score if it knew how people in general divide on each item.

The paper's ceiling takes an item's few votes for that division, and is far too high. Here a prior
is fitted to all the votes, and each item's true shares are drawn from its posterior.
"""

import numpy as np
import polars as pl
from scipy import optimize, special
from scipy.sparse import csr_array

from app.evidence.intervals import SIGNIFICANCE
from app.evidence.metrics.scoring import Scored, ranking_metrics
from app.evidence.metrics.votes import Array, Votes

# Cells of an item's true share, which are narrower near 0 and 1.
_EDGES = np.sin(np.linspace(0, np.pi / 2, 201)) ** 2
_SHARES = (_EDGES[1:] + _EDGES[:-1]) / 2
# Of the logarithms of a prior's parameters: from items that are all clear to all alike.
_BOUNDS = (-9.0, 9.0)
_TINY = 1e-200
_UNSEEN_SLIPS = np.linspace(0, 0.4, 17)
_FURTHEST = 4
_DRAWN_SHARES, _DRAWS_PER_ITEM = 500_000, 200
_ROUNDS = 10


def attainable(votes: Votes, flip_rate: float, seed: int = 0) -> Scored:
    if votes.classes > 2:
        return {"accuracy": _accuracy_among_many(votes, flip_rate, np.random.default_rng(seed))}
    splits = _Splits(votes, flip_rate)
    figures = _figures(splits.posterior(splits.best_prior()), _SHARES)
    # With one class only there is nothing to rank.
    return figures if len(np.unique(votes.label)) == 2 else {"accuracy": figures["accuracy"]}


def most_attainable(votes: Votes) -> Scored:
    """Against labels with their slips, the most that any prior which fits the votes would give.

    Slips that nobody measured leave no item clear, which a beta prior alone cannot describe.
    """
    fits = []
    for flip_rate in _UNSEEN_SLIPS:
        splits = _Splits(votes, flip_rate)
        best = splits.best_prior()
        # Where items seem all alike, the search must still reach priors in which they are not.
        best -= max(best.max() - _FURTHEST, 0)
        for shift in np.linspace(-_FURTHEST, _FURTHEST, 33):
            prior = best + shift
            fits.append((splits.misfit(prior), _figures(splits.posterior(prior), splits.voted)))
    limit = min(misfit for misfit, _ in fits) + special.chdtri(1, SIGNIFICANCE) / 2
    fitting = [figures for misfit, figures in fits if misfit <= limit]
    return {metric: np.max([each[metric] for each in fitting], axis=0) for metric in fitting[0]}


class _Splits:
    """The ways in which votes split between two classes, and how many items have each."""

    def __init__(self, votes: Votes, flip_rate: float) -> None:
        annotators = votes.items["annotators"].to_numpy()
        positive = annotators * votes.positive_share
        splits = pl.DataFrame({"yes": positive.round(3), "no": (annotators - positive).round(3)})
        yes, no, self._items = splits.group_by("yes", "no").len().sort("yes", "no").to_numpy().T
        # The share of positive votes that each true share gives, once people have slipped.
        self.voted = flip_rate + (1 - 2 * flip_rate) * _SHARES
        logs = np.outer(yes, np.log(self.voted)) + np.outer(no, np.log1p(-self.voted))
        self._scale = self._items @ logs.max(axis=1)
        self._likelihood = np.exp(logs - logs.max(axis=1, keepdims=True))

    def misfit(self, prior: Array) -> float:
        """The negative log-likelihood."""
        return float(-self._items @ np.log(self._likelihood @ _cells(prior)) - self._scale)

    def best_prior(self) -> Array:
        best: Array = optimize.minimize(
            lambda prior: self.misfit(prior) / self._items.sum(),
            np.zeros(2),
            bounds=[_BOUNDS] * 2,
            tol=1e-10,
        ).x
        return best

    def posterior(self, prior: Array) -> Array:
        """The share of the items in each cell."""
        cells = _cells(prior)
        shares = self._items / self._items.sum()
        posterior: Array = shares / (self._likelihood @ cells) @ self._likelihood * cells
        return posterior


def _cells(prior: Array) -> Array:
    """The weight that a beta prior, given by its parameters' logarithms, puts in each cell."""
    cells: Array = np.diff(special.betainc(*np.exp(prior), _EDGES)).clip(min=_TINY)
    return cells


def _figures(items: Array, positive: Array) -> Scored:
    tally = np.array([items * (1 - positive), items * positive])[:, ::-1, None]
    return {"accuracy": tally.max(axis=0).sum(axis=0), "roc_auc": ranking_metrics(tally)["roc_auc"]}


def _accuracy_among_many(votes: Votes, flip_rate: float, random: np.random.Generator) -> Array:
    annotators = votes.items["annotators"].to_numpy()
    counts = votes.share * annotators[votes.item]
    stray = flip_rate / (votes.classes - 1)
    meant = 1 - votes.classes * stray
    prior = _prior_despite_slips(votes, stray) if flip_rate else _dirichlet_prior(votes, counts)

    # Each vote counts by how likely it is to be meant, going by the item's other votes.
    trust = np.ones(len(counts))
    for _ in range(_ROUNDS if flip_rate else 0):
        own = trust * counts.clip(max=1)
        total = prior.sum() + (votes.by_item @ (trust * counts))[votes.item] - own
        expected = meant * (prior[votes.label] + trust * counts - own) / total
        trust = expected / (expected + stray)

    draws = min(_DRAWN_SHARES // votes.classes, _DRAWS_PER_ITEM * len(annotators))
    items = np.linspace(0, len(annotators), draws, endpoint=False)
    rows = csr_array((np.arange(len(counts)) + 1, (votes.item, votes.label)))[items.astype(int)]
    cell = rows.data - 1
    whole = np.ceil(counts[cell].round(3)).astype(int)
    kept = counts[cell] * random.binomial(whole, trust[cell]) / whole
    seen = csr_array((kept, rows.indices, rows.indptr), (len(items), votes.classes))
    drawn = random.gamma(prior + seen.toarray()) + _TINY
    return np.array([np.mean(drawn.max(axis=1) / drawn.sum(axis=1))])


def _dirichlet_prior(votes: Votes, counts: Array) -> Array:
    """By maximum likelihood, for the votes as they were given."""
    cells = pl.DataFrame({"label": votes.label, "count": counts.round(3)})
    label, count, times = cells.group_by("label", "count").len().sort("label", "count").to_numpy().T
    label = label.astype(int)
    size, items = np.unique(votes.items["annotators"].to_numpy(), return_counts=True)

    def misfit(logs: Array) -> tuple[float, Array]:
        prior = np.exp(logs)
        own, total = prior[label], prior.sum()
        fit = times @ (special.gammaln(own + count) - special.gammaln(own))
        fit -= items @ (special.gammaln(total + size) - special.gammaln(total))
        slope = np.bincount(label, times * (special.psi(own + count) - special.psi(own)), len(logs))
        slope -= items @ (special.psi(total + size) - special.psi(total))
        return -fit / items.sum(), -slope * prior / items.sum()

    start = np.log((np.bincount(votes.label, counts, votes.classes) + 1) / counts.sum())
    bounds = [(2 * _BOUNDS[0], _BOUNDS[1])] * votes.classes
    prior: Array = np.exp(optimize.minimize(misfit, start, jac=True, bounds=bounds).x)
    return prior


def _prior_despite_slips(votes: Votes, stray: float) -> Array:
    """With slips the likelihood has no closed form, so this matches the votes' moments."""
    meant = 1 - votes.classes * stray
    voted = np.bincount(votes.label, votes.share, votes.classes) / votes.items.height
    mean = np.maximum(voted - stray, 1e-6)
    mean /= mean.sum()
    variance = max(1 - np.nanmean(votes.disagreement) - voted @ voted, 1e-6) / meant**2
    prior: Array = mean * max((1 - mean @ mean) / variance - 1, 1e-3)
    return prior
