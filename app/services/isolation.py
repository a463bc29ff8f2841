"""Running a computation on stored files, and storing the files that it writes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from app.errors import InputError
from app.evidence.report import Provenance
from app.services import files
from app.services.application import current_settings
from app.services.processes import Limits, OnProgress, Stopped, run

_COMPUTE = "app.evidence.stored:compute"


@dataclass(frozen=True)
class Finished:
    result: dict[str, Any] | None = None
    team_result: dict[str, Any] | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    error: str = ""


def compute_in_process(kind: str, provenance: Provenance, on_progress: OnProgress) -> Finished:
    settings = current_settings()
    advice = "Remove the columns that it does not use, or try a sample of the items."
    limits = Limits(settings.computation_seconds, settings.computation_megabytes, advice)
    in_child = partial(run, _COMPUTE, limits=limits, on_progress=on_progress)
    return _finish(in_child, kind, provenance)


def compute_here(kind: str, provenance: Provenance) -> Finished:
    """With no limits and no new process, for inputs that we made ourselves."""
    return _finish(resolve_name(_COMPUTE), kind, provenance)


def _finish(compute: Callable[..., Any], kind: str, provenance: Provenance) -> Finished:
    paths = {name: files.path_of(each.digest) for name, each in provenance.inputs.items()}
    with TemporaryDirectory(prefix="esr-") as folder:
        try:
            result, team_result = compute(kind, provenance, paths, Path(folder))
        except (InputError, Stopped) as error:
            return Finished(error=str(error))
        outputs = {}
        for path in sorted(Path(folder).iterdir()):
            with path.open("rb") as stream:
                outputs[path.name] = files.store(stream).digest
    return Finished(result, team_result, outputs)
