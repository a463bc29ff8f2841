"""The deconvolved metric report."""

from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Number, Values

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
        Column(name="item", label="Item", tables=("labels",), required=True),
        Column(name="annotator", label="Annotator", tables=("labels",), required=True),
        Column(name="label", label="Label", tables=("labels",), required=True),
        Column(name="score", label="Score", tables=("predictions", "labels")),
        Column(name="predicted", label="Predicted label", tables=("predictions", "labels")),
        Values(name="positive", label="Positive labels", column="label"),
        Number(name="threshold", label="Threshold", default=0.5),
        Column(name="group", label="Annotator groups", tables=("labels",), repeatable=True),
        Number(name="flip_rate", label="Flip rate", minimum=0, maximum=1),
    ),
    function="app.evidence.metrics.report:compute",
)
