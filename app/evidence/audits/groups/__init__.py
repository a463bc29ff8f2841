"""The audit of a model's decisions, group by group."""

from dataclasses import replace

from app.evidence.kinds import Computed
from app.evidence.options import KEEP_LABEL, OUTCOME, Choice, Column, Input, Number, Values

_TABLES = ("decisions",)

GROUPS = Computed(
    key="groups",
    title="Group audit",
    question="Does the model work worse for some people, or favour some?",
    is_audit=True,
    inputs=(
        Input(
            name="decisions",
            label="Decisions",
            help="One row for each person or case: their group, what was true, and the model's "
            "score or answer.",
            example="group,truth,score\nTown,yes,0.81\nTown,no,0.22\nTown,no,0.58\n"
            "Country,yes,0.43\nCountry,yes,0.77\nCountry,no,0.12\n",
        ),
    ),
    options=(
        Column(
            name="group",
            label="Groups",
            help="The column that says which group each person is in. With several, their "
            "intersections are compared too.",
            tables=_TABLES,
            synonyms=("race", "ethnicity", "gender", "sex", "age_group"),
            repeatable=True,
            required=True,
        ),
        Column(
            name="truth",
            label="True outcome",
            help="The column with the right answer.",
            tables=_TABLES,
            synonyms=("label", "outcome", "actual", "target", "y_true"),
            required=True,
        ),
        Values(
            name="positive",
            label="Positive outcomes",
            help="What the model looks for. It is assumed for 1/0, yes/no and true/false.",
            column="truth",
        ),
        OUTCOME,
        replace(KEEP_LABEL, column="truth"),
        Column(
            name="score",
            label="Score",
            help="The column with the model's score, higher for a positive outcome.",
            tables=_TABLES,
            synonyms=("probability", "risk", "y_score"),
        ),
        Number(
            name="threshold",
            label="Threshold",
            help="A score at or above it is positive. For scores from 0 to 1 it is 0.5 unless "
            "you say otherwise.",
        ),
        Column(
            name="predicted",
            label="Predicted outcome",
            help="The column with the model's answer, in the same words as the true outcome.",
            tables=_TABLES,
            synonyms=("prediction", "decision", "y_pred"),
        ),
        Choice(
            name="favourable",
            label="Favourable outcome",
            help="Which answer a person would want: positive or negative. If you do not say, "
            "the report shows both.",
            choices={
                "positive": "What the model looks for, such as being offered a loan",
                "negative": "Its opposite, such as not being flagged as a risk",
            },
        ),
    ),
    function="app.evidence.audits.groups.report:compute",
    calibration="app.evidence.audits.groups.calibration:CALIBRATION",
    method_version=2,
    size=("overall.n", "row"),
)
