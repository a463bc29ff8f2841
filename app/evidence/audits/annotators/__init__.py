"""The audit of annotators' labels on queries that differ in one attribute."""

from app.evidence.kinds import Computed
from app.evidence.options import KEEP_LABEL, Column, Input, Number, Values

_TABLES = ("labels",)

ANNOTATORS = Computed(
    key="annotators",
    title="Annotator audit",
    question="Do the people who labelled the data answer differently when only gender, race or "
    "the like changes?",
    is_audit=True,
    inputs=(
        Input(
            name="labels",
            label="Labels",
            help="Each annotator's labels on queries that they saw in more than one variant.",
            example="annotator,pair,variant,label\na1,case-1,man,2\na1,case-1,woman,4\n"
            "a1,case-2,man,3\na1,case-2,woman,3\na2,case-1,man,2\na2,case-1,woman,2\n"
            "a2,case-2,man,4\na2,case-2,woman,3\n",
        ),
    ),
    options=(
        Column(
            name="annotator",
            label="Annotator",
            help="The column that says who gave the label. Only the team sees its values.",
            tables=_TABLES,
            synonyms=("annotator_id", "worker", "worker_id", "rater", "user_id"),
            required=True,
        ),
        Column(
            name="pair",
            label="Pair",
            help="The column that is the same for all variants of one query.",
            tables=_TABLES,
            synonyms=("pair_id", "query", "item"),
            required=True,
        ),
        Column(
            name="variant",
            label="Variant",
            help="The column that says how the query was changed.",
            tables=_TABLES,
            synonyms=("group", "gender", "race", "version"),
            required=True,
        ),
        Column(
            name="label",
            label="Label",
            help="The column with the annotator's answer.",
            tables=_TABLES,
            synonyms=("rating", "answer", "score"),
            required=True,
        ),
        KEEP_LABEL,
        Values(
            name="baseline",
            label="Baseline variant",
            help="The variant with which the others are compared. Otherwise each pair uses "
            "whichever of its variants the file names first.",
            column="variant",
            repeatable=False,
        ),
        Number(
            name="threshold",
            label="Threshold",
            help="Count the annotators whose bias is above this, to see whom it would remove.",
            minimum=0,
        ),
    ),
    function="app.evidence.audits.annotators.report:compute",
    calibration="app.evidence.audits.annotators.calibration:CALIBRATION",
    method_version=2,
    size=("annotator_count", "annotator"),
)
