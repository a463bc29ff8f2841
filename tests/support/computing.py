"""Computing evidence at once, with no worker."""

from io import BytesIO

from app.evidence.registry import COMPUTED
from app.models.proposals import Purpose
from app.services.isolation import compute_here
from app.workflow.evidence.computations import Chosen, finish_computation, start_computation
from app.workflow.proposals.uploads import upload_file

_FINISHED = {}


def start(person, artifact, table, name="labels.csv", **options):
    upload = upload_file(person, artifact.proposal_id, Purpose.TABLE, name, BytesIO(table))
    inputs = {COMPUTED[artifact.kind].inputs[0].name: Chosen(upload.id)}
    return start_computation(person, artifact.proposal_id, artifact.id, inputs, options)


def finish(run):
    key = run.kind + run.provenance.model_dump_json()
    # The files that a run leaves belong to one test's installation.
    if key not in _FINISHED or _FINISHED[key].outputs:
        _FINISHED[key] = compute_here(run.kind, run.provenance)
    finish_computation(run.id, _FINISHED[key])


def compute(person, artifact, table, **options):
    finish(start(person, artifact, table, **options))
    return artifact
