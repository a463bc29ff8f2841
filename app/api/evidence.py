"""For a lab's pipeline: uploading files, importing cards and starting computations."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, WithJsonSchema
from werkzeug.datastructures import FileStorage

from app.api.routes import actor, call
from app.api.shapes import Answer, Id, Line, Request, Text
from app.evidence.cards.importing import OnClash
from app.evidence.registry import KINDS
from app.evidence.report import EarlierRuns, Flaw, Provenance
from app.models.accounts import Scope
from app.models.evidence import ComputationState
from app.models.proposals import Purpose
from app.tables.source import Layout
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.core.access import Right, authorize
from app.workflow.evidence import artifacts, computations, going_back, pipelines, wrong_uploads
from app.workflow.evidence.audits import offered_kinds
from app.workflow.proposals import revisions, uploads
from app.workflow.proposals.revisions import content_for

_ARTIFACTS = "/proposals/<int:number>/artifacts"
_ARTIFACT = f"{_ARTIFACTS}/<int:artifact_id>"

OptionValue = Text | int | float


class Parameter(Answer):
    name: str
    help: str
    required: bool
    repeatable: bool = False
    default: Any = None


class KindAnswer(Answer):
    key: str
    title: str
    question: str
    inputs: list[Parameter] = []
    """Empty for a card, which is imported and not computed."""
    options: list[Parameter] = []


class Kinds(Answer):
    items: list[KindAnswer]


class UploadRequest(Request):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: Annotated[FileStorage, WithJsonSchema({"type": "string", "format": "binary"})]
    purpose: Literal["table", "card"] = "table"
    """Whatever a computation reads is a table, and stays the team's alone."""


class UploadAnswer(Answer):
    id: int
    name: str
    digest: str
    size: int


class Uploads(Answer):
    items: list[UploadAnswer]


class ArtifactRequest(Request):
    kind: Annotated[Line, Field(json_schema_extra={"enum": list(KINDS)})]
    title: Line = ""


class ImportRequest(Request):
    upload_id: Id
    on_clash: OnClash | None = None
    """What to do where the card has another answer. Without it, a clash refuses the import."""


class InputRequest(Request):
    upload_id: Id
    sheet: Line | None = None
    header_row: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    layout: Layout = Layout.LONG


class ComputationRequest(Request):
    inputs: dict[Line, InputRequest]
    options: dict[Line, OptionValue | list[OptionValue] | None] = {}


class Progress(Answer):
    state: ComputationState
    progress: float
    message: str
    """What it is doing, or why it failed."""
    place: int | None = None
    """While it waits: 1 if it is the next to start. Teams take turns, so this can rise."""


class ArtifactSummary(Answer):
    id: int = Field(validation_alias="artifact_id")
    kind: str
    title: str
    supplied: bool
    summary: str
    flaw: Flaw | None
    """Why a result that was computed here does not count as supplied."""


class Artifacts(Answer):
    items: list[ArtifactSummary]


class LastGood(Answer):
    result: dict[str, Any]
    provenance: Provenance


class ArtifactAnswer(ArtifactSummary):
    content: dict[str, Any]
    """What the team wrote, such as a card's answers."""
    result: dict[str, Any] | None
    """What the kind's command prints with `--json`. Null unless the latest run succeeded."""
    provenance: Provenance | None
    """Null for a result that was claimed, and not measured here."""
    computation: Progress | None
    """For the team only."""
    last_good: LastGood | None = None
    """For the team, while the latest run is under way, has failed or was cancelled."""
    earlier_runs: EarlierRuns | None


def _describe(number: int, artifact_id: int) -> ArtifactAnswer:
    access = authorize(actor(), number, Right.READ)
    shown = artifacts.show_evidence(access, artifact_id)
    computation = revisions.artifact_of(access, artifact_id).computation if access.on_team else None
    found = shown.evidence
    result = found.result | (shown.team_result or {}) if found.result else None
    figures: dict[str, Any] = {"result": result, "provenance": found.provenance}
    if result and computation and computation.state != ComputationState.SUCCEEDED:
        # A program that polls `result` must not take the last run's figures for this one's.
        figures = {"result": None, "provenance": None, "last_good": figures}
    progress = Progress.model_validate(computation) if computation else None
    if progress:
        progress.place = computations.place_in_queue(computation)
    return ArtifactAnswer.model_validate(
        {**dict(shown.entry), **dict(found), **figures, "computation": progress}
    )


@call("GET /kinds", answer=Kinds)
def list_kinds() -> Kinds:
    """The kinds of artifact and audit that this server offers, with their inputs and options."""
    return Kinds(items=[KindAnswer.model_validate(kind) for kind in offered_kinds().values()])


@call("POST /proposals/<int:number>/uploads", Scope.EVIDENCE, answer=UploadAnswer, status=201)
def upload_file(number: int, form: UploadRequest) -> UploadAnswer:
    """Upload a table or a card. The same file under the same name gives the same id."""
    name, stream = form.file.filename or "", form.file.stream
    upload = uploads.upload_file(actor(), number, Purpose(form.purpose), name, stream)
    return UploadAnswer.model_validate(upload)


@call("GET /proposals/<int:number>/uploads", Scope.EVIDENCE, answer=Uploads)
def list_uploads(number: int) -> Uploads:
    """The team's files, the newest first."""
    held = uploads.uploads_of(authorize(actor(), number, Right.EDIT))
    return Uploads(items=[UploadAnswer.model_validate(each) for each in held])


@call("DELETE /proposals/<int:number>/uploads/<int:upload_id>", Scope.EVIDENCE, status=204)
def remove_upload(number: int, upload_id: int) -> str:
    """Delete an uploaded file, unless the draft or something that was sent rests on it."""
    remove_unless_needed(wrong_uploads.remove_upload(actor(), number, upload_id))
    return ""


@call(f"GET {_ARTIFACTS}", Scope.READ, Scope.EVIDENCE, answer=Artifacts)
def list_artifacts(number: int) -> Artifacts:
    """The team's working copies, or for anyone else what the latest revision holds."""
    content, _ = content_for(authorize(actor(), number, Right.READ))
    return Artifacts(items=[ArtifactSummary.model_validate(each) for each in content.evidence])


@call(f"POST {_ARTIFACTS}", Scope.EVIDENCE, answer=ArtifactAnswer, status=201)
def add_artifact(number: int, json: ArtifactRequest) -> ArtifactAnswer:
    """Add an empty artifact or audit."""
    return _describe(number, artifacts.add_artifact(actor(), number, json.kind, json.title).id)


@call(f"GET {_ARTIFACT}", Scope.READ, Scope.EVIDENCE, answer=ArtifactAnswer)
def get_artifact(number: int, artifact_id: int) -> ArtifactAnswer:
    """One artifact, with its result or how far its computation has got."""
    return _describe(number, artifact_id)


@call(f"DELETE {_ARTIFACT}", Scope.EVIDENCE, status=204)
def remove_artifact(number: int, artifact_id: int) -> str:
    """Remove an artifact from the draft. Revisions that hold it keep it."""
    artifacts.remove_artifact(actor(), number, artifact_id)
    return ""


@call(f"POST {_ARTIFACT}/imports", Scope.EVIDENCE, answer=ArtifactAnswer)
def import_card(number: int, artifact_id: int, json: ImportRequest) -> ArtifactAnswer:
    """Bring an uploaded file into a model card or datasheet."""
    pipelines.import_card(actor(), number, artifact_id, json.upload_id, json.on_clash)
    return _describe(number, artifact_id)


@call(f"PUT {_ARTIFACT}/computation", Scope.EVIDENCE, answer=ArtifactAnswer, status=202)
def start_computation(number: int, artifact_id: int, json: ComputationRequest) -> ArtifactAnswer:
    """Compute the artifact, and poll it. The panel will see the headline of every earlier run."""
    inputs = {name: computations.Chosen(**dict(each)) for name, each in json.inputs.items()}
    pipelines.compute(actor(), number, artifact_id, inputs, json.options)
    return _describe(number, artifact_id)


@call(f"DELETE {_ARTIFACT}/computation", Scope.EVIDENCE, status=204)
def cancel_computation(number: int, artifact_id: int) -> str:
    """Stop a computation that is queued or running."""
    computations.cancel_computation(actor(), number, artifact_id)
    return ""


@call(f"DELETE {_ARTIFACT}/changes", Scope.EVIDENCE, answer=ArtifactAnswer)
def discard_changes(number: int, artifact_id: int) -> ArtifactAnswer:
    """Go back to the files and choices of the last good result, which is then current again."""
    going_back.discard_changes(actor(), number, artifact_id)
    return _describe(number, artifact_id)
