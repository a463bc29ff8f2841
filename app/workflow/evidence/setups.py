"""The files, columns and settings that a team has chosen so far for a computed kind."""

from typing import Any

from pydantic import BaseModel

from app.evidence.options import Column
from app.models.accounts import User
from app.models.evidence import Artifact
from app.models.proposals import Purpose, Upload
from app.services.database import operation
from app.tables.source import Layout
from app.workflow.core.access import Access, Right, authorize
from app.workflow.evidence.artifacts import restate_result
from app.workflow.evidence.changes import SETUP
from app.workflow.evidence.computations import Chosen, computed_kind
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import uploads_of


class Setup(BaseModel):
    inputs: dict[str, Chosen] = {}
    # As they were typed. `Computed.settle` checks them.
    options: dict[str, Any] = {}
    # The inputs that the page showed when these choices were made, if they were others.
    inputs_shown: dict[str, Chosen] | None = None


def saved_setup(access: Access, artifact: Artifact) -> Setup:
    """What the team last chose, or else the choices of the latest run."""
    if SETUP in artifact.workings:
        setup = Setup.model_validate(artifact.workings[SETUP])
    else:
        setup = _setup_of_computation(access, artifact)
    kept = _uploads(access)
    setup.inputs = {name: each for name, each in setup.inputs.items() if each.upload_id in kept}
    return setup


def _setup_of_computation(access: Access, artifact: Artifact) -> Setup:
    if artifact.computation is None:
        return Setup()
    provenance = artifact.computation.provenance
    ids = {(upload.digest, upload.name): upload.id for upload in _uploads(access).values()}
    options = {name: value for name, value in provenance.options.items() if value is not None}
    # A column that was left out was sought under its own name, so no other is to be proposed.
    for option in computed_kind(artifact).options:
        if isinstance(option, Column) and option.name in provenance.options:
            options.setdefault(option.name, [option.name] if option.repeatable else option.name)
    return Setup(
        inputs={
            name: Chosen(upload_id, each.sheet, each.header_row, Layout(each.layout))
            for name, each in provenance.inputs.items()
            if (upload_id := ids.get((each.digest, each.name)))
        },
        options=options,
    )


def _uploads(access: Access) -> dict[int, Upload]:
    return {upload.id: upload for upload in uploads_of(access, Purpose.TABLE)}


@operation
def save_setup(actor: User, number: int, artifact_id: int, setup: Setup) -> None:
    """Keep the choices. A result that was computed with others is then out of date."""
    artifact = artifact_of(authorize(actor, number, Right.EDIT), artifact_id)
    artifact.workings = artifact.workings | {SETUP: setup.model_dump(mode="json")}
    restate_result(artifact)
