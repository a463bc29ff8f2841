"""One run of a computed kind: what its function is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.tables.reading import read_table
from app.tables.source import Roles, TableSource
from app.tables.table import Table


@dataclass(frozen=True)
class Run:
    sources: Mapping[str, TableSource]
    # As `Computed.settle` returns them.
    options: Mapping[str, Any]
    seed: int = 0
    # Files written here are stored with the result. None where nothing will be kept.
    outputs: Path | None = None
    # Called with the share that is done, and what is being done.
    progress: Callable[[float, str], None] = field(default=lambda share, activity: None)
    # The columns that the options name. `Computed.compute` fills this in.
    roles: Roles = field(default_factory=Roles)

    def table(self, name: str, *, trim: bool = True) -> Table:
        """An input in long form. Without `trim`, cells keep their spaces, as a tokenizer needs."""
        return read_table(self.sources[name], self.roles, trim=trim)

    def column(self, option: str, table: Table) -> str | None:
        """The column that an optional `Column` names, or else the one that has its name."""
        given: str | None = self.options[option]
        return table.find(option) if given is None else given or None

    def columns(self, option: str, table: Table) -> list[str]:
        """The same for a repeatable `Column`."""
        given: list[str] | None = self.options[option]
        if given is not None:
            return given
        return [found] if (found := table.find(option)) else []
