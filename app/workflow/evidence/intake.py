"""Setting up a computed kind: the files, columns and settings that a team has chosen so far."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from app.errors import InputError
from app.evidence.choosing import Tables, wanted_in
from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Values
from app.models.accounts import User
from app.models.evidence import Artifact
from app.models.proposals import Purpose, Upload
from app.services import files
from app.services.database import operation
from app.services.profiles import profile_for
from app.tables.profile import Profile, ProfileOrder
from app.tables.source import Layout, TableSource
from app.workflow.core.access import Access, Right, authorize
from app.workflow.evidence.computations import Chosen
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import get_upload, uploads_of

_KEY = "setup"


class Setup(BaseModel):
    inputs: dict[str, Chosen] = {}
    # As they were typed. `Computed.settle` checks them.
    options: dict[str, Any] = {}
    # The inputs that the page showed when these choices were made, if they were others.
    inputs_shown: dict[str, Chosen] | None = None


def saved_setup(access: Access, artifact: Artifact) -> Setup:
    """What the team last chose, or else what the artifact was computed from."""
    if _KEY in artifact.workings:
        setup = Setup.model_validate(artifact.workings[_KEY])
    else:
        setup = _setup_of_computation(access, artifact)
    kept = _uploads(access)
    setup.inputs = {name: each for name, each in setup.inputs.items() if each.upload_id in kept}
    return setup


def _setup_of_computation(access: Access, artifact: Artifact) -> Setup:
    if artifact.computation is None:
        return Setup()
    provenance = artifact.computation.provenance
    ids = {upload.digest: upload.id for upload in _uploads(access).values()}
    return Setup(
        inputs={
            name: Chosen(ids[each.digest], each.sheet, each.header_row, Layout(each.layout))
            for name, each in provenance.inputs.items()
            if each.digest in ids
        },
        options={name: value for name, value in provenance.options.items() if value is not None},
    )


def _uploads(access: Access) -> dict[int, Upload]:
    return {upload.id: upload for upload in uploads_of(access, Purpose.TABLE)}


def profiles_of(access: Access, kind: Computed, setup: Setup) -> dict[str, Profile]:
    """Call this outside any transaction: a large table takes seconds, the first time."""
    return {
        wanted.name: _profile(access, kind, wanted, setup.inputs[wanted.name])
        for wanted in kind.inputs
        if wanted.is_table and wanted.name in setup.inputs
    }


def _profile(access: Access, kind: Computed, wanted: Input, chosen: Chosen) -> Profile:
    upload = get_upload(access, chosen.upload_id)
    source = TableSource(files.path_of(upload.digest), upload.name, chosen.sheet, chosen.header_row)
    order = ProfileOrder(source=source, purpose=wanted.name, wanted=wanted_in(kind, wanted))
    return profile_for(order)


def tables_of(access: Access, kind: Computed, setup: Setup) -> Tables:
    layouts = (each.layout for each in setup.inputs.values() if each.layout != Layout.LONG)
    return Tables(kind, profiles_of(access, kind, setup), next(layouts, Layout.LONG))


def with_proposals(access: Access, kind: Computed, given: Setup) -> Setup:
    """The choices, with proposals for whatever a new file or sheet leaves open.

    Call this outside any transaction.
    """
    inputs, shown = given.inputs, given.inputs_shown
    changed: set[str] = set()
    if shown is not None:
        inputs = {
            each.name: _as_read(access, kind, each, chosen, shown.get(each.name))
            for each in kind.inputs
            if (chosen := inputs.get(each.name))
        }
        changed = {
            each.name for each in kind.inputs if inputs.get(each.name) != shown.get(each.name)
        }
    setup = Setup(inputs=inputs, options=given.options)
    tables = tables_of(access, kind, setup)
    # A table that cannot be read is no reason to forget the columns chosen for the last one.
    if is_readable(tables, setup):
        setup.options = tables.completed(setup.options, changed)
    return setup


@operation
def save_setup(actor: User, number: int, artifact_id: int, setup: Setup) -> None:
    """Keep the choices. The artifact's result stays as it is."""
    artifact = artifact_of(authorize(actor, number, Right.EDIT), artifact_id)
    artifact.workings = artifact.workings | {_KEY: setup.model_dump(mode="json")}


def _as_read(
    access: Access, kind: Computed, wanted: Input, chosen: Chosen, before: Chosen | None
) -> Chosen:
    """The choice with its sheet, header row and layout, found anew for a new file or sheet."""
    if not wanted.is_table:
        return Chosen(chosen.upload_id)
    is_new = True
    if before is None or before.upload_id != chosen.upload_id:
        chosen = Chosen(chosen.upload_id)
    elif before.sheet != chosen.sheet and before.header_row == chosen.header_row:
        chosen, is_new = replace(chosen, header_row=None), before.layout == chosen.layout
    else:
        is_new = False
    profile = _profile(access, kind, wanted, chosen)
    layout = profile.layout if is_new else chosen.layout
    return Chosen(
        chosen.upload_id,
        profile.sheet,
        profile.header_row,
        layout if wanted.may_be_wide else Layout.LONG,
    )


def unreadable(tables: Tables) -> dict[str, str]:
    return {f"file-{name}": each.error for name, each in tables.profiles.items() if each.error}


def is_readable(tables: Tables, setup: Setup) -> bool:
    """Whether the files are there to choose columns from."""
    return not _problems_of_files(tables, setup)


def _problems_of_files(tables: Tables, setup: Setup) -> dict[str, str]:
    return unreadable(tables) | {
        f"file-{wanted.name}": f"{wanted.label}: choose a file."
        for wanted in tables.kind.inputs
        if wanted.required and wanted.name not in setup.inputs
    }


def needs_another_look(tables: Tables, seen: Setup, setup: Setup) -> bool:
    """Whether saving brought proposals or values that the team has not seen."""
    listing = (option.column for option in tables.kind.options if isinstance(option, Values))
    return seen.inputs != setup.inputs or any(
        seen.options[column] != setup.options.get(column)
        for column in listing
        if column in seen.options
    )


def problems_of(tables: Tables, setup: Setup) -> dict[str, str]:
    """All that stands in the way of computing: by `file-<input>`, or by the option's name."""
    if problems := _problems_of_files(tables, setup):
        return problems
    for option in filter(tables.applies, tables.kind.options):
        given = setup.options.get(option.name)
        if isinstance(option, Column) and option.required and not given:
            problems[option.name] = f"{option.label}: choose a column."
            continue
        try:
            option.settle(given)
        except InputError as error:
            problems[option.name] = str(error)
    return problems | _shared_columns(tables, setup.options)


def _shared_columns(tables: Tables, options: Mapping[str, Any]) -> dict[str, str]:
    """One column as both item and annotator, say, would give figures that mean nothing."""
    owners: dict[str, Column] = {}
    problems = {}
    for option in tables.kind.options:
        if isinstance(option, Column) and option.name in ("item", "annotator", "label"):
            column = options.get(option.name)
            if column and (owner := owners.setdefault(column, option)) is not option:
                problems[option.name] = (
                    f"“{column}” is already chosen under {owner.label}. Choose another column."
                )
    return problems


def options_to_run(tables: Tables, setup: Setup) -> dict[str, Any]:
    """The options for `start_computation`. What a wide table implies keeps its default name."""
    asked = filter(tables.applies, tables.kind.options)
    return {option.name: setup.options.get(option.name) for option in asked}
