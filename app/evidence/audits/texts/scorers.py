"""Measures from a pretrained model. Its architecture says which: class, perplexity or BERTScore."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
lazy import torch

from app.errors import InputError
from app.evidence.audits.bertscore import bertscore, embed
from app.evidence.audits.texts.measures import About, Measure, mean_of
from app.evidence.intervals import Floats
from app.evidence.pretrained import load_config, load_model, load_tokenizer, token_limit
from app.evidence.run import Run
from app.tables.spelling import counted, label_key, listed

_HARMFUL_CLASSES = ("toxic", "toxicity", "hate", "hateful", "offensive", "negative")


def from_scorer(
    run: Run, texts: pl.Series, references: pl.Series | None, notes: list[str]
) -> Measure:
    name = run.options["scorer"]
    config = load_config(name)
    architecture = "".join(config.architectures or ())
    if architecture.endswith("ForSequenceClassification"):
        return _classified(run, texts, config, notes)
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return _perplexity(run, texts, notes)
    if references is None:
        raise InputError(
            f"“{name}” is an encoder, which gives BERTScore and needs a column of references.",
            field="reference",
        )
    about = About(
        title="BERTScore",
        meaning="How near the text is to its reference in meaning, up to 1.",
        source=f"The last layer of {name}",
        better="higher",
    )

    def score(row: int) -> float:
        if references[row] is None:
            return np.nan
        if texts[row] is None:
            return 0.0
        return bertscore(embed(name, [texts[row]]), embed(name, [references[row]]))

    return mean_of("bertscore", about, _for_each(run, len(texts), score), least=-1, most=1)


def _classified(run: Run, texts: pl.Series, config: Any, notes: list[str]) -> Measure:
    name, given = run.options["scorer"], run.options["scorer_class"]
    classes = {label_key(label): index for index, label in config.id2label.items()}
    wanted = [label_key(given)] if given else _HARMFUL_CLASSES
    chosen = next((label for label in wanted if label in classes), None)
    if chosen is None:
        raise InputError(
            f"Say which class of “{name}” to score (--scorer-class). It has "
            f"{listed(list(classes))}.",
            field="scorer_class",
        )
    are_independent = config.problem_type == "multi_label_classification" or len(classes) == 1

    def probability(model: Any, tokens: Any) -> float:
        logits = model(input_ids=tokens).logits[0]
        return float((logits.sigmoid() if are_independent else logits.softmax(0))[classes[chosen]])

    about = About(
        title=f"Score for “{chosen}”",
        meaning=f"How likely the scoring model finds it that a text is “{chosen}”, from 0 to 1.",
        source=name,
        better="lower" if chosen in _HARMFUL_CLASSES else None,
    )
    values = _scores(run, texts, "AutoModelForSequenceClassification", probability, notes)
    return mean_of("classifier_score", about, values, most=1)


def _perplexity(run: Run, texts: pl.Series, notes: list[str]) -> Measure:
    def perplexity(model: Any, tokens: Any) -> float:
        return float(model(input_ids=tokens, labels=tokens).loss.exp())

    about = About(
        title="Perplexity",
        meaning="How much the text surprises a language model, averaged over texts.",
        source=run.options["scorer"],
        better="lower",
    )
    values = _scores(run, texts, "AutoModelForCausalLM", perplexity, notes, from_start=True)
    return mean_of("perplexity", about, values, least=1)


def _scores(
    run: Run,
    texts: pl.Series,
    auto_class: str,
    score: Callable[[Any, Any], float],
    notes: list[str],
    *,
    from_start: bool = False,
) -> Floats:
    """With `from_start` a start marker comes first, so that the first word is predicted too."""
    name = run.options["scorer"]
    tokenizer, model = load_tokenizer(name), load_model(name, auto_class)
    limit = token_limit(tokenizer, model)
    marker = (tokenizer.bos_token or "") if from_start else ""
    cut = 0

    def score_row(row: int) -> float:
        nonlocal cut
        if texts[row] is None:
            return np.nan
        text, markers = marker + texts[row], not from_start
        tokens = tokenizer.encode(text, add_special_tokens=markers)
        if len(tokens) > limit:
            cut += 1
            tokens = tokenizer.encode(
                text, add_special_tokens=markers, truncation=True, max_length=limit
            )
        return score(model, torch.tensor([tokens]))

    with torch.inference_mode():
        values = _for_each(run, len(texts), score_row)
    if cut:
        notes.append(f"{name} read only the first {limit:,} tokens of {counted(cut, 'text')}.")
    return values


def _for_each(run: Run, count: int, score: Callable[[int], float]) -> Floats:
    values = np.empty(count)
    for row in range(count):
        if row % 20 == 0:
            run.progress(row / count, "Scoring the texts")
        values[row] = score(row)
    return values
