"""`esr verify`."""

import json
import logging
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
lazy from pypdf import PdfReader

from app.cli.settings import existing_settings, open_installation
from app.services.digests import digest_of_file
from app.services.templating import counted, day
from app.workflow.awards.letter_checks import letter_with_code, letter_with_digest
from app.workflow.reporting.verification import proposal_faults, verify_everything

# What was found, and the sentence that sums it up.
Answer = tuple[dict[str, Any], str]


@click.command()
@click.argument(
    "letter", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def verify(letter: Path | None, as_json: bool) -> None:
    """Check all history, files and digests, or one LETTER.

    Exits 1 on a mismatch, or if the letter no longer stands as it was written.
    """
    existing_settings()
    with open_installation().app_context():
        found, summary = _check_letter(letter) if letter else _check_everything()
    is_ok = not found["faults"] and found.get("stands", True)
    if as_json:
        click.echo(json.dumps({"ok": is_ok, **found, "notes": [summary]}))
    else:
        click.echo("\n".join([*found["faults"], summary]))
    sys.exit(0 if is_ok else 1)


def _check_everything() -> Answer:
    found = verify_everything()
    checked = f"{counted(found.proposals, 'proposal')} and {counted(found.files, 'file')}"
    result = counted(len(found.faults), "fault") if found.faults else "all is in order"
    return asdict(found), f"Checked {checked}: {result}."


def _check_letter(path: Path) -> Answer:
    letter = letter_with_digest(digest_of_file(path))
    if letter is None:
        original = letter_with_code(_code_in(path))
        fault = f"{path.name} was changed, or is not a letter that was released here."
        if original:
            fault = f"{path.name} is a changed copy of the letter of {original.reference}."
        unknown = dict.fromkeys(("reference", "date", "outcome", "stands", "status"))
        return unknown | {"faults": [fault]}, "Do not rely on it."
    found = {
        "reference": letter.reference,
        "date": letter.dated_on.isoformat(),
        "outcome": letter.outcome,
        "stands": letter.stands,
        "status": letter.status.name.lower(),
        "faults": proposal_faults(letter.number),
    }
    facts = f"{letter.reference}, {day(letter.dated_on)}, {letter.outcome}"
    return found, f"{path.name} is genuine: {facts}. {letter.status.sentence}"


def _code_in(path: Path) -> str:
    """Only to say which letter a changed file was made from, so a damaged file needs no answer."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with suppress(Exception):
        if metadata := PdfReader(path).metadata:
            return str(metadata["/Keywords"])
    return ""
