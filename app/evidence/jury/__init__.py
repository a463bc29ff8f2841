"""Jury learning: whose labels a model should follow."""

from app.evidence.kinds import Computed

JURY = Computed(
    key="jury",
    title="Jury composition",
    question="Whose judgement should the model follow?",
    inputs=(),
    options=(),
    function="app.evidence.jury.report:compute",
)
