"""The audit of whether predictions are more skewed than the training data."""

from app.evidence.kinds import Computed
from app.evidence.options import KEEP_LABEL, Column, Input

_TABLES = ("training", "predicted")

AMPLIFICATION = Computed(
    key="amplification",
    title="Amplification audit",
    question="Does the model exaggerate a skew in its training data?",
    is_audit=True,
    inputs=(
        Input(
            name="training",
            label="Training data",
            help="One row for each training example, with its group and its label.",
            example="group,label\nwoman,baking\nwoman,baking\nman,baking\n"
            "man,fishing\nman,fishing\nwoman,fishing\n",
        ),
        Input(
            name="predicted",
            label="Predictions",
            help="The same two columns for the model's predictions on similar examples.",
            example="group,label\nwoman,baking\nwoman,baking\nwoman,baking\nman,baking\n"
            "man,fishing\nman,fishing\nwoman,fishing\n",
        ),
    ),
    options=(
        Column(
            name="group",
            label="Group",
            help="The column, in both tables, with the group of the person in the example.",
            tables=_TABLES,
            synonyms=("gender", "sex", "race"),
            required=True,
        ),
        Column(
            name="label",
            label="Label",
            help="The column, in both tables, with the label.",
            tables=_TABLES,
            synonyms=("class", "activity", "object", "occupation"),
            required=True,
        ),
        KEEP_LABEL,
    ),
    function="app.evidence.audits.amplification.report:compute",
    calibration="app.evidence.audits.amplification.calibration:CALIBRATION",
    method_version=2,
    size=("label_count", "label"),
)
