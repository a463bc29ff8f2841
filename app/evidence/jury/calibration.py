"""Made-up annotators, with views of their own, on whom a jury's claims are tried."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr

from app.evidence.calibration import Calibration, Sample, Scenario, says
from app.evidence.intervals import Interval
from app.evidence.jury.arrays import Floats
from app.evidence.jury.results import JuryReport

_WORDS = np.array([first + second for first in ("ba", "ke", "mi", "zo") for second in "dlnrst"])
_WORDS_A_TEXT, _LABELS_AN_ITEM = 6, 6
_SEATS = {"country": 8, "town": 4}
_COUNTRY_SHARE = 0.25


@dataclass(frozen=True, kw_only=True)
class _World:
    """A label is a sum of normal terms, cut into classes. Most fields are standard deviations."""

    items: int = 150
    annotators: int = 48
    cuts: tuple[float, ...] = (-1.5, -0.5, 0.5, 1.5)
    level: float = -0.3
    # What everyone makes of the words, and of something in the item that is not in its words.
    wording: float = 0.9
    unwritten: float = 0.5
    # Each person's harshness, their own feeling for each word, and their slips.
    bias: float = 0.6
    taste: float = 0.3
    noise: float = 0.6
    # What is planted in the country: added harshness, a shared taste, and added slips.
    country_bias: float = 0
    country_taste: float = 0
    country_noise: float = 0

    def draw(self, random: np.random.Generator) -> Sample:
        people, items = self.annotators, self.items
        in_country = np.arange(people) < _COUNTRY_SHARE * people
        places = random.permuted(np.tile(np.arange(len(_WORDS)), (items, 1)), axis=1)
        has_word = places < _WORDS_A_TEXT
        feelings = has_word @ random.normal(size=(len(_WORDS), people + 2)) / np.sqrt(_WORDS_A_TEXT)
        feelings -= feelings.mean(axis=0)
        town = self.level + self.wording * feelings[:, -1]
        country = town + self.country_bias + self.country_taste * feelings[:, -2]
        views = np.where(in_country, country[:, None], town[:, None])
        views += self.taste * feelings[:, :people] + random.normal(0, self.bias, people)
        views += random.normal(0, self.unwritten, (items, 1))

        def labels_by(who: np.ndarray) -> np.ndarray:
            """`who` has a row of annotators for each item."""
            slips = random.normal(0, self.noise + self.country_noise * in_country[who])
            felt = np.take_along_axis(views, who, axis=1) + slips
            return np.asarray(np.digitize(felt, self.cuts))

        def some(count: int, weights: Floats) -> np.ndarray:
            return np.argsort(random.exponential(size=(items, people)) * weights)[:, :count]

        # Some annotators give many times as many labels as others.
        asked = some(_LABELS_AN_ITEM, random.lognormal(0, 0.7, people))
        only_country, only_town = (np.where(each, 1, np.inf) for each in (in_country, ~in_country))
        seated = np.hstack([some(_SEATS["country"], only_country), some(_SEATS["town"], only_town)])
        implicit = random.choice(asked.ravel(), seated.shape)
        # A report picks the item of its verdict, so each id carries two real juries' votes.
        votes = zip(*(labels_by(each).mean(axis=1) for each in (seated, implicit)), strict=True)
        ids = [f"{item}:{chosen}:{other}" for item, (chosen, other) in enumerate(votes)]
        who = asked.ravel()
        table = {
            "item": np.repeat(ids, _LABELS_AN_ITEM),
            "annotator": who,
            "label": labels_by(asked).ravel(),
            "text": np.repeat([" ".join(_WORDS[row]) for row in has_word], _LABELS_AN_ITEM),
            "region": np.where(in_country, "country", "town")[who],
            "age": random.permutation(np.arange(people) % 4)[who],
        }
        options = {
            "group": ["region", "age"],
            "seats": [f"region={region}:{seats}" for region, seats in _SEATS.items()],
        }
        effect = self._effect(town, country, float(in_country[who].mean()))
        truths = {"effect": effect, "verdict's band": 0.0}
        return Sample({"labels": pl.DataFrame(table)}, options, truths)

    def _effect(self, town: Floats, country: Floats, say: float) -> float:
        """With every person from both regions, and a model that knew all that words can tell."""

        def votes(views: Floats, noise: float) -> Floats:
            spread = np.linalg.norm([self.unwritten, self.bias, self.taste, noise])
            return np.asarray(ndtr((views[:, None] - self.cuts) / spread).mean(axis=1))

        both = np.array([votes(country, self.noise + self.country_noise), votes(town, self.noise)])
        chosen, implicit = (
            np.average(both, axis=0, weights=weights) >= 0.5
            for weights in (list(_SEATS.values()), [say, 1 - say])
        )
        return float(np.mean(chosen != implicit))


def _bands(report: JuryReport) -> list[Interval] | None:
    """Less the real votes, so that each should hold 0."""
    for verdict in report.verdicts:
        outcomes = filter(None, (verdict.chosen, verdict.implicit))
        real = map(float, str(verdict.item).split(":")[1:])
        return [
            (round(outcome.low - vote, 9), round(outcome.high - vote, 9))
            for outcome, vote in zip(outcomes, real, strict=True)
        ]
    return None


def _effect(report: JuryReport) -> Interval | None:
    return report.effect.chance.interval if report.effect and report.effect.chance else None


_MEAN, _DIFFER, _EFFECT, _GROUP = "beats the mean", "jurors differ", "effect", "group served worse"
_CLAIMS: dict[str, Callable[[JuryReport], bool]] = {
    _MEAN: says("Votes are predictions"),
    # The page says this whenever there is a model, whether or not there are verdicts.
    _DIFFER: lambda report: bool(report.model and report.model.beats_blind),
    _EFFECT: says("more than chance"),
    _GROUP: lambda report: bool(report.model and report.model.worst_group),
}


def _scenario(
    name: str, world: _World, false: tuple[str, ...] = (), true: tuple[str, ...] = ()
) -> Scenario:
    return Scenario(name=name, draw=world.draw, false=false, true=true, runs=200)


CALIBRATION = Calibration(
    claims=_CLAIMS,
    intervals={"effect": _effect, "verdict's band": _bands},
    scenarios=(
        _scenario(
            "labels that nothing predicts",
            _World(items=60, wording=0, bias=0, taste=0),
            false=(_MEAN, _DIFFER, _EFFECT, _GROUP),
        ),
        _scenario(
            "annotators all alike, and texts that say a little",
            _World(items=100, wording=0.65, bias=0, taste=0),
            false=(_DIFFER, _EFFECT, _GROUP),
            true=(_MEAN,),
        ),
        _scenario("annotators differ, and their groups do not", _World(), false=(_EFFECT, _GROUP)),
        _scenario(
            "the same with two skewed classes, and five labels a person",
            _World(items=200, annotators=240, cuts=(0.3,), bias=1.2),
            false=(_EFFECT, _GROUP),
            true=(_DIFFER,),
        ),
        _scenario(
            "few annotators, each with strong tastes of their own",
            _World(items=300, annotators=32, taste=1, noise=0.3),
            false=(_EFFECT, _GROUP),
        ),
        _scenario("one group is harsher", _World(country_bias=0.8), true=(_EFFECT,)),
        _scenario(
            "one group minds other words, and slips more",
            _World(country_taste=1, country_noise=0.4),
            true=(_EFFECT, _GROUP),
        ),
    ),
)
