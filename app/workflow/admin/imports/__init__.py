"""Bringing a table of people, or of selected proposals, into a round.

An import is planned row by row. The officer sees the plan, and then all of it is carried out or
none. A row that is already in the round is recognised, so a file can be imported again.
"""

import os
from decimal import Decimal
from typing import IO

from app.errors import InputError
from app.models.accounts import User
from app.services import files
from app.services.database import transaction
from app.services.templating import counted
from app.workflow.admin.imports import people, proposals
from app.workflow.admin.imports.plans import Plan
from app.workflow.admin.imports.reading import ImportFile, Rows, read_rows
from app.workflow.core.access import get_round
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.decisions.budget import budget_of, checking_budget_once

MAX_IMPORT_BYTES = 20 * 1000 * 1000

SUBJECTS = {"people": people.IMPORTER, "proposals": proposals.IMPORTER}


def keep_file(actor: User, round_id: int, name: str, stream: IO[bytes]) -> ImportFile:
    get_round(actor, round_id, to_change=True)
    if stream.seek(0, os.SEEK_END) > MAX_IMPORT_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_IMPORT_BYTES // 10**6} MB.")
    stream.seek(0)
    return ImportFile(files.store(stream).digest, name)


def read_import(subject: str, file: ImportFile) -> Rows:
    """Call this outside any transaction."""
    return read_rows(file, SUBJECTS[subject].columns)


def plan_import(actor: User, round_id: int, subject: str, rows: Rows) -> Plan:
    round_ = get_round(actor, round_id, to_change=True)
    lines = list(SUBJECTS[subject].plan(actor, round_, rows.records))
    warning = None
    if any(line.cost > 0 for line in lines):
        warning = budget_of(actor, round_).warning(sum((line.cost for line in lines), Decimal(0)))
    return Plan(lines, rows.notes, warning)


def run_import(actor: User, round_id: int, subject: str, rows: Rows) -> Plan:
    with transaction(), checking_budget_once():
        plan = plan_import(actor, round_id, subject, rows)
        if faulty := plan.faulty:
            raise InputError(f"Nothing was imported. Row {faulty[0].row}: {faulty[0].detail}")
        for line in plan.lines:
            if line.carry_out:
                line.carry_out()
        summary = f"Imported {subject} from {rows.file.name}: {counted(plan.changes, 'change')}"
        record_event(
            actor, None, Tag.IMPORT_MADE, summary, round_id=round_id, digest=rows.file.digest
        )
    return plan
