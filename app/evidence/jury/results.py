"""What jury learning reports. None of it names an annotator or holds a label that one gave.

Results of the method's first version have no test against chance and no close calls.
"""

from typing import Any, overload

from app.evidence.jury.sheets import Sheet
from app.evidence.report import Figures, Report
lazy from app.evidence.jury.arrays import Flags, Floats

# Votes that differ by less than this are equal, whatever the order in which they were summed.
_ROUNDING = 1e-9


class Scale(Figures):
    lowest: float
    highest: float
    # A jury says yes when its mean vote is at or above this.
    threshold: float
    # With two classes, the labels that count as 1 and as 0. Empty for a scale of numbers.
    positive: list[str]
    negative: list[str]
    # The team's name for a yes, such as "offensive".
    outcome: str | None = None

    @property
    def span(self) -> float:
        return self.highest - self.lowest

    def vote(self, shares: Floats) -> Floats:
        """From the model's own scale, which runs from 0 to 1."""
        return self.lowest + self.span * shares

    @overload
    def reaches(self, vote: float) -> bool: ...
    @overload
    def reaches(self, vote: Floats) -> Flags: ...
    def reaches(self, vote: float | Floats) -> bool | Flags:
        return vote >= self.threshold - _ROUNDING

    def rounded(self, vote: float, step: float, start: float = 0) -> float:
        """To whole steps from `start`, but never across the threshold."""
        nearest = start + step * round((vote - start) / step)
        if self.reaches(nearest) != self.reaches(vote):
            nearest += step if self.reaches(vote) else -step
        return float(f"{nearest:.12g}")


class SeatedSheet(Sheet):
    annotators: int
    # Their share of the implicit jury.
    implicit_share: float


class Errors(Figures):
    """On held-out items: of the juror model, of it without annotators, and of the plain mean."""

    labels: int
    mae: float | None
    rmse: float | None
    blind_mae: float | None
    blind_rmse: float | None
    mean_mae: float | None
    mean_rmse: float | None


class ModelScore(Errors):
    items: int
    # Paired 95% intervals of how far the squared error lies below that of each.
    gain_over_mean: tuple[float, float]
    gain_over_blind: tuple[float, float]
    beats_mean: bool
    beats_blind: bool
    groups: dict[str, dict[str, Errors]]
    # Whether any group is missed by more than random groups are, and which if that is clear.
    groups_p_value: float | None = None
    worst_group: str | None = None


class Outcome(Figures):
    """What a jury makes of one text."""

    # The vote that decides. The first version went by the median.
    expected: float | None = None
    is_above: bool
    # Where 95% of real juries would vote, and whether that is on both sides of the threshold.
    # Where that is None, the model's error is not known, and the band covers only who is drawn.
    low: float
    high: float
    is_close: bool | None = None
    # Of the predicted votes of the juries that were drawn. These leave out the model's error.
    median: float
    drawn: tuple[float, float] | None = None
    share_above: float

    @property
    def vote(self) -> float:
        return self.median if self.expected is None else self.expected


class SheetVotes(Figures):
    name: str
    annotators: int
    # The predicted votes of its seats on the median jury. These are rounded, so that a juror
    # cannot be followed from one sheet to another.
    seats: list[float]
    # The spread within the group: the votes of its middle four fifths, and those who say yes.
    low: float
    high: float
    share_above: float


class Change(Figures):
    name: str
    before: int
    after: int


class Counterfactual(Figures):
    # The mean vote to be expected of the chosen seats, and of the nearest that cross the threshold.
    expected: float
    expected_after: float | None
    # Empty where no seats would.
    changes: list[Change]


class Verdict(Figures):
    # Counted from 1 among the items with a text. None for a text that was typed.
    number: int | None
    # Here and in a flip, an item's id and text are None where they are hidden.
    item: str | None
    text: str | None
    # The condition of the jury that heard it, if it has one.
    heard_as: str = ""
    # None for a text unlike the table's.
    chosen: Outcome | None = None
    # None where the data show no difference between jurors.
    implicit: Outcome | None = None
    sheets: list[SheetVotes] = []
    counterfactual: Counterfactual | None = None


class Flip(Figures):
    number: int
    item: str | None
    text: str | None
    implicit: float
    chosen: float
    is_close: bool | None = None


class Chance(Figures):
    # The 95% range of how many verdicts change when groups are shuffled among annotators.
    changed: tuple[int, int]
    is_exceeded: bool
    # The 95% interval of the share that this jury changes, over annotators and items.
    interval: tuple[float, float]


class Effect(Figures):
    items: int
    changed: int
    # Of those, how many the chosen jury puts at or above the threshold.
    raised: int
    # Those that move furthest.
    flips: list[Flip]
    # How many items each conditional jury hears, by its condition.
    heard: dict[str, int]
    # How many of the changed verdicts are close calls.
    close: int | None = None
    chance: Chance | None = None


class JuryReport(Report):
    labels: int
    items: int
    annotators: int
    scale: Scale
    implicit_jury: dict[str, dict[str, float]]
    group_sizes: dict[str, dict[str, int]]
    sheets: list[SeatedSheet]
    # Groups with no seats, to which a reader may move some.
    spare_sheets: list[SeatedSheet]
    chosen_by: str
    consulted: str
    model: ModelScore | None = None
    shows_verdicts: bool = False
    changed_share: float | None = None
    changed_share_by_chance: tuple[float, float] | None = None
    effect: Effect | None = None
    verdicts: list[Verdict] = []

    def rows(self) -> list[list[str]]:
        rows = [["Group", "Annotators", "Implicit share", "Seats", "MAE", "Blind MAE"]]
        if self.model:
            rows.append(["Everyone", f"{self.annotators:,}", "", "", *_errors(self.model)])
        for attribute, shares in self.implicit_jury.items():
            errors = self.model.groups.get(attribute, {}) if self.model else {}
            for name, share in shares.items():
                size = f"{self.group_sizes[attribute][name]:,}"
                rows.append(
                    [f"{name} ({attribute})", size, f"{share:.1%}", "", *_errors(errors.get(name))]
                )
        for sheet in self.sheets:
            figures = f"{sheet.annotators:,}", f"{sheet.implicit_share:.1%}", str(sheet.seats)
            kind = "Conditional sheet" if sheet.condition else "Sheet"
            rows.append([f"{kind}: {sheet.name}", *figures, "", ""])
        return rows


def hide_texts(result: dict[str, Any]) -> dict[str, Any]:
    def hidden(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [each | {"item": None, "text": None} for each in entries]

    effect = result["effect"] and result["effect"] | {"flips": hidden(result["effect"]["flips"])}
    return result | {"effect": effect, "verdicts": hidden(result["verdicts"])}


def _errors(errors: Errors | None) -> list[str]:
    figures = (errors.mae, errors.blind_mae) if errors else (None, None)
    return ["" if figure is None else f"{figure:.3f}" for figure in figures]
