"""The deconvolved metric report, after Gordon, Zhou, Patel, Hashimoto and Bernstein (CHI 2021)."""

from dataclasses import replace

from app.evidence.kinds import Computed
from app.evidence.options import CONFIRM, KEEP_LABEL, OUTCOME, Column, Input, Number, Values

METRIC_REPORT = Computed(
    key="metric_report",
    title="Metric report",
    question="How well does the model do against what individual people think?",
    inputs=(
        Input(
            name="labels",
            label="Labels",
            help="Every label that each annotator gave, before any vote or average.",
            example="item,annotator,label\nq1,a1,yes\nq1,a2,no\nq2,a1,no\nq2,a2,no\n",
            may_be_wide=True,
        ),
        Input(
            name="predictions",
            label="Predictions",
            help="The model's output for each item, unless it is in the table of labels.",
            example="item,score\nq1,0.62\nq2,0.08\n",
            required=False,
        ),
    ),
    options=(
        Column(
            name="item",
            label="Item",
            help="The column that says what was labelled.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="annotator",
            label="Annotator",
            help="The column that says who gave the label.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="label",
            label="Label",
            help="The column with the label that they gave.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="score",
            label="Score",
            help="The column with the model's score, which is higher for likelier positives.",
            tables=("predictions", "labels"),
        ),
        Column(
            name="predicted",
            label="Predicted label",
            help="In place of a score, the column with the label that the model chose.",
            tables=("predictions", "labels"),
        ),
        Values(
            name="positive",
            label="Positive labels",
            help="The labels that the model is meant to detect. Assumed for 1, yes and true.",
            column="label",
        ),
        OUTCOME,
        KEEP_LABEL,
        Number(
            name="threshold",
            label="Threshold",
            help="A score of this or more counts as positive. For scores from 0 to 1 it is 0.5 "
            "unless you say otherwise.",
            listed=False,
        ),
        Column(
            name="group",
            label="Annotator groups",
            help="Columns that describe the annotators, to test if a group is served worse.",
            tables=("labels",),
            repeatable=True,
        ),
        Number(
            name="flip_rate",
            label="Flip rate",
            help="The share of labels that are slips, if known from elsewhere. Shown as claimed.",
            minimum=0,
            maximum=1,
        ),
        replace(
            CONFIRM,
            choices={
                **CONFIRM.choices,
                "classes": "Classes: each number stands for a class, not for a point on a scale",
                "score": "Score: it is higher for likelier positives, whichever class was chosen",
            },
        ),
    ),
    alternatives=(("metrics.claim", "Our data cannot leave our site"),),
    function="app.evidence.metrics.report:compute",
    calibration="app.evidence.metrics.calibration:CALIBRATION",
    method_version=2,
    size=("items", "item"),
    model_key="predictions",
    view="app.evidence.metrics.view:values",
)
