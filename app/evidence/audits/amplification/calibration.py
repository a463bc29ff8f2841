"""Made-up training data and predictions, whose true skews are known."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from scipy import special, stats

from app.evidence.audits.amplification.report import AmplificationReport
from app.evidence.calibration import Calibration, Sample, Scenario, says


def _tables(
    rows: Sequence[int],
    training: Sequence[float],
    predicted: Sequence[float] | None = None,
    predicted_rows: int | None = None,
) -> Callable[[np.random.Generator], Sample]:
    """`rows` is for each label. The groups' shares are dealt to them anew for each label."""
    shares = np.array([training, predicted or training])
    truth = np.mean([_chance_to_lead(count, shares[0]) @ (shares[1] - shares[0]) for count in rows])

    def draw(random: np.random.Generator) -> Sample:
        order = np.argsort(random.random((len(rows), len(training))))
        label, group = np.indices(order.shape).reshape(2, -1)
        files = {}
        sizes = {"training": rows, "predicted": predicted_rows or rows}
        for (name, size), side in zip(sizes.items(), shares, strict=True):
            counts = random.multinomial(size, side[order]).ravel()
            files[name] = pl.DataFrame(
                {"label": label.repeat(counts), "group": group.repeat(counts)}
            )
        return Sample(files, truths={"amplification": float(truth)})

    return draw


def _chance_to_lead(rows: int, shares: np.ndarray) -> np.ndarray:
    """How far each group is expected to count as leading, by that many rows less one."""
    counts, even = np.arange(rows)[:, None], 1 / len(shares)
    sure = special.ndtr(
        (counts - (rows - 1) * even) / np.sqrt(max(rows - 1, 1) * even * (1 - even))
    )
    return np.asarray((stats.binom.pmf(counts, rows - 1, shares) * sure).sum(axis=0))


_GROWS, _SHRINKS, _NAMES = "the skew grows", "the skew shrinks", "it grows for a named label"
_ALL = (_GROWS, _SHRINKS, _NAMES)
_LONG_TAIL = [max(300 // rank, 1) for rank in range(1, 201)]

CALIBRATION = Calibration[AmplificationReport](
    claims={_GROWS: says("Yes."), _SHRINKS: says("No,"), _NAMES: says("clearly grows for")},
    intervals={"amplification": lambda report: report.interval},
    scenarios=(
        Scenario(
            name="100 labels of 20 rows, with a 55% skew that is copied",
            draw=_tables([20] * 100, [0.55, 0.45]),
            false=_ALL,
        ),
        Scenario(
            name="200 labels of 1 to 300 rows, in four groups, copied",
            draw=_tables(_LONG_TAIL, [0.5, 0.3, 0.15, 0.05]),
            false=_ALL,
        ),
        Scenario(
            name="two labels of 20 rows, with an 85% skew that is copied",
            draw=_tables([20] * 2, [0.85, 0.15]),
            false=_ALL,
        ),
        Scenario(
            name="60 labels of 200 rows and 25 predictions, with an 80% skew that is copied",
            draw=_tables([200] * 60, [0.8, 0.2], predicted_rows=25),
            false=_ALL,
        ),
        Scenario(
            name="even training data, and a skew that the model adds",
            draw=_tables([100] * 10, [0.5, 0.5], [0.7, 0.3]),
            false=(_GROWS, _SHRINKS),
        ),
        Scenario(
            name="100 labels of 20 rows, whose skew grows from 55% to 63%",
            draw=_tables([20] * 100, [0.55, 0.45], [0.63, 0.37]),
            true=(_GROWS,),
            false=(_SHRINKS,),
        ),
        Scenario(
            name="five labels of 100 rows, whose skew grows from 70% to 81%",
            draw=_tables([100] * 5, [0.7, 0.3], [0.81, 0.19]),
            true=(_GROWS, _NAMES),
        ),
        Scenario(
            name="20 labels of 50 rows, whose skew shrinks from 70% to 63%",
            draw=_tables([50] * 20, [0.7, 0.3], [0.63, 0.37]),
            true=(_SHRINKS,),
            false=(_GROWS,),
        ),
    ),
)
