"""Compute a piece of evidence."""

from functools import partial

from app.models.evidence import Computation
from app.services.database import db
from app.services.isolation import Finished, compute_in_process
from app.workflow.evidence.computations import finish_computation, report_progress


def run(computation_id: int) -> None:
    if not report_progress(computation_id, 0.0, "Starting"):
        return
    computation = db.session.get_one(Computation, computation_id)
    on_progress = partial(report_progress, computation_id)
    finished = compute_in_process(computation.kind, computation.provenance, on_progress)
    finish_computation(computation_id, finished)


def fail(computation_id: int, message: str) -> None:
    finish_computation(computation_id, Finished(error=message))
