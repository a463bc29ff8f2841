"""Computing a kind from stored files, as a server does in a child process."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from app.evidence.registry import COMPUTED
from app.evidence.report import Provenance
from app.evidence.run import Run
from app.tables.source import Layout, TableSource


def compute(
    kind: str,
    provenance: Provenance,
    paths: Mapping[str, Path],
    outputs: Path,
    progress: Callable[[float, str], None] = lambda share, activity: None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The result that readers see, and the part that only the team sees."""
    sources = {
        name: TableSource(paths[name], each.name, each.sheet, each.header_row, Layout(each.layout))
        for name, each in provenance.inputs.items()
    }
    # An option that is newer than the record takes its default.
    options = COMPUTED[kind].settle(provenance.options)
    run = Run(sources, options, provenance.seed, outputs, progress)
    report = COMPUTED[kind].compute(run)
    private = set(report.team_only)
    # Going through JSON text turns NaN into null, which a database can store.
    return (
        json.loads(report.model_dump_json(exclude=private)),
        json.loads(report.model_dump_json(include=private)),
    )
