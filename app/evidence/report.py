"""What a computation returns, and what is kept of any piece of evidence."""

from enum import StrEnum, auto
from operator import not_
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field


class Figures(BaseModel):
    """Part of a report. What is undefined is None, never NaN."""

    model_config = ConfigDict(allow_inf_nan=False)


# The findings that keep a result from counting as supplied.
THIN_DATA, NOTHING_TO_JUDGE = TOO_LITTLE = ("thin_data", "nothing_to_judge")


class Flaw(StrEnum):
    """Why a result that was computed here does not count as supplied."""

    OUT_OF_DATE = auto()
    THIN_DATA = auto()
    NO_MODEL = auto()

    @property
    def reason(self) -> str:
        return {
            Flaw.OUT_OF_DATE: "its files or choices have changed since it was computed",
            Flaw.THIN_DATA: "its data show too little to judge by",
            Flaw.NO_MODEL: "it measures the labels, but no model",
        }[self]


class Finding(Figures):
    """A fact to know before trusting the figures. It accuses nobody."""

    code: str
    text: str


class Report(Figures):
    """The result of a computed kind, and the object that its command prints with `--json`."""

    # Fields that could identify an annotator. They are stored apart, for the team alone.
    team_only: ClassVar[frozenset[str]] = frozenset()

    # One sentence with the main figures, for checklists and letters.
    headline: str
    # Two or three sentences that someone with no statistics can act on.
    reading: list[str]
    findings: list[Finding] = []
    notes: list[str] = []

    def rows(self) -> list[list[str]]:
        """The main figures as a table for the terminal, its header first."""
        return []


class InputRecord(BaseModel):
    name: str
    digest: str
    sheet: str | None = None
    header_row: int | None = None
    layout: str = "long"


class Provenance(BaseModel):
    """All that is needed to compute a result again."""

    inputs: dict[str, InputRecord]
    options: dict[str, Any]
    seed: int
    method_version: int

    def without(self, secrets: set[str]) -> Provenance:
        shown = {name: value for name, value in self.options.items() if name not in secrets}
        return self.model_copy(update={"options": shown})


class EarlierRun(BaseModel):
    headline: str
    # What it measured, such as "240 items".
    size: str
    # How many runs gave just this.
    times: int = 1
    # Whether it was made under another artifact of the kind, which the team has since removed.
    was_removed: bool = False


class EarlierRuns(BaseModel):
    count: int
    # Oldest first. Of very many, only the first and the last are here.
    listed: list[EarlierRun]


class Evidence(BaseModel):
    """An artifact or audit as anyone who reads the proposal may see it. Revisions freeze this."""

    kind: str
    title: str
    # What the team wrote: a card's answers, or a planned jury.
    content: dict[str, Any] = {}
    result: dict[str, Any] | None = None
    # None for a result that was not computed here, which is then shown as claimed.
    provenance: Provenance | None = None
    # The digests of files that the computation left, such as a fitted model, by name.
    outputs: dict[str, str] = {}
    # The rest are not written while empty, so that older evidence keeps its digest.
    earlier_runs: EarlierRuns | None = Field(default=None, exclude_if=not_)
    # Why the result is no longer current. Only the team sees such a result.
    out_of_date: str = Field(default="", exclude_if=not_)
