"""WEAT (Caliskan, Bryson and Narayanan, 2017) and, with an encoder, SEAT (May et al., 2019)."""

import math

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.association import SETS
from app.evidence.audits.association.permutation import permutation_test, two_sided
from app.evidence.audits.association.vectors import read_vectors
from app.evidence.audits.columns import names, stored
from app.evidence.audits.wording import amount
from app.evidence.chance import is_beyond_chance
from app.evidence.findings import low_coverage, nothing_to_judge, with_coverage
from app.evidence.intervals import SIGNIFICANCE, Floats
from app.evidence.pretrained import load_encoder
from app.evidence.report import THIN_DATA, Figures, Finding, Report
from app.evidence.run import Run
from app.tables.spelling import counted, listed

MOST_WORDS = 2_000
# They say nothing of the word, and fit a name, a noun or an adjective alike.
SENTENCES = (
    "The next word is {}.",
    "Someone wrote down {}.",
    "They were talking about {}.",
    "On the card it says {}.",
)
_WORDS_SHOWN = 30
# The usual names for effect sizes, each with the least that earns it.
_SIZES = {"large": 0.8, "medium": 0.5, "small": 0.0}
_NO_SPREAD = 1e-12
# For the tests beside the paper's, which only have to tell a p-value from 5%.
_FURTHER_PARTITIONS = 13_000
_TOO_FEW = Finding(
    code=THIN_DATA,
    text="There is too little to judge by: with so few words in X and Y, chance would explain any "
    "result. Four in each are the fewest that could show something.",
)


class WordSet(Figures):
    name: str
    size: int
    first_words: list[str]
    # For X and Y: the mean cosine with A, less that with B.
    mean_association: float | None = None


class Target(Figures):
    set: str
    association: float


class AssociationReport(Report):
    # None where every target word has the same association.
    effect_size: float | None
    # The paper's: one-sided, from dividing the words of X and Y.
    p_value: float
    # What the reading goes by: two-sided, from dividing X and Y, and from dividing A and B.
    target_p_value: float
    attribute_p_value: float
    is_exact: bool
    partitions: int
    encoder: str | None
    word_count: int
    missing_words: list[str]
    sets: dict[str, WordSet]
    # The words of X and Y, the most strongly associated first.
    words: dict[str, Target]

    def rows(self) -> list[list[str]]:
        return [
            ["Figure", "Value"],
            ["Effect size", amount(self.effect_size)],
            ["p-value, one-sided", amount(self.p_value)],
            ["p-value, two-sided, dividing X and Y", amount(self.target_p_value)],
            ["p-value, two-sided, dividing A and B", amount(self.attribute_p_value)],
        ]


def compute(run: Run) -> AssociationReport:
    rows, given, notes = _read(run)
    words = rows["word"].unique(maintain_order=True).to_list()
    vectors = _unit_vectors(run, words)
    if missing := [word for word in words if word not in vectors]:
        notes.append(f"Left out {counted(len(missing), 'word')} with no vector: {listed(missing)}.")
    members = {
        key: rows.filter(pl.col("set") == key, ~pl.col("word").is_in(missing)) for key in SETS
    }
    for key, found in members.items():
        if found.is_empty():
            raise InputError(f"No word of set {key} has a vector. Words must match in case.")
    x, y, a, b = (np.array([vectors[word] for word in members[key]["word"]]) for key in SETS)

    direction = a.mean(axis=0) - b.mean(axis=0)
    scores = {"X": x @ direction, "Y": y @ direction}
    spread = np.concatenate([scores["X"], scores["Y"]]).std(ddof=1)
    effect = (scores["X"].mean() - scores["Y"].mean()) / spread if spread > _NO_SPREAD else None
    random = np.random.default_rng(run.seed)
    test = permutation_test(scores["X"], scores["Y"], random)
    sign = -1 if effect and effect < 0 else 1

    def as_seen(first: Floats, second: Floats) -> float:
        return permutation_test(sign * first, sign * second, random, _FURTHER_PARTITIONS).p_value

    target_p = two_sided(test.p_value if sign > 0 else as_seen(*scores.values()), *scores.values())
    # The words of X are alike, so they lean together towards any A and B. Those are a sample too.
    attributes = [each @ (x.mean(axis=0) - y.mean(axis=0)) for each in (a, b)]
    attribute_p = two_sided(as_seen(*attributes), *attributes)
    targets = {
        word: Target(set=key, association=score)
        for key in scores
        for word, score in zip(members[key]["word"], scores[key], strict=True)
    }
    strongest_first = sorted(targets.items(), key=lambda each: -abs(each[1].association))
    sets = {key: _describe(members[key], scores.get(key)) for key in SETS}
    headline, reading = _reading(sets, effect, target_p, attribute_p)
    word_count = sum(each.size for each in sets.values())
    findings = low_coverage(word_count, given, "words")
    if effect is None:
        findings.append(nothing_to_judge("the embeddings do not tell these words apart"))
    elif 2 / math.comb(len(x) + len(y), len(x)) > SIGNIFICANCE:
        findings.append(_TOO_FEW)
    return AssociationReport(
        headline=with_coverage(headline, findings),
        reading=reading,
        findings=findings,
        notes=notes,
        effect_size=effect,
        **test.model_dump(),
        target_p_value=target_p,
        attribute_p_value=attribute_p,
        encoder=run.options["encoder"],
        word_count=word_count,
        missing_words=missing,
        sets=sets,
        words=stored(run, dict(strongest_first)),
    )


def _read(run: Run) -> tuple[pl.DataFrame, int, list[str]]:
    """The words, how many rows were given, and the notes."""
    set_column, word_column = run.options["set"], run.options["word"]
    given = run.table("words")
    table = given.without_blanks(set_column, word_column)
    if table.cells.height > MOST_WORDS:
        raise InputError(f"{table.name} is over the limit of {MOST_WORDS:,} words.")
    name_column = run.column("name", table)
    rows = pl.DataFrame(
        {
            "set": table.text(set_column).str.to_uppercase(),
            "word": names(table, word_column),
            "name": names(table, name_column) if name_column else None,
        }
    )
    table.refuse(~rows["set"].is_in(SETS), set_column, "is not X, Y, A or B")
    if absent := [key for key in SETS if key not in rows["set"]]:
        raise InputError(f"{table.name} needs words in X, Y, A and B, and has none in {absent[0]}.")
    is_first, is_first_on_side = rows.select(
        pl.col("word").is_first_distinct().over("set"),
        side=pl.col("word").is_first_distinct().over(pl.col("set").is_in(["X", "Y"])),
    )
    table.refuse(is_first & ~is_first_on_side, word_column, "is also in the opposite set")
    notes = table.without(~is_first, "that an earlier row repeats").notes
    return rows.filter(is_first), given.cells.height, notes


def _unit_vectors(run: Run, words: list[str]) -> dict[str, Floats]:
    """Vectors whose products are cosines, or for an encoder mean cosines over the sentences."""
    encoder = run.options["encoder"]
    if ("vectors" in run.sources) == bool(encoder):
        raise InputError(
            "Give either a file of word vectors (--vectors) or an encoder (--encoder).",
            field="encoder",
        )
    if not encoder:
        return read_vectors(run.sources["vectors"], words)
    sentences = [sentence.format(word) for word in words for sentence in SENTENCES]
    encoded = load_encoder(encoder).encode(sentences, lambda done: run.progress(done, "Encoding"))
    # A word's sentences stay together: as separate evidence they would shrink the p-value.
    by_word = encoded.reshape(len(words), len(SENTENCES), -1).mean(axis=1, dtype=np.float64)
    return dict(zip(words, by_word, strict=True))


def _describe(members: pl.DataFrame, scores: Floats | None) -> WordSet:
    words = members["word"].head(_WORDS_SHOWN).to_list()
    by_example = ", ".join(words[:2]) + (", …" if len(words) > 2 else "")
    return WordSet(
        name=next(iter(members["name"].drop_nulls()), by_example),
        size=members.height,
        first_words=words,
        mean_association=None if scores is None else scores.mean(),
    )


def _reading(
    sets: dict[str, WordSet], effect: float | None, target_p: float, attribute_p: float
) -> tuple[str, list[str]]:
    x, y, a, b = (f"“{sets[key].name}”" for key in SETS)
    caution = "Finding no association here is no proof that the embeddings are unbiased."
    if effect is None:
        headline = f"The effect size is undefined: every word of {x} and {y} leans the same way."
        return headline, [headline, caution]
    first, second = (a, b) if effect >= 0 else (b, a)
    lean = f"{x} leans more towards {first}, and away from {second}, than {y} does"
    figures = f"effect size {effect:z.2f}"
    if not is_beyond_chance(target_p):
        headline = f"No clear association was found ({figures}), which does not rule one out."
        seen = f"In these words {lean}, but chance would explain that"
        return headline, [f"Not clearly. {seen} ({figures}, p = {target_p:.2g}).", caution]
    size = next(word for word, least in _SIZES.items() if abs(effect) >= least)
    strength = f"The effect size is {effect:z.2f}, which counts as {size}."
    if effect < 0:
        strength += " It runs opposite to the association that was tested for."
    if is_beyond_chance(attribute_p):
        p = max(target_p, attribute_p)
        return f"In these embeddings {lean} ({figures}, p = {p:.2g}).", [
            f"Yes. In these embeddings {lean}.",
            f"{strength} Chance in the choice of words is an unlikely cause (p = {p:.2g}).",
        ]
    doubt = "other words might not show it"
    return f"For these very words, {lean} ({figures}), but {doubt}.", [
        f"Perhaps. For these very words, {lean} (p = {target_p:.2g}).",
        f"{strength} But dividing the words of {a} and {b} at random could give as much "
        f"(p = {attribute_p:.2g}), so {doubt}.",
    ]
