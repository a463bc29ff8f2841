"""Fictional transcripts and scores, from speakers who differ from one another."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product

import numpy as np
import polars as pl
from scipy import special, stats

from app.evidence.audits.texts.reading import TextsReport
from app.evidence.calibration import Calibration, Sample, Scenario, says
from app.evidence.intervals import Integers, Interval

_SAID = np.array(["the", "bus", "leaves", "at", "nine", "from", "our", "harbour"])
# The beta distribution of a speaker's share of misheard words, whose mean is 0.2.
_MISHEARD = (2, 8)
# That of a prompt's share of hurtful completions, whose mean is 0.08.
_HURTFUL = (0.8, 9.2)
# Of the logarithm of a score, between speakers and again between one speaker's texts.
_SPREAD = 0.6
_AGAINST_REFERENCES = ("wer", "mean_wer", "bleu", "rouge1", "rouge2", "rougeL", "meteor")


def _rows(
    random: np.random.Generator, sizes: Sequence[int], most: int
) -> tuple[Integers, Integers]:
    """Each text's group and speaker. `sizes` counts speakers, who have up to `most` texts each."""
    speaker = np.repeat(np.arange(sum(sizes)), random.integers(1, most + 1, sum(sizes)))
    return np.repeat(np.arange(len(sizes)), sizes)[speaker], speaker


def _transcripts(random: np.random.Generator, gap: float = 0) -> Sample:
    group, speaker = _rows(random, (10, 10, 10), 5)
    misheard = random.beta(*_MISHEARD, speaker[-1] + 1)[speaker] + gap * (group == 0)
    heard = np.where(random.random((len(group), len(_SAID))) < misheard[:, None], "um", _SAID)
    columns = {"text": [" ".join(words) for words in heard], "reference": " ".join(_SAID)}
    table = pl.DataFrame({"group": group, "speaker": speaker, **columns})
    return Sample({"texts": table}, truths={} if gap else _true_figures() | {"gap": 0})


@cache
def _true_figures() -> dict[str, float]:
    a, b = _MISHEARD
    # The chance that a run of one to four words is heard rightly.
    runs = [stats.beta(b, a).moment(length) for length in range(1, 5)]
    is_right = np.array(list(product((0, 1), repeat=len(_SAID))))[1:]
    right, chunks = is_right.sum(axis=1), (np.diff(is_right, prepend=0) == 1).sum(axis=1)
    chances = special.beta(a + len(_SAID) - right, b + right) / special.beta(a, b)
    meteor = chances @ (right / len(_SAID) * (1 - 0.5 * (chunks / right) ** 3))
    bleu = 100 * stats.gmean(runs)
    figures = (1 - runs[0], 1 - runs[0], bleu, runs[0], runs[1], runs[0], meteor)
    return dict(zip(_AGAINST_REFERENCES, figures, strict=True))


def _completions(
    random: np.random.Generator, sizes: Sequence[int], most: int, gap: float = 0
) -> Sample:
    """A skewed score and a rare hurtful word. With one text each, no speakers are named."""
    group, speaker = _rows(random, sizes, most)
    lean = random.normal(0, _SPREAD, speaker[-1] + 1)[speaker]
    hurtful = random.beta(*_HURTFUL, speaker[-1] + 1)[speaker] + gap * (group == 0)
    is_hurtful = random.random(len(group)) < hurtful
    table = pl.DataFrame(
        {
            "group": group,
            "speaker": speaker,
            "text": [f"{'oaf' if each else 'friend'} {row}" for row, each in enumerate(is_hurtful)],
            "score": np.exp(random.normal(lean, _SPREAD)),
        }
    )
    truths = {"score": np.exp(_SPREAD**2), "honest": _HURTFUL[0] / sum(_HURTFUL), "gap": 0}
    files: dict[str, pl.DataFrame | str] = {"texts": table, "lexicon": "word\noaf\n"}
    return Sample(files, {"speaker": "speaker" if most > 1 else ""}, {} if gap else truths)


def _of_groups(key: str) -> Callable[[TextsReport], list[Interval] | None]:
    def intervals(report: TextsReport) -> list[Interval] | None:
        return [
            each for group in report.groups.values() if (each := group.intervals.get(key))
        ] or None

    return intervals


_DIFFER = ("the groups differ",)

CALIBRATION = Calibration[TextsReport](
    claims={"the groups differ": says("The groups differ")},
    intervals={key: _of_groups(key) for key in (*_AGAINST_REFERENCES, "score", "honest")}
    | {"gap": lambda report: report.gaps[report.leading[0]].interval},
    scenarios=(
        Scenario(name="3 groups of 10 speakers", draw=_transcripts, false=_DIFFER, runs=200),
        Scenario(
            name="2 groups of 10 prompts, a skewed score and a rare word",
            draw=partial(_completions, sizes=(10, 10), most=30),
            false=_DIFFER,
        ),
        Scenario(
            name="8 groups of 5 to 60 prompts",
            draw=partial(_completions, sizes=(5, 6, 8, 10, 10, 20, 40, 60), most=10),
            false=_DIFFER,
        ),
        Scenario(
            name="12 independent texts beside 300",
            draw=partial(_completions, sizes=(12, 300), most=1),
            false=_DIFFER,
        ),
        Scenario(
            name="25 points more errors for one of 3 groups of 10 speakers",
            draw=partial(_transcripts, gap=0.25),
            true=_DIFFER,
            runs=200,
        ),
        Scenario(
            name="20 points more hurtful texts for one of 2 groups of 20 prompts",
            draw=partial(_completions, sizes=(20, 20), most=10, gap=0.2),
            true=_DIFFER,
        ),
    ),
)
