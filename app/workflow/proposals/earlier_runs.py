"""What the panel is told of the runs that came before a result."""

from collections import Counter

import sqlalchemy as sa

from app.evidence.registry import COMPUTED
from app.evidence.report import EarlierRun, EarlierRuns
from app.models.evidence import Artifact, Computation
from app.services.database import db

_AT_EACH_END = 20


def earlier_runs(artifact: Artifact, besides: Computation | None) -> EarlierRuns | None:
    """Each that gave figures. Those of a removed artifact pass to the others of its kind."""
    if artifact.kind not in COMPUTED:
        return None
    rows = db.session.execute(
        sa.select(Computation.id, Computation.headline, Computation.size, Artifact.id)
        .join(Artifact, Artifact.id == Computation.artifact_id)
        .where(
            Computation.proposal_id == artifact.proposal_id,
            Computation.kind == artifact.kind,
            Computation.headline.is_not(None),
            (Artifact.id == artifact.id) | Artifact.removed_at.is_not(None),
        )
        .order_by(Computation.id)
    )
    runs = Counter(
        (headline, size, owner != artifact.id)
        for run_id, headline, size, owner in rows
        if besides is None or run_id != besides.id
    )
    listed = [
        EarlierRun(headline=headline, size=size, times=times, was_removed=was_removed)
        for (headline, size, was_removed), times in runs.items()
    ]
    del listed[_AT_EACH_END:-_AT_EACH_END]
    return EarlierRuns(count=runs.total(), listed=listed) if runs else None
