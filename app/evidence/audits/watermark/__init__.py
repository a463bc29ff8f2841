"""The audit of whether generated texts carry a green-list watermark."""

import re
from typing import Any

from app.evidence.kinds import Computed
from app.evidence.options import Choice, Column, Input, Model, Number

_TABLES = ("texts",)
# The one way of marking whose green lists are certain to be those drawn here.
TRANSFORMERS_CPU = "transformers-cpu"
AUTHORS_CPU = "authors-cpu"


def _hide_names(result: dict[str, Any]) -> dict[str, Any]:
    """A table may name a text by its prompt, or by the text itself. Row numbers tell nothing."""
    if all(re.fullmatch(r"Row \d+", name) for name in result["texts"]):
        return result
    numbered = enumerate(result["texts"].values(), start=1)
    return result | {"texts": {f"Text {position}": each for position, each in numbered}}


WATERMARK = Computed(
    key="watermark",
    title="Watermark audit",
    question="Can the model's output be recognised as generated?",
    is_audit=True,
    inputs=(
        Input(
            name="texts",
            label="Texts",
            help="Texts that the model generated with its watermark on, without their prompts.",
            example="id,text\n"
            "notice-1,The reading room will close early on Friday so that its roof can be mended.\n"
            "notice-2,Tenants who would like a garden plot should write to the office by March.\n",
        ),
    ),
    options=(
        Column(
            name="id",
            label="Name of the text",
            help="The column that names each text. Otherwise they go by row number.",
            tables=_TABLES,
            synonyms=("name", "text_id"),
        ),
        Column(
            name="text",
            label="Text",
            help="The column of texts.",
            tables=_TABLES,
            synonyms=("output", "completion"),
            required=True,
        ),
        Model(
            name="tokenizer",
            label="Generating model",
            help="The model that wrote the texts. Only its tokenizer and settings are loaded.",
            required=True,
        ),
        Choice(
            name="made_with",
            label="How the mark was made",
            help="One of transformers-cpu, authors-cpu, gpu and other. A GPU or other code draws "
            "other green lists from the same key, so a mark made that way may not be found here.",
            choices={
                TRANSFORMERS_CPU: "transformers-cpu: by the transformers library, on a CPU",
                AUTHORS_CPU: "authors-cpu: by the paper's own code (lm-watermarking), on a CPU",
                "gpu": "gpu: by either of those, on a GPU or other accelerator",
                "other": "other: by other code, or with another kind of watermark",
            },
        ),
        Number(
            name="key",
            label="Key",
            help="The watermark's hashing key. Nobody outside the team sees it.",
            whole=True,
            minimum=0,
            maximum=2**63 - 1,
            required=True,
            secret=True,
        ),
        Number(
            name="gamma",
            label="Green share",
            help="The share of the vocabulary that the watermark favours at each step.",
            default=0.25,
            minimum=0.01,
            maximum=0.99,
        ),
        Choice(
            name="scheme",
            label="Seeding scheme",
            help="How each green list is chosen: lefthash or selfhash.",
            choices={
                "lefthash": "lefthash: from the token before",
                "selfhash": "selfhash: from the token itself and those before",
            },
            default="lefthash",
        ),
        Number(
            name="context",
            label="Context width",
            help="How many tokens the scheme looks at.",
            default=1,
            whole=True,
            minimum=1,
            maximum=32,
        ),
        Number(
            name="threshold",
            label="Threshold",
            help="A text counts as marked if its z-score is above this and an exact test agrees.",
            default=4.0,
            minimum=0,
        ),
    ),
    function="app.evidence.audits.watermark.report:compute",
    calibration="app.evidence.audits.watermark.calibration:CALIBRATION",
    method_version=2,
    size=("scored_count", "text"),
    hide_texts=_hide_names,
)
