"""Purging tables, and explaining why what needs one can no longer be done."""

from collections.abc import Collection, Iterable

from sqlalchemy import select

from app.errors import Refusal
from app.evidence.registry import KINDS
from app.evidence.report import Evidence
from app.models.base import now
from app.models.evidence import Computation, ComputationState
from app.models.proposals import Proposal, Upload
from app.services.database import db
from app.services.printing.cache import discard_pdfs
from app.services.templating import day


def purge(tables: Collection[Upload], computations: Iterable[Computation]) -> set[str]:
    """Also purges what was made from them. Returns the digests of the files that may now go."""
    digests = {table.digest for table in tables}
    for table in tables:
        table.purged_at = now()
        discard_pdfs(table.proposal_id)
    for computation in computations:
        if reads_any(computation, digests):
            computation.purged_at, computation.team_result = now(), None
            computation.result = KINDS[computation.kind].without_texts(computation.result)
            if computation.state == ComputationState.FAILED:
                # The reason may quote a row.
                computation.message = "The reason was purged with the table."
            digests |= set(computation.outputs.values())
    return digests


def reads_any(computation: Computation, digests: Collection[str]) -> bool:
    return any(each.digest in digests for each in computation.provenance.inputs.values())


def purge_notice(proposal: Proposal, evidence: Evidence) -> str | None:
    """None while this proposal keeps all that the evidence was computed from, and all it left."""
    if evidence.provenance is None:
        return None
    uploads = select(Upload.digest, Upload.purged_at).filter_by(proposal_id=proposal.id)
    held = [(digest, purged_at) for digest, purged_at in db.session.execute(uploads)]
    if not any(purged_at for _, purged_at in held):
        return None
    computed = select(Computation.outputs, Computation.purged_at).filter_by(proposal_id=proposal.id)
    for outputs, purged_at in db.session.execute(computed):
        held += [(digest, purged_at) for digest in outputs.values()]
    inputs = {each.digest for each in evidence.provenance.inputs.values()}
    gone = inputs.union(evidence.outputs.values()) - {digest for digest, at in held if at is None}
    if not (dates := [at for digest, at in held if at and digest in gone]):
        return None
    return (
        f"The tables behind this were purged on {day(max(dates), proposal.round.zone)}, "
        "with the items' texts and all that concerned single annotators. The figures and digests "
        "remain, but nothing more can be computed from them."
    )


def require_unpurged(proposal: Proposal, evidence: Evidence) -> None:
    if notice := purge_notice(proposal, evidence):
        raise Refusal(notice)
