"""`esr card`."""

import json
from pathlib import Path
from typing import Any

import click

from app.cli.analysis import PDF_FILE, READABLE_FILE, write_pdf
from app.evidence.cards import CARDS, MODEL_CARD
from app.evidence.cards.card import Card
from app.evidence.cards.exports import EXPORTS, export
from app.evidence.cards.exports.markdown import as_table
from app.evidence.cards.forms import RESULTS, Question, Section
from app.evidence.cards.importing import Reading
from app.evidence.cards.progress import is_answered, progress_of
from app.evidence.cards.reading import MAX_CARD_BYTES, read_card
from app.evidence.report import Evidence

_KINDS = {key.replace("_", "-"): key for key in CARDS}


@click.command()
@click.argument("file", type=READABLE_FILE)
@click.option(
    "--kind",
    type=click.Choice(list(_KINDS), case_sensitive=False),
    help="What the file is, where it does not tell.",
)
@click.option(
    "--to",
    type=click.Choice(list(EXPORTS), case_sensitive=False),
    help="Print the card in this format.",
)
@click.option("--json", "as_json", is_flag=True, help="Print what was found as JSON.")
@click.option("--pdf", type=PDF_FILE, help="Write it as a PDF too.")
def card(file: Path, kind: str | None, to: str | None, as_json: bool, pdf: Path | None) -> None:
    """Read a model card or datasheet, say what it leaves unanswered, or convert it."""
    with file.open("rb") as stream:
        reading = read_card(stream.read(MAX_CARD_BYTES + 1), file.name, _KINDS.get(kind or ""))
    found = reading.as_card()
    if pdf:
        title = found.name or CARDS[found.kind].title
        write_pdf(pdf, Evidence(kind=found.kind, title=title, content=found.model_dump()))
    if as_json and not to:
        click.echo(json.dumps(_described(reading, found), ensure_ascii=False, indent=2))
        return
    click.echo(export(found, to) if to else _summary(reading, found), nl=False)
    for note in filter(None, [*reading.notes, to and EXPORTS[to].gaps(found)]):
        click.echo(f"Note: {note}", err=True)


def _summary(reading: Reading, found: Card) -> str:
    progress = progress_of(found)
    lines = [f"{CARDS[found.kind].title}, read as {reading.format}. {progress.summary}", ""]
    for each in progress.sections:
        lines.append(f"{each.section.title}: {each.answered} of {len(each.asked)}")
        lines += [f"  Unanswered: {question.ask}" for question in each.unanswered]
    if found.unmapped:
        lines += ["", "Text that fits no question:"]
        lines += [f"  {leftover.heading or '(no heading)'}" for leftover in found.unmapped]
    return "\n".join(lines) + "\n"


def _described(reading: Reading, found: Card) -> dict[str, Any]:
    form = found.form
    answers = {key: _text(found, question) for key, question in form.questions.items()}
    sections = {section.key: _section_text(found, section) for section in form.sections}
    unanswered = [question.key for question in progress_of(found).unanswered]
    empty_sections = [key for key, text in sections.items() if not text]
    unfinished = [str(answer) for key, answer in found.answers.items() if not answers[key]]
    leftovers = [f"{each.heading}\n\n{each.text}".strip() for each in found.unmapped]
    return {
        "kind": found.kind.replace("_", "-"),
        "name": found.name,
        "format": reading.format,
        "sections": sections,
        "answers": answers,
        "results": [row.model_dump() for row in found.rows],
        "about_people": found.is_about_people,
        "choices": {key: each.choice for key, each in found.answers.items() if each.choice},
        "missing": empty_sections if found.kind == MODEL_CARD.key else unanswered,
        "unanswered": unanswered,
        # This includes the file's headings and prompts, so that no word of the file is lost.
        "unmapped": "\n\n".join(filter(None, [*leftovers, *unfinished, *reading.scaffolding])),
        "metadata": found.metadata,
        "notes": reading.notes,
    }


def _text(found: Card, question: Question) -> str:
    answer = found.answer(question.key)
    return str(answer) if answer.choice or is_answered(found, question) else ""


def _section_text(found: Card, section: Section) -> str:
    # Answers of yes or no are left out, and a passage that answers two questions is given once.
    texts = [_text(found, each) for each in section.questions if not each.yes_or_no]
    if found.rows and any(each.key == RESULTS for each in section.questions):
        texts.append(as_table(found.rows))
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
