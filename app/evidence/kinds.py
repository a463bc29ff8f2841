"""How a kind of evidence is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from app.evidence.options import Input, Option

if TYPE_CHECKING:
    from app.evidence.report import Report
    from app.evidence.run import Run


@dataclass(frozen=True, kw_only=True)
class Kind:
    # Stored in the database, and the name of its template in `evidence/kinds/`.
    key: str
    title: str
    # What it tells the panel, asked in plain words.
    question: str
    is_audit: bool = False
    # The endpoint of the page on which the team works on it.
    editor: str


@dataclass(frozen=True, kw_only=True)
class Computed(Kind):
    """A kind that is measured from the team's files. Its form, job, command and PDF follow."""

    editor: str = "intake.edit"
    inputs: tuple[Input, ...]
    options: tuple[Option, ...]
    # "module:name", imported only when it runs, since it brings the numerical libraries.
    function: str
    # Raised whenever the same inputs would give other figures.
    method_version: int = 1

    @property
    def secrets(self) -> set[str]:
        return {option.name for option in self.options if option.secret}

    def settle(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every option checked, with defaults filled in."""
        return {option.name: option.settle(given.get(option.name)) for option in self.options}

    def compute(self, run: "Run") -> "Report":
        function: Callable[[Run], Report] = resolve_name(self.function)
        return function(run)
