"""The dossier as a ZIP: the records as the chain digested them, the files, and a manifest."""

import hashlib
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import sqlalchemy as sa

from app.evidence.report import Evidence
from app.models.accounts import User
from app.models.base import now
from app.models.core import Link
from app.services.database import db, snapshot
from app.workflow.core.access import Access, Right
from app.workflow.core.history.records import (
    EVENTS,
    RECORDS,
    REVISIONS,
    SNAPSHOTS,
    UPLOADS,
    Record,
    Stored,
)
from app.workflow.proposals.revisions import evidence_of, frozen_evidence
from app.workflow.reporting.auditing.dossier import enclosures_of
from app.workflow.reporting.auditing.submitted import submitted_documents, submitted_evidence
from app.workflow.reporting.verification import proposal_faults

Member = tuple[str, bytes]


def write_archive(access: Access, target: Path, pdf: bytes | None) -> None:
    """`pdf` is the dossier without its enclosures, or None if the auditor asked to leave it out."""
    access.require(Right.AUDIT)
    faults = proposal_faults(access.proposal.id, with_files=True)
    printed = [("dossier.pdf", pdf)] if pdf else []
    digests: dict[str, str] = {}
    with snapshot(), ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, content in chain(printed, _files(access), _records(access)):
            archive.writestr(name, content)
            digests[name] = hashlib.sha256(content).hexdigest()
        manifest = {
            "reference": access.proposal.reference,
            "made_at": now().isoformat(),
            "made_by": access.actor.name,
            "faults": faults,
            "files": digests,
            "tables": _tables(access),
        }
        archive.writestr("manifest.json", _json(manifest))
        archive.writestr("SHA256SUMS", "".join(f"{of}  {name}\n" for name, of in digests.items()))


def _files(access: Access) -> Iterator[Member]:
    return ((f"files/{name}", path.read_bytes()) for name, path in enclosures_of(access).items())


def _records(access: Access) -> Iterator[Member]:
    rows = _open_rows(access)
    snapshots, rows[SNAPSHOTS] = rows[SNAPSHOTS], []
    for row in snapshots:
        digest, text = row.values["digest"], row.values["text"]
        if (shown := evidence_of(text)) == Evidence.model_validate_json(text):
            rows[SNAPSHOTS].append(row)
            yield f"evidence/{digest}.json", text.encode()
        else:
            # 0.1.0 sealed items' texts into it. This copy cannot match the digest, hence its name.
            yield f"evidence/{digest}.without-texts.json", shown.model_dump_json().encode()
    for record, found in rows.items():
        if found:
            labelled = {record.label(row.key): row.values for row in found}
            yield f"records/{record.table.name}.json", _json(labelled)
    for row in rows[REVISIONS]:
        yield f"revisions/{row.values['number']}.json", row.values["text"].encode()
    yield "people.json", _json(_people_in(rows))
    links = sa.select(Link).filter_by(chain=access.proposal.id).order_by(Link.position)
    yield "chain.json", _json([_link(each) for each in db.session.scalars(links)])


def _open_rows(access: Access) -> dict[Record, list[Stored]]:
    """Work on the draft is on record too, but is the team's alone and is left out."""
    connection = db.session.connection()
    rows = {each: list(each.of_proposals(connection, [access.proposal.id])) for each in RECORDS}
    evidence, documents = submitted_evidence(access), {e.id for e in submitted_documents(access)}
    return rows | {
        EVENTS: [row for row in rows[EVENTS] if not EVENTS.is_private(row)],
        UPLOADS: [row for row in rows[UPLOADS] if row.values["id"] in documents],
        SNAPSHOTS: [row for row in rows[SNAPSHOTS] if row.values["digest"] in evidence],
    }


def _people_in(rows: dict[Record, list[Stored]]) -> dict[int, str]:
    ids = {
        row.values.get(key.parent.name)
        for record, found in rows.items()
        for key in record.table.foreign_keys
        if key.column.table.name == User.__tablename__
        for row in found
    }
    named = sa.select(User.id, User.name).where(User.id.in_(ids - {None})).order_by(User.id)
    return {each.id: each.name for each in db.session.execute(named)}


def _link(link: Link) -> dict[str, Any]:
    return {"position": link.position, "changes": link.changes, "seal": link.seal}


def _tables(access: Access) -> dict[str, str]:
    """The name of each table that a submitted result was computed from, by its digest."""
    entries = submitted_evidence(access).values()
    computed = (frozen_evidence(access.proposal.id, entry).provenance for entry in entries)
    return {file.digest: file.name for each in computed if each for file in each.inputs.values()}


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str).encode()
