"""Whether a model's outputs fit these very labels better than a held-out model's could."""

import numpy as np
from scipy import optimize, special

from app.evidence.chance import is_beyond_chance
from app.evidence.findings import FEWEST_SHARED_ITEMS
from app.evidence.metrics.attainable import attainable, most_attainable
from app.evidence.metrics.noise import flip_rate_from
from app.evidence.metrics.result import MetricReport
from app.evidence.metrics.scoring import Scored
from app.evidence.metrics.votes import Array, Votes
from app.evidence.metrics.wording import in_a_sentence
from app.evidence.report import Finding

# A fixed panel's shares vary less than random people's do, so a good model may come a little under.
_LEAST_OF_NOISE = 0.8
_CAUSE = (
    "That happens when a model was trained or tuned on these very labels, and then the figures do "
    "not show how it would do on new items."
)


def matches_votes(report: MetricReport, votes: Votes) -> Finding | None:
    if not report.predictions or report.shared_items < FEWEST_SHARED_ITEMS:
        return None
    if metric := _beyond_attainable(report, votes):
        fact = (
            f"The model's {in_a_sentence(metric)} is higher, by more than chance, than a model "
            "would get that knew how people in general divide on each item."
        )
    elif report.predictions == "scores" and _follows_shares(votes):
        fact = (
            "The scores follow each item's share of votes more closely than other people's votes "
            "on the same item would allow."
        )
    else:
        return None
    return Finding(code="matches_votes", text=f"{fact} {_CAUSE}")


def _beyond_attainable(report: MetricReport, votes: Votes) -> str | None:
    """Both sides keep their slips, so no flip rate can hide the excess."""

    def beyond(limits: Scored) -> str | None:
        intervals = report.intervals.disaggregated
        lows = {str(metric): ends[0] for metric, ends in intervals.items() if ends}
        return next((each for each in reversed(limits) if lows.get(each, 0) > limits[each]), None)

    if votes.classes > 2:
        # Nothing allows more than that every disagreement is a slip.
        return beyond(
            {"accuracy": 1 - flip_rate_from(np.nanmean(votes.disagreement), votes.classes)}
        )
    # The estimate is far quicker to find than its upper limit, and few models pass even that.
    return beyond(attainable(votes, 0)) and beyond(most_attainable(votes))


def _follows_shares(votes: Votes) -> bool:
    """A share of a few votes is noisy, and a score that has not seen them errs by that much."""
    shared = ~np.isnan(votes.disagreement)
    shares = votes.positive_share[shared]
    noise = (votes.disagreement / 2 / votes.items["annotators"].to_numpy())[shared]
    errors = shares - _cross_fitted(votes.items["output"].to_numpy()[shared], shares)
    excess = errors**2 - _LEAST_OF_NOISE * noise
    # Rare large errors are missing from most small samples, so the spread is at least the noise's.
    spread = max(excess.std(ddof=1), np.sqrt(np.mean(noise**2))) / np.sqrt(len(excess))
    return bool(spread) and is_beyond_chance(special.ndtr(excess.mean() / spread), among=2)


def _cross_fitted(scores: Array, shares: Array) -> Array:
    """The share that each score stands for, going by the other half of the items."""
    order = np.argsort(scores, kind="stable")
    fitted = np.empty(len(scores))
    for own, other in ((order[::2], order[1::2]), (order[1::2], order[::2])):
        levels, level, items = np.unique(scores[other], return_inverse=True, return_counts=True)
        rising = optimize.isotonic_regression(
            np.bincount(level, shares[other]) / items, weights=items
        )
        fitted[own] = np.interp(scores[own], levels, rising.x)
    return fitted
