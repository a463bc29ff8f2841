"""Bringing a table of people, or of selected proposals, into a round.

An import is planned row by row. The officer sees the plan, and then all of it is carried out or
none. A row that is already in the round is recognised, so a file can be imported again.
"""

import os
from decimal import Decimal
from functools import lru_cache
from typing import IO

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.services import files, locks
from app.services.database import lock_name, lock_proposals, transaction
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


# The confirmation reads the file that its preview has just read.
@lru_cache(maxsize=1)
def read_import(subject: str, file: ImportFile) -> Rows:
    """Call this outside any transaction."""
    return read_rows(file, SUBJECTS[subject].columns)


def plan_import(actor: User, round_id: int, subject: str, rows: Rows) -> Plan:
    round_ = get_round(actor, round_id, to_change=True)
    lines = list(SUBJECTS[subject].plan(actor, round_, rows.records))
    warning = None
    if any(line.cost > 0 for line in lines):
        warning = budget_of(actor, round_).warning(sum((line.cost for line in lines), Decimal(0)))
    return Plan(round_id, subject, rows, lines, warning)


def prepare_import(plan: Plan) -> list[object]:
    """Call this outside any transaction."""
    prepare = SUBJECTS[plan.subject].prepare
    return [prepare(line.change) for line in plan.lines if line.change]


def run_import(actor: User, plan: Plan, prepared: list[object]) -> None:
    """Carry out the very plan that was made, or nothing."""
    if faulty := plan.faulty:
        raise InputError(f"Nothing was imported. Row {faulty[0].row}: {faulty[0].detail}")
    importer, file = SUBJECTS[plan.subject], plan.rows.file
    with transaction(locks.BULK), checking_budget_once():
        lock_proposals([line.number for line in plan.lines if line.number])
        lock_name("accounts")
        round_ = get_round(actor, plan.round_id, to_change=True)
        for then, now in zip(
            plan.lines, importer.plan(actor, round_, plan.rows.records), strict=True
        ):
            if now != then:
                raise Refusal(
                    f"Nothing was imported, because what row {now.row} would do has just changed. "
                    "Look it over, then try again."
                )
        importer.carry_out(actor, round_, prepared)
        summary = f"Imported {plan.subject} from {file.name}: {counted(plan.changes, 'change')}"
        record_event(actor, None, Tag.IMPORT_MADE, summary, round_id=round_.id, digest=file.digest)
