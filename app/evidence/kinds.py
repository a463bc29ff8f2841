"""How a kind of evidence is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from pkgutil import resolve_name
from typing import Any

from app.evidence.options import Column, Input, Option
from app.tables.source import Roles
from app.tables.spelling import counted
lazy from app.evidence.calibration import Calibration
lazy from app.evidence.report import TOO_LITTLE, Evidence, Flaw, Report
lazy from app.evidence.run import Run

# The option that every kind with a wide table has.
IGNORE = "ignore"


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
    # "module:name" of a function from an `Evidence` to what its template gets as `view`. It is
    # imported when first drawn, so that the server starts without what it may need.
    view: str | None = None
    # Returns a result without the texts and ids of the table's items, if it quotes any.
    hide_texts: Callable[[dict[str, Any]], dict[str, Any]] | None = None

    def view_of(self, evidence: Evidence) -> dict[str, Any]:
        return resolve_name(self.view)(evidence) if self.view else {}

    def has_newer_method_than(self, evidence: Evidence) -> bool:
        return False

    def without_texts(self, result: dict[str, Any] | None) -> dict[str, Any] | None:
        return self.hide_texts(result) if self.hide_texts and result else result


@dataclass(frozen=True, kw_only=True)
class Computed(Kind):
    """A kind that is measured from the team's files. Its form, job, command and PDF follow."""

    editor: str = "intake.edit"
    inputs: tuple[Input, ...]
    options: tuple[Option, ...]
    # "module:name", imported only when it runs, since it brings the numerical libraries.
    function: str
    # "module:name" of its `Calibration`, which tries its claims on nulls and planted effects.
    calibration: str
    # Raised whenever the same inputs would give other figures.
    method_version: int = 1
    # The dotted path in its result to the count of what was measured, and the noun for one.
    size: tuple[str, str] | None = None
    # The key of its result that is null where no model was measured, if it can run without one.
    model_key: str | None = None
    # Where the setup page leads in place of starting. That page starts the computation itself.
    next_step: str | None = None
    # Other ways to supply it, which the setup page offers: the endpoint, and the link's words.
    alternatives: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        wide = tuple(each.name for each in self.inputs if each.may_be_wide)
        if wide and all(option.name != IGNORE for option in self.options):
            ignore = Column(
                name=IGNORE,
                label="Columns that hold no labels",
                help="In a wide table, a column to leave out although it looks like the labels.",
                tables=wide,
                repeatable=True,
                # It may name an annotator.
                secret=True,
                listed=False,
            )
            object.__setattr__(self, "options", (*self.options, ignore))

    @property
    def secrets(self) -> set[str]:
        return {option.name for option in self.options if option.secret}

    def settle(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every option checked, with defaults filled in."""
        return {option.name: option.settle(given.get(option.name)) for option in self.options}

    def roles(self, options: Mapping[str, Any]) -> Roles:
        """The columns that settled options name."""
        main: dict[str, str] = {}
        attributes: list[str] = []
        for option in self.options:
            if isinstance(option, Column) and option.name != IGNORE:
                given = options.get(option.name) or option.name
                if option.name in ("item", "annotator", "label"):
                    main[option.name] = str(given)
                else:
                    attributes += given if isinstance(given, list) else [given]
        return Roles(**main, attributes=tuple(attributes), ignored=tuple(options.get(IGNORE) or ()))

    def has_newer_method_than(self, evidence: Evidence) -> bool:
        record = evidence.provenance
        return record is not None and record.method_version < self.method_version

    def flaw_in(self, result: Mapping[str, Any]) -> Flaw | None:
        """What keeps a result from counting as supplied, short of an exception."""
        if any(finding["code"] in TOO_LITTLE for finding in result.get("findings", ())):
            return Flaw.THIN_DATA
        return Flaw.NO_MODEL if self.model_key and result[self.model_key] is None else None

    def size_of(self, result: dict[str, Any]) -> str:
        if self.size is None:
            return ""
        path, noun = self.size
        count: Any = reduce(lambda part, key: part[key], path.split("."), result)
        return counted(count, noun)

    def calibrated_by(self) -> Calibration[Any]:
        calibration: Calibration[Any] = resolve_name(self.calibration)
        return calibration

    def compute(self, run: Run) -> Report:
        function: Callable[[Run], Report] = resolve_name(self.function)
        return function(replace(run, roles=self.roles(run.options)))
