"""How a team's saved choices differ from those that its result was computed with.

This reads no table, so it may be asked under the write lock.
"""

from collections.abc import Mapping
from typing import Any

from app.errors import InputError
from app.evidence.choosing import as_list
from app.evidence.jury.sheets import Seats, Sheet
from app.evidence.options import Choice, Column, Option, Values, Wording
from app.evidence.registry import COMPUTED
from app.evidence.report import InputRecord
from app.models.evidence import Artifact
from app.models.proposals import Upload
from app.services.database import db
from app.tables.spelling import label_key, name_key

# The keys of an artifact's workings that hold choices. Without them, the latest run's stand.
SETUP, COMPOSITION = "setup", "composition"


def changed_choices(artifact: Artifact) -> list[str]:
    """The labels of the files and options that differ."""
    if artifact.measured is None or artifact.computation is None:
        return []
    kind, then = COMPUTED[artifact.kind], artifact.measured.provenance
    latest = artifact.computation.provenance
    files = {name: each.model_dump(exclude={"name"}) for name, each in latest.inputs.items()}
    options = dict(latest.options)
    if setup := artifact.workings.get(SETUP):
        files = {name: _file_in(setup, name) for name in setup["inputs"]}
        options |= {
            each.name: setup["options"].get(each.name) for each in kind.options if each.drawn
        }
    if written := artifact.workings.get(COMPOSITION):
        options |= {name: written[name] for name in ("chosen_by", "consulted")}
        options["seats"] = written["sheets"]
    return [
        *(
            each.label
            for each in kind.inputs
            if not _is_same_file(then.inputs.get(each.name), files.get(each.name))
        ),
        *(
            each.label
            for each in kind.options
            if not _is_same_choice(each, then.options.get(each.name), options.get(each.name))
        ),
    ]


def _file_in(setup: Mapping[str, Any], name: str) -> dict[str, Any]:
    reading = dict(setup["inputs"][name])
    upload_id, shown = reading.pop("upload_id"), setup.get("inputs_shown")
    upload = db.session.get(Upload, upload_id)
    # Until the page is drawn again, the sheet and layout beside a new file are the last file's.
    is_new = shown is not None and shown.get(name, {}).get("upload_id") != upload_id
    return {"digest": upload.digest if upload else None, **({} if is_new else reading)}


def _is_same_file(then: InputRecord | None, now: Mapping[str, Any] | None) -> bool:
    if then is None or now is None:
        return then is None and now is None
    # A header row that was left to be found is filled in by the page.
    parts = then.model_dump(exclude={"header_row"} if then.header_row is None else None)
    return all(value == now[part] for part, value in parts.items() if part in now)


def _is_same_choice(option: Option, then: Any, now: Any) -> bool:
    if isinstance(option, Wording):
        return True
    if isinstance(option, Column) and not as_list(now) and then == option.settle(None):
        # The page leaves blank a column that the layout implies, or that the table lacks.
        return True
    try:
        return _meaning(option, then) == _meaning(option, now)
    except InputError:
        return bool(then == now)


def _meaning(option: Option, given: Any) -> object:
    """Equal for choices that are spelt or ordered differently, but give the same result."""
    settled = option.settle(given)
    match option:
        case Column():
            return {name_key(name) for name in as_list(option.name if given is None else settled)}
        case Values() | Choice():
            return {label_key(value) for value in as_list(settled)}
        case Seats():
            sheets = map(Sheet.model_validate, settled)
            return [(each.key, each.model_dump(exclude={"attributes"})) for each in sheets]
    return settled
