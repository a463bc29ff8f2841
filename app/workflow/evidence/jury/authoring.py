"""The team's work on its jury: seats from its own annotators, or a plan for recruiting them."""

from typing import Any

from pydantic import BaseModel

from app.errors import InputError, NotFound
from app.evidence.jury import JURY
from app.evidence.jury.queries import Query
from app.evidence.jury.roster import Roster
from app.evidence.jury.sheets import USUAL_SEATS, Sheet, check_size
from app.models.accounts import User
from app.models.evidence import Artifact, Computation
from app.services import files
from app.services.application import current_settings
from app.services.database import operation
from app.tables.source import TableSource
from app.tables.spelling import counted
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record_writing
from app.workflow.core.tags import Tag
from app.workflow.evidence import intake, setups
from app.workflow.evidence.artifacts import restate_result
from app.workflow.evidence.changes import COMPOSITION
from app.workflow.evidence.computations import start_computation, state_unmeasured
from app.workflow.evidence.jury.queries import answer_to
from app.workflow.proposals.draft_states import keep_state
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import get_upload


class Written(BaseModel):
    # The key of each sheet's row in the form, by which two people's changes are matched up.
    row_keys: list[str] = []
    chosen_by: str = ""
    consulted: str = ""

    def texts(self) -> dict[str, str]:
        return {"Who chose this jury": self.chosen_by, "Who was consulted": self.consulted}


class Composition(Written):
    sheets: list[Sheet] = []
    # What was typed in order to start the sheets afresh. The shares are by their fields' names.
    total: int | None = USUAL_SEATS
    shares: dict[str, str] = {}

    def texts(self) -> dict[str, str]:
        sheets = (
            f"{each.name}, for {each.condition.phrase}: {counted(each.seats, 'seat')}. "
            + each.reason
            for each in self.sheets
        )
        return {"Sheets": "\n".join(sheets)} | super().texts()


class PlannedSheet(BaseModel):
    who: str = ""
    seats: int = 0
    reason: str = ""


class Plan(Written):
    sheets: list[PlannedSheet] = [PlannedSheet(), PlannedSheet()]
    recruitment: str = ""

    def texts(self) -> dict[str, str]:
        sheets = (
            f"{each.who}: {counted(each.seats, 'seat')}. {each.reason}" for each in self.sheets
        )
        return {"Sheets": "\n".join(sheets), "Recruitment": self.recruitment} | super().texts()


JURY_PARTS: dict[type[Composition | Plan], str] = {Composition: COMPOSITION, Plan: "plan"}


def jury_of(access: Access, artifact_id: int) -> Artifact:
    artifact = artifact_of(access, artifact_id)
    if artifact.kind != JURY.key:
        raise NotFound
    return artifact


def saved_composition(artifact: Artifact) -> Composition:
    """What the team last wrote, or else what the artifact was computed with."""
    if saved := artifact.workings.get(JURY_PARTS[Composition]):
        return Composition.model_validate(saved)
    return composition_of(artifact.computation)


def composition_of(computation: Computation | None) -> Composition:
    options = computation.provenance.options if computation else {}
    return Composition(
        sheets=options.get("seats", []),
        chosen_by=options.get("chosen_by") or "",
        consulted=options.get("consulted") or "",
    )


def saved_plan(artifact: Artifact) -> Plan:
    return Plan.model_validate(artifact.workings.get(JURY_PARTS[Plan], artifact.content))


def saved_like(artifact: Artifact, written: Composition | Plan) -> Composition | Plan:
    return saved_plan(artifact) if isinstance(written, Plan) else saved_composition(artifact)


def ready_setup(access: Access, artifact: Artifact) -> setups.Setup | None:
    """The files and columns to compute from, once complete. Call this outside any transaction."""
    setup = intake.with_proposals(access, JURY, setups.saved_setup(access, artifact))
    tables = intake.tables_of(access, JURY, setup)
    if intake.problems_of(tables, setup):
        return None
    return setups.Setup(inputs=setup.inputs, options=intake.options_to_run(tables, setup))


def roster_of(access: Access, setup: setups.Setup) -> Roster:
    sources = {}
    for name, chosen in setup.inputs.items():
        upload = get_upload(access, chosen.upload_id)
        sources[name] = TableSource(
            files.path_of(upload.digest),
            upload.name,
            chosen.sheet,
            chosen.header_row,
            chosen.layout,
        )
    roster = answer_to(Query(sources=sources, options=JURY.settle(setup.options))).roster
    assert roster is not None
    return roster


@operation
def save_jury(actor: User, number: int, artifact_id: int, written: Composition | Plan) -> None:
    """Keep work in progress. A jury that was computed with other seats is then out of date."""
    access = authorize(actor, number, Right.EDIT)
    artifact = jury_of(access, artifact_id)
    keep_state(access, JURY_PARTS[type(written)], saved_like(artifact, written), written, artifact)
    kept: dict[str, Any] = {JURY_PARTS[type(written)]: written.model_dump(mode="json")}
    artifact.workings = artifact.workings | kept
    restate_result(artifact)
    record_writing(access, Tag.EVIDENCE_WRITTEN, f"Worked on {artifact.title}")


@operation
def compute_jury(
    actor: User,
    number: int,
    artifact_id: int,
    setup: setups.Setup,
    composition: Composition,
) -> None:
    save_jury(actor, number, artifact_id, composition)
    _require_authors(composition)
    options = {
        **setup.options,
        "encoder": current_settings().encoder,
        "seats": composition.sheets,
        "chosen_by": composition.chosen_by,
        "consulted": composition.consulted,
    }
    # Labels take the place of a plan to recruit.
    jury_of(authorize(actor, number, Right.EDIT), artifact_id).content = {}
    start_computation(actor, number, artifact_id, setup.inputs, options)


@operation
def state_plan(actor: User, number: int, artifact_id: int, plan: Plan) -> None:
    save_jury(actor, number, artifact_id, plan)
    sheets = [sheet for sheet in plan.sheets if sheet != PlannedSheet()]
    if not (seats := sum(sheet.seats for sheet in sheets)):
        raise InputError("Describe at least one kind of juror, and give them seats.")
    check_size(seats)
    _require_authors(plan)
    access = authorize(actor, number, Right.EDIT)
    state_unmeasured(
        access,
        jury_of(access, artifact_id),
        f"Planned: a jury of {counted(seats, 'seat')}, still to be recruited.",
        content=plan.model_copy(update={"sheets": sheets}).model_dump(
            mode="json", exclude={"row_keys"}
        ),
    )


def _require_authors(written: Written) -> None:
    if not written.chosen_by:
        raise InputError("Say who chose this jury.", field="chosen_by")
