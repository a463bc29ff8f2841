"""One proposal's whole record, as a PDF that carries its letters and documents inside it."""

import re
from pathlib import Path

from app.models.base import now
from app.services import files
from app.services.application import current_settings
from app.services.pdf import Document, render_html
from app.services.templating import moment
from app.workflow.accounts.institution import get_institution
from app.workflow.awards.record import award_of
from app.workflow.awards.reports import reports_for
from app.workflow.core.access import Access, Right
from app.workflow.core.history import history_of
from app.workflow.core.history.chain import latest_link
from app.workflow.decisions.letters.reading import letters_for
from app.workflow.proposals.revisions import frozen_evidence, revisions_of
from app.workflow.proposals.themes import THEMES
from app.workflow.reporting.auditing.judged import judged_revision, name_of
from app.workflow.reporting.auditing.submitted import (
    fulfilments_of,
    submitted_documents,
    submitted_evidence,
)
from app.workflow.reporting.verification import proposal_faults
from app.workflow.review.discussions import threads_for
from app.workflow.review.meetings.lookup import items_about


def enclosures_of(access: Access) -> dict[str, Path]:
    """The letters and submitted PDFs that are still stored, by a name that any system accepts."""
    digests = {f"letter-{each.id}.pdf": each.digest for each in reversed(letters_for(access))}
    for upload in submitted_documents(access):
        stem = re.sub(r"\W+", "-", upload.name.removesuffix(".pdf"))[:50].strip("-")
        digests[f"document-{upload.id}-{stem}.pdf"] = upload.digest
    paths = {name: files.path_of(digest) for name, digest in digests.items()}
    return {name: path for name, path in paths.items() if path.is_file()}


def dossier_of(access: Access, with_enclosures: bool = True) -> Document:
    access.require(Right.AUDIT)
    proposal = access.proposal
    faults = proposal_faults(proposal.id, with_files=True)
    attached = enclosures_of(access) if with_enclosures else {}
    html = render_html(
        "reporting/auditing/dossier.html",
        access=access,
        proposal=proposal,
        faults=faults,
        head=latest_link(proposal.id),
        enclosures=list(attached),
        revisions=[judged_revision(access, each.number) for each in reversed(revisions_of(access))],
        threads=sorted(threads_for(access), key=lambda thread: thread.id),
        minuted=[item for item in items_about(access) if item.closed_at],
        award=award_of(proposal),
        fulfilments=fulfilments_of(access),
        reports=[report for report in reports_for(access) if report.filed_at],
        events=history_of(access)[::-1],
        evidence={
            digest: frozen_evidence(proposal.id, entry)
            for digest, entry in submitted_evidence(access).items()
        },
        name_of=name_of,
        themes=THEMES,
        institution=get_institution(),
        is_demo=current_settings().is_demo,
    )
    return Document(html, attached, made_at=moment(now(), proposal.round.zone))
