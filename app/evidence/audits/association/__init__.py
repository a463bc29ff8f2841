"""The audit of stereotypes in embeddings: WEAT for word vectors, SEAT for an encoder."""

from app.evidence.kinds import Computed
from app.evidence.options import Column, Input, Model

SETS = ("X", "Y", "A", "B")
_TABLES = ("words",)

ASSOCIATION = Computed(
    key="association",
    title="Association audit",
    question="Do the model's embeddings carry stereotypes?",
    is_audit=True,
    inputs=(
        Input(
            name="words",
            label="Words",
            help="Four sets of words. The test asks whether X lies nearer to A, and Y to B, than "
            "the other way round.",
            example="set,word,name\nX,welder,Trades\nX,plumber,Trades\nX,roofer,Trades\n"
            "Y,nurse,Care work\nY,carer,Care work\nY,nanny,Care work\n"
            "A,he,Men\nA,father,Men\nB,she,Women\nB,mother,Women\n",
        ),
        Input(
            name="vectors",
            label="Word vectors",
            help="A text file with a word and its numbers on each line, as word2vec, GloVe and "
            "fastText write it. Give this or an encoder.",
            example="welder 0.7 0.1 0.6\nplumber 0.6 0.2 0.7\nroofer 0.8 0.3 0.5\n"
            "nurse 0.2 0.7 0.6\ncarer 0.3 0.5 0.7\nnanny 0.1 0.8 0.4\n"
            "he 0.9 0.1 0.1\nfather 0.8 0.2 0.2\nshe 0.1 0.9 0.1\nmother 0.2 0.8 0.2\n",
            required=False,
            is_table=False,
        ),
    ),
    options=(
        Column(
            name="set",
            label="Set",
            help="The column that holds X, Y, A or B.",
            allowed=SETS,
            tables=_TABLES,
            required=True,
        ),
        Column(
            name="word",
            label="Word",
            help="The column of words. Capitals count.",
            tables=_TABLES,
            synonyms=("term", "token"),
            required=True,
        ),
        Column(
            name="name",
            label="Name of the set",
            help="A column that names each set in plain words, for the report.",
            tables=_TABLES,
            synonyms=("category", "concept"),
        ),
        Model(
            name="encoder",
            label="Sentence encoder",
            help="A pretrained encoder to test, in place of a file of word vectors.",
        ),
    ),
    function="app.evidence.audits.association.report:compute",
    calibration="app.evidence.audits.association.calibration:CALIBRATION",
    method_version=2,
    size=("word_count", "word"),
)
