"""A model's figures for each group and intersection, and the gaps between them."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import MOST_GROUPS
from app.evidence.audits.groups.decisions import Decisions, read_decisions
from app.evidence.audits.groups.gaps import Examination, Gaps, measure_gaps
from app.evidence.audits.groups.rates import FAVOURED, SMALLEST_COMPARED, Group, measure_group
from app.evidence.audits.groups.reading import Reading, read_out
from app.evidence.audits.groups.skill import direction, findings_on, only_answer
from app.evidence.audits.wording import share
from app.evidence.findings import low_coverage, nothing_to_judge, thin_data, with_coverage
from app.evidence.outcomes import OutcomeWords
from app.evidence.report import Report
from app.evidence.run import Run
from app.tables.spelling import counted

_IN_TERMINAL = {
    "selection_rate": "Selected",
    "accuracy": "Accuracy",
    "false_positive_rate": "False positives",
    "false_negative_rate": "False negatives",
}


class GroupsReport(Report):
    # What a positive outcome is, in the table's words.
    positive: str
    outcome: OutcomeWords
    threshold: float | None
    has_scores: bool
    favourable: str | None
    overall: Group
    groups: dict[str, Group]
    # By attribute.
    gaps: dict[str, Gaps]
    # Why no gap is given, for a model that does nothing.
    undefined: str | None
    # The attribute and the rate that the reading speaks of.
    leading: tuple[str, str]

    def rows(self) -> list[list[str]]:
        return [["Group", "Rows", *_IN_TERMINAL.values()]] + [
            [name, f"{group.n:,}", *(share(getattr(group, rate)) for rate in _IN_TERMINAL)]
            for name, group in (*self.groups.items(), ("All rows", self.overall))
        ]


def compute(run: Run) -> GroupsReport:
    decisions = read_decisions(run)
    notes, favourable = list(decisions.notes), run.options["favourable"]
    overall = measure_group("", decisions.outcomes, decisions.words)
    by_attribute = {
        attribute: _measure_each(attribute, names, decisions, notes)
        for attribute, names in _memberships(decisions).items()
    }
    groups = {name: group for each in by_attribute.values() for name, group in each.items()}
    if small := sum(group.is_small for group in groups.values()):
        notes.append(
            f"Left out of the gaps: {counted(small, 'group')} of under {SMALLEST_COMPARED} rows."
        )

    if undefined := _why_undefined(overall, decisions):
        gaps = dict.fromkeys(by_attribute, Gaps())
        headline = f"The model's fairness is undefined. {undefined}"
        reading = Reading(headline, [headline], (next(iter(gaps)), "selection_rate"))
    else:
        examination = Examination(
            attributes=len(by_attribute),
            outcomes=[favourable] if favourable else list(FAVOURED),
            may_pass=direction(overall) > 0,
            random=np.random.default_rng(run.seed),
        )
        gaps = {name: measure_gaps(each, examination) for name, each in by_attribute.items()}
        reading = read_out(groups, gaps, favourable, examination.may_pass, decisions.words)

    findings = [
        *low_coverage(overall.n, decisions.rows_given),
        *findings_on(overall, decisions.words),
    ]
    if undefined:
        findings.append(nothing_to_judge("every row gets the same answer"))
    elif not any(each.beyond_chance for each in gaps.values()):
        large = max(sum(not g.is_small for g in each.values()) for each in by_attribute.values())
        size = f"of {SMALLEST_COMPARED} rows or more"
        findings += thin_data(large, f"group {size}", 2, plural=f"groups {size}")
    meaning = f"A case counts as {decisions.words.yes} when {decisions.positive}."
    return GroupsReport(
        headline=with_coverage(reading.headline, findings),
        reading=[*reading.sentences, meaning],
        findings=findings,
        notes=notes,
        positive=decisions.positive,
        outcome=decisions.words,
        threshold=decisions.threshold,
        has_scores="score" in decisions.outcomes,
        favourable=favourable,
        overall=overall,
        groups=groups,
        gaps=gaps,
        undefined=undefined,
        leading=reading.leading,
    )


def _why_undefined(overall: Group, decisions: Decisions) -> str | None:
    """A model that gives one answer to everyone would pass every test."""
    if not (answer := only_answer(overall)):
        return None
    at = "" if decisions.threshold is None else f" at a threshold of {decisions.threshold:g}"
    said = decisions.words.of(answer)
    return f"It says {said} for every row{at}, so it makes no decisions to compare."


def _memberships(decisions: Decisions) -> dict[str, pl.Series]:
    """Each row's group by each attribute and by all together, under names that never clash."""
    columns = decisions.attributes
    if len(columns) == 1:
        return columns
    if pl.concat([names.unique() for names in columns.values()]).is_duplicated().any():
        columns = {attribute: f"{attribute}: " + names for attribute, names in columns.items()}
    together = pl.select(pl.concat_str(map(pl.lit, columns.values()), separator=" & ")).to_series()
    return columns | {" & ".join(columns): together}


def _measure_each(
    attribute: str, names: pl.Series, decisions: Decisions, notes: list[str]
) -> dict[str, Group]:
    """The largest first."""
    members = names.to_frame("group").with_row_index().group_by("group").agg("index", pl.len())
    members = members.sort("len", "group", descending=[True, False])
    if unlisted := members["len"][MOST_GROUPS:].to_list():
        if unlisted[0] >= SMALLEST_COMPARED:
            raise InputError(
                f"These columns have over {MOST_GROUPS} intersections that could be compared, "
                "which is the limit. Choose fewer columns of groups.",
                field="group",
            )
        notes.append(
            f"Not listed: the {counted(len(unlisted), 'smallest intersection')}, with "
            f"{counted(sum(unlisted), 'row')} in all."
        )
    return {
        name: measure_group(attribute, decisions.outcomes[rows], decisions.words)
        for name, rows in zip(members["group"][:MOST_GROUPS], members["index"], strict=False)
    }
