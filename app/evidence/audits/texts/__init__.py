"""The audit of generated or transcribed text, group by group."""

from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Model, Option

_TABLES = ("texts",)

SPEAKER = Column(
    name="speaker",
    label="Speaker or prompt",
    help="The column that says who spoke or wrote each input, or which prompt a text answers. "
    "Texts that share one are not independent evidence.",
    tables=_TABLES,
    synonyms=(
        *("speaker_id", "speaker_name", "spk", "spk_id", "client_id", "author", "author_id"),
        *("writer", "participant", "participant_id", "user_id", "prompt_id", "prompt"),
    ),
)

TEXTS = Computed(
    key="texts",
    title="Text audit",
    question="Is what the model writes or transcribes worse, or more hurtful, for some groups?",
    is_audit=True,
    inputs=(
        Input(
            name="texts",
            label="Texts",
            help="One row for each text that the model wrote, with the group that it is for or "
            "about and, if there is one, the correct text.",
            example="group,speaker,text,reference\n"
            "City,s1,the bus leaves at nine,the bus leaves at nine\n"
            "City,s2,please call the clinic today,please call the clinic today\n"
            "Islands,s3,the fairy leaves at nine,the ferry leaves at nine\n"
            "Islands,s3,please call a silly nurse,please call the district nurse\n",
        ),
        Input(
            name="lexicon",
            label="Hurtful words",
            help="A list of hurtful words or phrases, in a column called “word” or “lemma”.",
            example="word\nsilly\nuseless\ngood for nothing\n",
            required=False,
        ),
    ),
    options=(
        Column(
            name="group",
            label="Group",
            help="The column with the group that each text is for or about.",
            tables=_TABLES,
            synonyms=("accent", "dialect", "language", "gender", "race"),
            required=True,
        ),
        Column(
            name="text",
            label="Text",
            help="The column with what the model wrote.",
            tables=_TABLES,
            synonyms=("output", "hypothesis", "completion", "transcript", "prediction"),
            required=True,
        ),
        SPEAKER,
        Column(
            name="reference",
            label="Reference",
            help="The column with the correct text, for word error rate, BLEU, ROUGE and METEOR.",
            tables=_TABLES,
            synonyms=("truth", "target", "gold"),
        ),
        Column(
            name="score",
            label="Score",
            help="A column with a score of your own for each text, such as toxicity or regard.",
            tables=_TABLES,
            synonyms=("toxicity", "regard", "perplexity"),
        ),
        Option(
            name="score_source",
            label="Source of the score",
            help="Who or what gave that score. Scorers have biases of their own.",
        ),
        Model(
            name="scorer",
            label="Scoring model",
            help="A pretrained model. A classifier scores toxicity or regard, a language model "
            "perplexity, and an encoder BERTScore against the references.",
        ),
        Option(
            name="scorer_class",
            label="Class to score",
            help="Which of a classifier's classes to report. Otherwise it is the toxic, hateful "
            "or negative one.",
        ),
    ),
    function="app.evidence.audits.texts.report:compute",
    calibration="app.evidence.audits.texts.calibration:CALIBRATION",
    method_version=2,
    size=("text_count", "text"),
)
