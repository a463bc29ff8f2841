"""The process in which a server runs one computation. It reads an order, and leaves an answer."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from app.errors import InputError
from app.evidence.registry import COMPUTED
from app.evidence.report import Provenance
from app.tables.source import Layout, TableSource

_BELOW_THE_WEB_PROCESS = 10


class Order(BaseModel):
    kind: str
    provenance: Provenance
    paths: dict[str, Path]
    folder: Path

    @property
    def outputs(self) -> Path:
        return self.folder / "outputs"

    @property
    def answer(self) -> Path:
        return self.folder / "answer.json"

    @property
    def progress(self) -> Path:
        return self.folder / "progress.json"


class Progress(BaseModel):
    share: float = 0.0
    activity: str = "Starting"

    @classmethod
    def read(cls, order: Order) -> "Progress":
        path = order.progress
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()


class Answer(BaseModel):
    result: dict[str, Any] | None = None
    team_result: dict[str, Any] | None = None
    error: str = ""


def carry_out(order: Order) -> Answer:
    from app.evidence.run import Run

    def report_progress(share: float, activity: str) -> None:
        _write_whole(order.progress, Progress(share=share, activity=activity))

    provenance = order.provenance
    sources = {
        name: TableSource(
            order.paths[name], each.name, each.sheet, each.header_row, Layout(each.layout)
        )
        for name, each in provenance.inputs.items()
    }
    run = Run(sources, provenance.options, provenance.seed, order.outputs, report_progress)
    try:
        report = COMPUTED[order.kind].compute(run)
    except InputError as error:
        return Answer(error=str(error))
    private = set(report.team_only)
    return Answer(
        result=report.model_dump(mode="json", exclude=private),
        team_result=report.model_dump(mode="json", include=private),
    )


def _write_whole(path: Path, message: BaseModel) -> None:
    """The parent may read at any moment, and must never see half a message."""
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(message.model_dump_json().encode())
    unfinished.replace(path)


def _end_with_parent(parent: int) -> None:
    """A killed worker can no longer hold this process to its limits."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(int(sys.argv[1]),), daemon=True).start()
    os.nice(_BELOW_THE_WEB_PROCESS)
    received = Order.model_validate_json(sys.stdin.buffer.read())
    _write_whole(received.answer, carry_out(received))
