"""A proposal with a jury composition, computed from the fictional gardening forum."""

from io import BytesIO

from app.demo.labels import fictional_labels
from app.evidence.jury import JURY
from app.evidence.run import Run
from app.jobs.running import run_waiting_jobs
from app.models.proposals import Purpose
from app.models.staffing import Duty
from app.tables.source import TableSource
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.uploads import upload_file
from app.workflow.staffing.assignments import assign
from app.workflow.staffing.declarations import declare_no_conflict
lazy from app.evidence.jury.report import study

SEATS = ["membership=Newcomer:7", "age=Under 35:3"]


def studied(path, outputs=None, **options):
    return study(Run({"labels": TableSource(path, path.name)}, JURY.settle(options), 0, outputs))


def start_jury(desk, proposal, labels=None, **options):
    artifact = add_artifact(desk.pi, proposal.id, "jury")
    table = BytesIO(labels or fictional_labels())
    upload = upload_file(desk.pi, proposal.id, Purpose.TABLE, "labels.csv", table)
    options = {"group": ["membership", "age"], "seats": SEATS, **options}
    start_computation(desk.pi, proposal.id, artifact.id, {"labels": Chosen(upload.id)}, options)
    return artifact


def jury_under_review(desk, **options):
    """The proposal, its jury, and a reader."""
    proposal = desk.proposal_at("preparing")
    artifact = start_jury(desk, proposal, **options)
    run_waiting_jobs()
    desk.advance(proposal, "preparing", "in_review")
    reader = desk.panelists[0]
    assign(desk.chair, proposal.id, Duty.READER, reader.id)
    declare_no_conflict(reader, proposal.id)
    return proposal, artifact, reader
