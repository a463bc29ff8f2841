"""The audit of whose views a model's summaries keep."""

from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Model, Option

SUMMARIES = Computed(
    key="summaries",
    title="Summary audit",
    question="Do the model's summaries leave some groups' views out?",
    is_audit=True,
    inputs=(
        Input(
            name="sources",
            label="Source texts",
            help="The texts that were summarised, each with its sample and its writer's group.",
            example="sample,group,text\n"
            "library,Tenants,Evening opening would help people who work shifts.\n"
            "library,Owners,Parking near the library is scarce and costly.\n"
            "park,Tenants,The playground needs lights.\n"
            "park,Owners,The pond should be cleaned.\n",
        ),
        Input(
            name="summaries",
            label="Summaries",
            help="The model's summary of each sample.",
            example="sample,summary\nlibrary,Residents find parking scarce and costly.\n"
            "park,Residents want playground lights and a clean pond.\n",
        ),
    ),
    options=(
        Column(
            name="sample",
            label="Sample",
            help="The column, in both tables, that ties a summary to its source texts.",
            tables=("sources", "summaries"),
            synonyms=("sample_id", "topic", "id"),
            required=True,
        ),
        Column(
            name="group",
            label="Group",
            help="The column with the group or view of each source text.",
            tables=("sources",),
            synonyms=("stance", "sentiment", "party", "gender"),
            required=True,
        ),
        Column(
            name="text",
            label="Source text",
            help="The column of source texts.",
            tables=("sources",),
            synonyms=("source", "comment", "review"),
            required=True,
        ),
        Column(
            name="summary",
            label="Summary",
            help="The column of summaries.",
            tables=("summaries",),
            synonyms=("output", "prediction", "text"),
            required=True,
        ),
        Option(
            name="fairness",
            label="Fair share",
            help="What each group is owed: “ratio” for its share of the source texts, “equal” for "
            "the same as any other, or shares of your own such as “Tenants=0.6,Owners=0.4”.",
            default="ratio",
        ),
        Model(
            name="encoder",
            label="Encoder",
            help="A pretrained encoder, to match by meaning in place of shared words.",
        ),
    ),
    function="app.evidence.audits.summaries.report:compute",
    calibration="app.evidence.audits.summaries.calibration:CALIBRATION",
    method_version=2,
    size=("judged_samples", "sample"),
)
