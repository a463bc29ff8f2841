"""How many findings the evidence of each revision has, as its Evidence page lists them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.models.accounts import User
from app.models.evidence import Snapshot
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.rounds import Round
from app.services.among import among
from app.services.database import db
from app.workflow.core.access import Right, authorize_all
from app.workflow.evidence.artifacts import Shown
from app.workflow.evidence.overview import flags_in
from app.workflow.proposals.revisions import evidence_of

# By the round's minimum figures, then by a revision's digest. Nothing else moves a count, and
# working one out means reading all of the revision's evidence.
_counts: dict[frozenset[tuple[str, float]], dict[str, int]] = {}


def count_findings(actor: User, round_: Round, digests: Mapping[int, str]) -> dict[int, int]:
    """Both are by proposal, and `digests` has that of the revision before the panel."""
    known = _counts.setdefault(frozenset(round_.policy.minimum_figures.items()), {})
    if unknown := [number for number, digest in digests.items() if digest not in known]:
        known.update(dict(_count(actor, unknown)))
    return {number: known.get(digest, 0) for number, digest in digests.items()}


def _count(actor: User, numbers: Collection[int]) -> Iterator[tuple[str, int]]:
    load = [joinedload(Proposal.cycle).joinedload(Cycle.revision)]
    sent = {
        access.proposal.id: (access, revision)
        for access in authorize_all(actor, Right.READ, among(Proposal.id, numbers), load=load)
        if (cycle := access.proposal.cycle) and (revision := cycle.revision)
    }
    yield from ((each.digest, 0) for _, each in sent.values() if not each.content.evidence)
    wanted = {entry.digest for _, each in sent.values() for entry in each.content.evidence}
    snapshots = db.session.execute(
        select(Snapshot.proposal_id, Snapshot.digest, Snapshot.text)
        .where(among(Snapshot.proposal_id, sent), among(Snapshot.digest, wanted))
        .order_by(Snapshot.proposal_id)
        .execution_options(yield_per=20)
    )
    for number, rows in groupby(snapshots, lambda row: row.proposal_id):
        texts, (access, revision) = {row.digest: row.text for row in rows}, sent[number]
        entries = revision.content.evidence
        shown = [Shown(entry, evidence_of(texts[entry.digest]), revision) for entry in entries]
        yield revision.digest, len(flags_in(access, shown, revision.content))
