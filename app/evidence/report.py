"""What a computation returns, and what is kept of any piece of evidence."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class Figures(BaseModel):
    """Part of a report. What is undefined is None, never NaN."""

    model_config = ConfigDict(allow_inf_nan=False)


# The finding that keeps a result from counting as supplied.
THIN_DATA = "thin_data"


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
