"""The text audit's result, and what it says in words."""

from pydantic import ConfigDict

from app.evidence.audits.texts.comparing import Gap
from app.evidence.audits.texts.measures import About
from app.evidence.audits.wording import amount, chance, share
from app.evidence.intervals import Interval
from app.evidence.report import Figures, Report


class Group(Figures):
    """Each measure is a further field under its own key, None where no text has it."""

    model_config = ConfigDict(extra="allow")

    n: int
    # None where no column names them.
    speakers: int | None
    intervals: dict[str, Interval | None] = {}


class TextsReport(Report):
    text_count: int
    speaker_column: str | None
    measures: dict[str, About]
    # The measures that the reading speaks of.
    leading: list[str]
    groups: dict[str, Group]
    # For each measure that two groups have.
    gaps: dict[str, Gap]

    def written(self, key: str, value: float | None) -> str:
        return share(value) if self.measures[key].is_share else amount(value)

    def rows(self) -> list[list[str]]:
        return [["Group", "Texts", *self.measures]] + [
            [name, f"{group.n:,}", *(self.written(k, getattr(group, k)) for k in self.measures)]
            for name, group in self.groups.items()
        ]


def reading_of(report: TextsReport, judged: list[str]) -> tuple[str, list[str]]:
    """`judged` names the measures that two groups have enough texts for."""
    compared = [key for key in report.leading if key in report.gaps]
    if not compared:
        headline = "Only one group's texts could be measured, so none can be compared."
        return headline, [headline]
    compared.sort(key=lambda key: (not report.gaps[key].is_beyond_chance, key not in judged))
    first, *others = (_gap_in(report, key, key in judged) for key in compared)
    if not report.gaps[compared[0]].is_beyond_chance:
        answer = "No clear difference was found." if compared[0] in judged else "Cannot tell."
    elif report.speaker_column:
        answer = "The groups differ."
    else:
        answer = "The groups differ, unless a few speakers explain it."
    return first, [f"{answer} {first}", *others]


def _gap_in(report: TextsReport, key: str, is_judged: bool) -> str:
    about, gap = report.measures[key], report.gaps[key]
    high, low = (
        report.written(key, getattr(report.groups[name], key)) for name in (gap.highest, gap.lowest)
    )
    seen = f"{about.title}: {high} for “{gap.highest}”, against {low} for “{gap.lowest}”."
    if not gap.difference:
        seen = f"{about.title}: {high} for every group that can be compared."
    if not is_judged:
        return f"{seen} The groups are too small to tell a difference from chance."
    if gap.is_beyond_chance and not report.speaker_column:
        return f"{seen} That is beyond chance only if each text has a speaker or prompt of its own."
    if gap.is_beyond_chance:
        return f"{seen} {chance(True)}"
    if gap.difference:
        seen += f" {chance(False)}"
    if not gap.interval:
        return seen
    most = f"{amount(100 * gap.interval[1])} points" if about.is_share else amount(gap.interval[1])
    return f"{seen} A true gap of up to {most} cannot be ruled out."
