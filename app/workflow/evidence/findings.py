"""The findings of many proposals at once, as the Evidence page of each lists them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.models.accounts import User
from app.models.evidence import Snapshot
from app.models.proposals import Proposal
from app.models.rounds import Round
from app.services.among import among
from app.services.database import db
from app.workflow.core.access import Right, authorize_all
from app.workflow.evidence.artifacts import Shown
from app.workflow.evidence.overview import flags_in
from app.workflow.proposals.revisions import evidence_of

# By the round's minimum figures, then by a revision's digest. Nothing else moves them, and
# working them out means reading all of the revision's evidence.
_known: dict[frozenset[tuple[str, float]], dict[str, list[str]]] = {}


def findings_in(actor: User, round_: Round, digests: Mapping[int, str]) -> dict[int, list[str]]:
    """Both are by proposal. `digests` are of latest revisions that the actor may read."""
    known = _known.setdefault(frozenset(round_.policy.minimum_figures.items()), {})
    if unknown := [number for number, digest in digests.items() if digest not in known]:
        known.update(dict(_work_out(actor, unknown)))
    return {number: known.get(digest, []) for number, digest in digests.items()}


def _work_out(actor: User, numbers: Collection[int]) -> Iterator[tuple[str, list[str]]]:
    load = [joinedload(Proposal.revision)]
    sent = {
        access.proposal.id: (access, revision)
        for access in authorize_all(actor, Right.READ, among(Proposal.id, numbers), load=load)
        if (revision := access.proposal.revision)
    }
    yield from ((each.digest, []) for _, each in sent.values() if not each.content.evidence)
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
        if entries:
            shown = [Shown(entry, evidence_of(texts[entry.digest]), revision) for entry in entries]
            yield revision.digest, [flag.text for flag in flags_in(access, shown, revision.content)]
