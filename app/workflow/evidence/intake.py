"""Setting up a computed kind: what the chosen tables propose, and what still stands in the way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from app.errors import InputError
from app.evidence.choosing import Tables, wanted_in
from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Values
from app.evidence.outputs import required_threshold
from app.evidence.proposing import class_scores, completed, score_for_positive
from app.services import files
from app.services.profiles import profile_for
from app.tables.profile import Profile, ProfileOrder
from app.tables.source import Layout, TableSource
from app.workflow.core.access import Access
from app.workflow.evidence.computations import Chosen, for_a_page
from app.workflow.evidence.setups import Setup
from app.workflow.proposals.uploads import get_upload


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
        setup.options = completed(tables, setup.options, changed)
    return setup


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


def without_outdated(tables: Tables, seen: Setup, options: dict[str, Any]) -> dict[str, Any]:
    """A score that is one class's is proposed anew when another class is ticked as positive."""
    score = options.get("score")
    is_outdated = (
        options.get("positive") != seen.options.get("positive")
        and score == seen.options.get("score")
        and score in ("", *class_scores(tables, options))
        and not options.get("predicted")
        and score_for_positive(tables, options) not in (None, score)
    )
    return {name: each for name, each in options.items() if not (is_outdated and name == "score")}


def needs_another_look(tables: Tables, seen: Setup, setup: Setup) -> bool:
    """Whether saving brought proposals or values that the team has not seen."""
    if seen.inputs != setup.inputs or seen.options.keys() - setup.options.keys():
        return True
    listing = (option.column for option in tables.kind.options if isinstance(option, Values))
    return any(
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
    return problems | _shared_columns(tables, setup.options) | _no_threshold(tables, setup.options)


def _no_threshold(tables: Tables, options: Mapping[str, Any]) -> dict[str, str]:
    """The computation would ask too, but only once the team has left this page."""
    declared = {option.name: option for option in tables.kind.options}
    score = declared.get("score")
    if not isinstance(score, Column) or "threshold" not in declared:
        return {}
    column = tables.find(score, options.get("score") or "")
    is_settled = options.get("threshold") not in (None, "") or options.get("predicted")
    if is_settled or not (column and column.span):
        return {}
    try:
        required_threshold(column.span, None)
    except InputError as error:
        return {"threshold": for_a_page(str(error))}
    return {}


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
