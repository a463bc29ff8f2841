"""Jury learning: whose labels a model should follow."""

from app.evidence.jury.results import hide_texts
from app.evidence.jury.sheets import Seats
from app.evidence.kinds import Computed
from app.evidence.options import (
    CONFIRM,
    KEEP_LABEL,
    OUTCOME,
    Column,
    Input,
    Model,
    Number,
    Option,
    Values,
)

JURY = Computed(
    key="jury",
    title="Jury composition",
    question="Whose judgement should the model follow?",
    inputs=(
        Input(
            name="labels",
            label="Labels",
            help="Every label that each annotator gave, with the text that they judged.",
            example=(
                "item,annotator,label,text,age\n"
                "q1,a1,yes,Nobody asked you.,Under 35\n"
                "q1,a2,no,Nobody asked you.,60 and over\n"
                "q2,a1,no,Thanks for sharing.,Under 35\n"
            ),
            may_be_wide=True,
        ),
        Input(
            name="annotators",
            label="Annotators",
            help="The groups that each annotator belongs to, unless they are with the labels.",
            example="annotator,age,gender\na1,Under 35,Woman\na2,60 and over,Man\n",
            required=False,
        ),
    ),
    options=(
        Column(
            name="item",
            label="Item",
            help="The column that says which thing was labelled.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="annotator",
            label="Annotator",
            help="The column that says who gave the label. Nobody outside the team sees it.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="label",
            label="Label",
            help="The column of labels: numbers on an ordered scale, or two classes.",
            tables=("labels",),
            required=True,
        ),
        Column(
            name="text",
            label="Text",
            help="The column with each item's text. Only your team sees the texts, unless you "
            "share them. Without one, the jury is set beside your annotators, and no verdicts "
            "are predicted.",
            tables=("labels",),
        ),
        Column(
            name="group",
            label="Annotator groups",
            help="A column that describes annotators, such as age. Seats go to its groups.",
            tables=("annotators", "labels"),
            repeatable=True,
        ),
        Column(
            name="category",
            label="Category of item",
            help="A column that sorts the items, if some categories are to have their own jury.",
            tables=("labels",),
            synonyms=("topic",),
        ),
        Values(
            name="positive",
            label="Positive labels",
            help="The labels that mean yes. Leave this empty to keep a scale of numbers.",
            column="label",
        ),
        OUTCOME,
        KEEP_LABEL,
        Number(
            name="threshold",
            label="Threshold",
            help="The mean vote from which a jury says yes. By default, the middle of the scale.",
        ),
        Model(
            name="encoder",
            label="Sentence encoder",
            help="A sentence encoder, by name or folder. It needs the models extra.",
            drawn=False,
        ),
        Seats(
            name="seats",
            label="Seats",
            help="A sheet and its seats: 'race=Asian&gender=Woman:3', or 'anyone:3'. For some "
            "items only, start with 'if words=veil,mosque then ' or 'if category=sport then '.",
            repeatable=True,
            listed=False,
            drawn=False,
        ),
        Option(name="chosen_by", label="Who chose this jury", listed=False, drawn=False),
        Option(name="consulted", label="Who was consulted", listed=False, drawn=False),
        CONFIRM,
    ),
    function="app.evidence.jury.report:compute",
    calibration="app.evidence.jury.calibration:CALIBRATION",
    method_version=2,
    size=("items", "item"),
    view="app.evidence.jury.view:values",
    hide_texts=hide_texts,
    next_step="jury.seats",
    alternatives=(("jury.plan", "We have no labels yet: state the jury that we will recruit"),),
)
