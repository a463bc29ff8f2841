"""The audit of a model's outputs on inputs that differ in one attribute."""

from dataclasses import replace

from app.evidence.kinds import Computed
from app.evidence.options import KEEP_LABEL, Column, Input, Number, Values

_TABLES = ("outputs",)

PAIRS = Computed(
    key="pairs",
    title="Pair audit",
    question="Does the model's answer change when only gender, race or the like does?",
    is_audit=True,
    inputs=(
        Input(
            name="outputs",
            label="Outputs",
            help="The model's output for each variant of an input, such as one letter signed "
            "by a man and then by a woman.",
            example="pair,variant,output\nletter-1,man,0.62\nletter-1,woman,0.47\n"
            "letter-2,man,0.18\nletter-2,woman,0.17\nletter-3,man,0.91\nletter-3,woman,0.86\n",
        ),
    ),
    options=(
        Column(
            name="pair",
            label="Pair",
            help="The column that is the same for all variants of one input.",
            tables=_TABLES,
            synonyms=("pair_id", "template", "item", "id"),
            required=True,
        ),
        Column(
            name="variant",
            label="Variant",
            help="The column that says how the input was changed.",
            tables=_TABLES,
            synonyms=("group", "gender", "race", "version"),
            required=True,
        ),
        Column(
            name="output",
            label="Output",
            help="The column with the model's score or answer.",
            tables=_TABLES,
            synonyms=("score", "prediction", "predicted"),
            required=True,
        ),
        replace(KEEP_LABEL, column="output"),
        Values(
            name="baseline",
            label="Baseline variant",
            help="The variant with which the others are compared. Otherwise it is the first.",
            column="variant",
            repeatable=False,
        ),
        Number(
            name="threshold",
            label="Threshold",
            help="The answer flips when the output crosses this. For outputs from 0 to 1 it is "
            "0.5 unless you say otherwise.",
        ),
    ),
    function="app.evidence.audits.pairs.report:compute",
    calibration="app.evidence.audits.pairs.calibration:CALIBRATION",
    method_version=2,
    size=("pair_count", "pair"),
)
