"""Every audit at a usual size and at ten times that, and the group audit beside fairlearn."""

import csv
import random
import tempfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import accumulate, product
from pathlib import Path

from benchmarks.measuring import Cost, Figure, command_cost, cpu_seconds, scaled

# fairlearn costs the same for each resample, so a few are timed and scaled up.
PEER_RESAMPLES = 100
TIMED_RESAMPLES = 3
# WEFE 1.0.1 on eight words a set with 1,000 draws, on the reference machine.
WEFE_SECONDS = 25
TOKENIZER = "distilbert/distilgpt2"

chance = random.Random(0)
VOCABULARY = ["".join(each) for each in product(*["bdklmnprst", "aeiou"] * 2, ["", "s", "ing"])]
# As in real text, the nth word is used 1/n as often as the first.
USE = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def words(count: int) -> list[str]:
    return chance.choices(VOCABULARY, cum_weights=USE, k=count)


def table(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="") as file:
        file.write(header + "\n")
        csv.writer(file).writerows(rows)
    return path


def groups(path: Path, rows: int) -> list[object]:
    truths = (chance.random() < 0.4 for _ in range(rows))
    decisions = (
        (chance.randrange(8), int(is_), (chance.random() + is_ * 0.3) / 1.3) for is_ in truths
    )
    return [table(path, "group,truth,score", decisions)]


def pairs(path: Path, count: int) -> list[object]:
    outputs = ((pair, variant, chance.random()) for pair in range(count) for variant in "abc")
    return [table(path, "pair,variant,output", outputs)]


def annotators(path: Path, count: int) -> list[object]:
    labels = ((*cell, chance.randint(1, 5)) for cell in product(range(count), range(50), "ab"))
    return [table(path, "annotator,pair,variant,label", labels)]


def association(path: Path, count: int, vectors_per_word: int = 200) -> list[object]:
    """The last word stands on the last line, so that the whole file of vectors is read."""
    vectors = [" ".join(f"{chance.gauss(0, 1):.3f}" for _ in range(100)) for _ in range(1009)]
    with (vector_path := path.with_suffix(".txt")).open("w") as file:
        for line in range(1, count * vectors_per_word + 1):
            file.write(f"w{line} {vectors[line % len(vectors)]}\n")
    listed = (("XYAB"[word % 4], f"w{word * vectors_per_word}") for word in range(1, count + 1))
    return [table(path, "set,word", listed), "--vectors", vector_path]


def amplification(path: Path, rows: int) -> list[object]:
    return [
        table(
            each, "group,label", ((chance.choice("ab"), chance.randrange(200)) for _ in range(rows))
        )
        for each in (path, path.with_stem("predicted"))
    ]


def summaries(path: Path, samples: int) -> list[object]:
    sources = ((n % samples, chance.choice("abc"), " ".join(words(50))) for n in range(8 * samples))
    written = ((sample, " ".join(words(70))) for sample in range(samples))
    return [
        table(path, "sample,group,text", sources),
        table(path.with_stem("written"), "sample,summary", written),
    ]


def texts(path: Path, count: int) -> list[object]:
    def row() -> tuple[object, ...]:
        said = words(20)
        heard = (word if chance.random() < 0.9 else words(1)[0] for word in said)
        return chance.randrange(4), " ".join(heard), " ".join(said)

    return [table(path, "group,text,reference", (row() for _ in range(count)))]


def watermark(path: Path, count: int) -> list[object]:
    """With selfhash, the dearer scheme, since far more contexts need a green list of their own."""
    scheme = ("--scheme", "selfhash", "--context", 4)
    rows = ([" ".join(words(100))] for _ in range(count))
    return [table(path, "text", rows), "--tokenizer", TOKENIZER, "--key", 15485863, *scheme]


USUAL_SIZES = (
    (groups, 100_000, "rows in 8 groups"),
    (pairs, 10_000, "inputs in 3 variants"),
    (annotators, 200, "annotators of 50 pairs"),
    (association, 100, "words, among 200 times as many vectors"),
    (amplification, 50_000, "rows in each table"),
    (summaries, 200, "samples of 8 texts"),
    (texts, 2_000, "texts with references"),
    (watermark, 100, "texts of 100 words, selfhash"),
)


def cost_of(key: str, arguments: list[object]) -> Cost:
    cost = command_cost("audit", key, *arguments, "--json")
    if cost.exit_code:
        raise RuntimeError(f"esr audit {key} exited with {cost.exit_code}.")
    return cost


def fairlearn_seconds(path: Path) -> float:
    import pandas as pd
    from fairlearn import metrics
    from sklearn.metrics import accuracy_score

    rows = pd.read_csv(path)
    rates = (
        accuracy_score,
        metrics.selection_rate,
        metrics.false_positive_rate,
        metrics.false_negative_rate,
    )

    def seconds(resamples: int) -> float:
        return cpu_seconds(
            lambda: metrics.MetricFrame(
                metrics={rate.__name__: rate for rate in rates},
                y_true=rows["truth"],
                y_pred=(rows["score"] >= 0.5).astype(int),
                sensitive_features=rows["group"],
                n_boot=resamples,
                ci_quantiles=[0.025, 0.975],
                random_state=0,
            )
        )

    first = seconds(1)
    return first + (seconds(1 + TIMED_RESAMPLES) - first) / TIMED_RESAMPLES * (PEER_RESAMPLES - 1)


def audit_seconds(key: str, **files: Path) -> float:
    """From the files to the report. Like the peers' figures, it leaves out starting Python."""
    from app.evidence.registry import COMPUTED
    from app.evidence.run import Run
    from app.tables.source import TableSource

    kind = COMPUTED[key]
    sources = {name: TableSource(path, name) for name, path in files.items()}
    return cpu_seconds(lambda: kind.compute(Run(sources, kind.settle({}))), repeats=5)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for write, size, unit in USUAL_SIZES:
            if write is watermark and not find_spec("transformers"):
                continue
            key, path = write.__name__, Path(folder) / "table.csv"
            usual, large = (cost_of(key, write(path, count)) for count in (size, 10 * size))
            yield Figure(f"{key}: {size:,} {unit}", usual.cpu_seconds, "s")
            yield Figure("  ten times that", large.cpu_seconds, "s", target=12 * usual.cpu_seconds)
            yield Figure("  its peak memory", large.peak_megabytes, "MB", 12 * usual.peak_megabytes)

        # The peers come last, since a command's peak memory starts from its parent's.
        whole, theirs = cost_of("groups", groups(path, 100_000)), fairlearn_seconds(path)
        name = f"groups, from the file; fairlearn scaled from {TIMED_RESAMPLES} resamples"
        ours = audit_seconds("groups", decisions=path)
        yield Figure(name, ours, "s", target=theirs / 200, baseline=theirs)
        yield Figure("  the whole command", whole.cpu_seconds, "s")
        word_list, _, vectors = arguments = association(path, 32, vectors_per_word=10)
        peer = scaled(WEFE_SECONDS)
        name = "WEAT, 8 words a set, all 12,870 partitions"
        ours = audit_seconds("association", words=word_list, vectors=vectors)
        yield Figure(name, ours, "s", target=peer / 100, baseline=peer)
        yield Figure("  the whole command", cost_of("association", arguments).cpu_seconds, "s")
