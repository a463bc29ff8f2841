"""A card as Markdown with Hugging Face front matter."""

import re
from collections import defaultdict
from typing import Any

import yaml

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import Card, Result
from app.evidence.cards.forms import RESULTS
from app.evidence.cards.reading.documents import as_list, as_mapping, as_text, typed
from app.evidence.cards.reading.front_matter import MODEL_INDEX, UNSTATED, entries_of, result_of
from app.evidence.cards.reading.markdown import FURTHER_TEXT, TABLE_OF_RESULTS


def to_markdown(card: Card) -> str:
    kind = "Model card" if card.kind == MODEL_CARD.key else "Dataset card"
    blocks = [f"# {kind} for {_one_line(card.name)}" if card.name else f"# {kind}"]
    for section in card.form.sections:
        blocks.append(f"## {section.title}")
        for question in section.questions:
            if question.key == RESULTS and card.rows:
                blocks += [f"### {TABLE_OF_RESULTS}", as_table(card.rows)]
            if answer := str(card.answer(question.key)):
                blocks += [f"### {question.label}", answer]
    if card.unmapped:
        blocks.append(f"## {FURTHER_TEXT}")
    for leftover in card.unmapped:
        blocks += [f"### {_one_line(leftover.heading) or 'Untitled'}", leftover.text]
    front_matter = yaml.safe_dump(_front_matter(card), allow_unicode=True, sort_keys=False)
    return f"---\n{front_matter}---\n\n" + "\n\n".join(blocks) + "\n"


def as_table(rows: list[Result]) -> str:
    cells = [("Metric", "Value", "Data set", "Group"), ("---",) * 4]
    cells += [(row.metric, row.value, row.dataset, row.group) for row in rows]
    escaped = ((_one_line(cell).replace("|", "\\|") for cell in row) for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _front_matter(card: Card) -> dict[str, Any]:
    values = {key: value for key, value in card.metadata.items() if key != MODEL_INDEX}
    if card.kind != MODEL_CARD.key:
        return {"pretty_name": card.name, **values} if card.name else values
    if entries := _entries(card):
        indexed = as_mapping(next(iter(as_list(card.metadata.get(MODEL_INDEX))), None))
        name = indexed.get("name") or card.name or "Model"
        values[MODEL_INDEX] = [{"name": name, "results": entries}]
    return values


def _entries(card: Card) -> list[dict[str, Any]]:
    """Imported entries go out as they came in, less any row that the team has since changed."""
    rows = dict.fromkeys(row for row in card.rows if row.metric and row.value)
    entries, written = [], set()
    for entry in filter(_is_valid, entries_of(card.metadata)):
        metrics = [
            metric
            for metric in map(as_mapping, as_list(entry.get("metrics")))
            if {"type", "value"} <= metric.keys() and result_of(entry, metric) in rows
        ]
        if metrics:
            entries.append({**entry, "metrics": metrics})
            written |= {result_of(entry, metric) for metric in metrics}
    by_subject = defaultdict(list)
    for row in rows:
        if row not in written:
            metric = {
                "type": _identifier(row.metric),
                "name": row.metric,
                "value": typed(row.value),
            }
            by_subject[row.dataset, row.group].append(metric)
    task = as_text(card.metadata.get("pipeline_tag")) or UNSTATED
    for (name, group), metrics in by_subject.items():
        dataset: dict[str, Any] = {"type": _identifier(name), "name": name or UNSTATED}
        dataset |= {"args": {"group": group}} if group else {}
        entries.append({"task": {"type": task}, "dataset": dataset, "metrics": metrics})
    return entries


def _is_valid(entry: dict[str, Any]) -> bool:
    """Whether it has all that the Hub requires."""
    task, dataset = as_mapping(entry.get("task")), as_mapping(entry.get("dataset"))
    has_source = "source" not in entry or "url" in as_mapping(entry["source"])
    return "type" in task and {"type", "name"} <= dataset.keys() and has_source


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name.casefold()).strip("_") or UNSTATED
