"""Labels and predictions as they really come: nothing is dropped or guessed in silence."""

from random import Random

import pytest

from app.errors import InputError
from app.evidence.metrics import METRIC_REPORT
from app.evidence.metrics.intake import read_labelled
from app.evidence.run import Run
from app.tables.source import Layout, TableSource

LABELS = "p,a,1; p,b,1; q,a,0; q,b,0"
SCORED = "item,annotator,label,score"
PREDICTED = "item,annotator,label,predicted"


@pytest.fixture
def run_on(tmp_path):
    """Takes whole files, with `; ` between their rows."""

    def source(name, text, layout=Layout.LONG):
        (tmp_path / name).write_text(text.replace("; ", "\n"))
        return TableSource(tmp_path / name, name, layout=layout)

    def run(labels, predictions=None, layout=Layout.LONG, **given):
        sources = {"labels": source("labels.csv", labels, layout)}
        if predictions:
            sources["predictions"] = source("scores.csv", predictions)
        options = METRIC_REPORT.settle(given)
        return Run(sources, options, roles=METRIC_REPORT.roles(options))

    return run


@pytest.fixture
def compute(run_on):
    return lambda *files, **options: METRIC_REPORT.compute(run_on(*files, **options))


@pytest.fixture
def read(run_on):
    return lambda *files, **options: read_labelled(run_on(*files, **options))


def test_blank_cells_are_counted_with_their_rows(report_on):
    report = report_on(f"{LABELS}; q,c,; ,c,1; q,,1")
    assert (report.labels, report.rows_left_out) == (4, 3)
    assert [note.partition("nothing under ")[2] for note in report.notes] == [
        "“label” (row 6).",
        "“item” (row 7).",
        "“annotator” (row 8).",
    ]


def test_ids_stay_text(report_on):
    report = report_on("007,7,1; 007,007,1; 7,NA,0; 7,None,0; #7,7,1", scores="007,.9; 7,.1; #7,.8")
    assert (report.items, report.annotators, report.deconvolved.accuracy) == (3, 4, 1)


def test_items_without_a_prediction_and_predictions_without_an_item_are_counted(report_on):
    report = report_on(f"{LABELS}; r,a,1; r,b,0", scores="p,.9; q,.1; r,; s,.5; ,.5")
    assert (report.items, report.rows_left_out, report.ceiling.accuracy) == (2, 2, 1)
    assert report.notes == [
        "labels.csv: left out 2 rows whose item has no prediction (rows 6, 7).",
        "scores.csv: left out 2 predictions with no labelled item.",
    ]


def test_a_score_may_stand_on_just_one_of_its_items_rows(report_on):
    assert report_on("p,a,1,.9; p,b,1,; q,a,0,; q,b,0,.1", SCORED).labels == 4


def test_the_predictions_may_name_their_item_column_otherwise(report_on):
    report = report_on(LABELS, "post,annotator,label", scores="p,.9; q,.1", item="post")
    assert report.deconvolved.roc_auc == 1
    assert report.notes == ["scores.csv: its column “item” was taken to name the item."]


def test_peoples_labels_headed_score_are_not_taken_for_the_models(report_on):
    assert report_on(LABELS, "item,annotator,score", label="score").predictions is None


def test_hard_predictions_are_merged_into_two_classes_with_the_labels(report_on):
    report = report_on("p,a,4,5; p,b,5,5; q,a,1,2; q,b,2,2", PREDICTED, positive=["4", "5.0"])
    assert (report.classes, report.deconvolved.f1, report.deconvolved.roc_auc) == (2, 1, None)


def test_a_class_that_is_never_predicted_is_left_out_of_precision(report_on):
    report = report_on("p,a,x,x; p,b,x,x; q,a,y,y; q,b,z,y", PREDICTED)
    assert (report.macro_averaged, report.deconvolved.precision) == (True, 0.75)
    assert "never chooses 1 of the 3 classes" in report.notes[0]


def test_a_point_of_the_scale_that_nobody_chose_may_be_positive(report_on):
    report = report_on("p,a,4; p,b,4; q,a,1; q,b,2", scores="p,.9; q,.1", positive=["4", "5"])
    assert report.deconvolved.accuracy == 1


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (LABELS, {"scores": "p,.9; q,.1; p,.8"}, "row 4, column “score”: “.8” differs from “.9”"),
        (LABELS, {"scores": "p,.9; q,high"}, "row 3, column “score”: “high” is not a number"),
        (LABELS, {"scores": "x,.9; y,.1"}, "No labelled item has a prediction"),
        (LABELS, {"scores": "p,.9", "score": ""}, "Say which column of scores.csv"),
        (LABELS, {"score": "label"}, "cannot be the label column"),
        (LABELS, {"score": "a", "predicted": "b"}, "not both"),
        (LABELS, {"annotator": "Item"}, "three different columns"),
        (LABELS, {"positive": ["1", "0"]}, "Leave at least one as negative"),
        ("p,a,1; p,b,2", {"scores": "p,.9"}, "Say which labels count as positive"),
        ("p,a,rude; p,b,ok", {"positive": ["rude", "rud"]}, "No label is “rud”"),
        ("p,a,1; p,b,2", {"positive": ["3"]}, "No label is “3”"),
        ("p,a,ok; p,b,ok", {}, "At least two classes"),
        ("p,a,x,x; p,b,y,x; q,a,x,z", {"header": PREDICTED}, "row 4, column “predicted”: “z”"),
        ([("p", number, number) for number in range(1_001)], {}, "more than 1,000 different"),
    ],
)
def test_bad_input_is_refused_with_its_cause(report_on, labels, options, message):
    with pytest.raises(InputError) as refusal:
        report_on(labels, **options)
    assert message in str(refusal.value)


def test_labels_that_mean_none_was_given_are_left_out_and_counted(report_on):
    report = report_on(f"{LABELS}; p,c,NA; p,d,n/a; q,c,NaN; q,d,NULL; q,e,#N/A")
    assert (report.labels, report.classes, report.rows_left_out) == (4, 2, 5)
    assert report.notes == [
        "labels.csv: left out 5 rows with NA or the like under “label” (rows 6, 7, 8, 9, 10)."
    ]


@pytest.mark.parametrize("option", ["keep_label", "positive"])
def test_such_a_label_counts_once_it_is_named(report_on, option):
    assert report_on(f"{LABELS}; p,c,NA; q,c,null", **{option: ["na"]}).labels == 5


@pytest.mark.parametrize(
    ("labels", "header", "layout"),
    [
        (
            "p,a,1,Approved; p,b,1,Submitted; p,c,0,Rejected; q,a,0,Approved; q,b,0,Approved",
            "item,annotator,label,AssignmentStatus",
            Layout.LONG,
        ),
        (
            "a,Approved,1,0; b,Submitted,1,0; c,Rejected,0,",
            "WorkerId,AssignmentStatus,Answer.p,Answer.q",
            Layout.ITEM_COLUMNS,
        ),
    ],
)
def test_work_that_was_rejected_on_mechanical_turk_is_left_out(compute, labels, header, layout):
    report = compute(f"{header}; {labels}", layout=layout)
    assert (report.labels, report.annotators) == (4, 2)
    assert "rejected on Mechanical Turk (row 4)" in report.notes[-1]


@pytest.mark.parametrize("header", [SCORED, PREDICTED])
def test_an_output_of_na_is_no_prediction(report_on, header):
    report = report_on("p,a,1,1; p,b,1,1; q,a,0,0; q,b,0,0; r,a,1,NA; r,b,0,nan", header)
    assert report.items == 2
    assert "left out 2 rows whose item has no prediction" in report.notes[0]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("from-r.csv", {}),
        ("mturk.csv", {"item": "Input.item", "annotator": "WorkerId", "label": "Answer.label"}),
    ],
)
def test_real_exports_give_the_clean_files_result(compute, reference_data, name, columns):
    labels, scores = (
        (reference_data / "shapes" / each).read_text() for each in (name, "scores.csv")
    )
    report = compute(labels, scores, positive=["rude"], **columns)
    assert (report.labels, report.rows_left_out) == (234, 12)
    assert report.deconvolved.roc_auc == pytest.approx(0.7232, abs=1e-4)


def rows(header, row, count=40):
    """`row` is given each item's number and a seeded generator."""
    random = Random(0)
    return "\n".join([header, *(row(item, random) for item in range(count))])


def votes(item, random, fewest=3):
    total = random.randint(fewest, 5)
    rude = random.randint(0, total)
    return {"item": item, "total": total, "rude": rude, "fine": total - rude, "share": rude / total}


def tallies(header, cells, **sizes):
    return rows(header, lambda item, random: cells.format(**votes(item, random, **sizes)))


def long(label, annotators="abc"):
    """`label` gives the labels of one annotator on one item."""
    return rows(
        "item,annotator,label",
        lambda item, random: "\n".join(
            f'{item},{who},"{each}"' for who in annotators for each in label(item, random)
        ),
    )


TAGS = ["joy", "love", "anger", "fear"]
WIDE = Layout.ANNOTATOR_COLUMNS
KEYED = "item,Ana,Bo,correct_answer; p,yes,no,yes; q,no,no,no; r,yes,yes,no"
TAG_ROWS = long(lambda item, random: random.sample(TAGS, random.choice([1, 1, 1, 1, 2])))
TAG_LISTS = long(lambda item, random: [",".join(random.sample(TAGS, random.randint(1, 2)))])
SLIDER = long(lambda item, random: [max(0, min(100, round(random.gauss(3 * item - 40, 10))))])
KEYED_BY_ROW = "annotator,p,q; Ana,yes,no; Bo,no,no; Answer key,yes,no"


@pytest.mark.parametrize(
    ("labels", "options", "cause", "confirm"),
    [
        (KEYED, {"layout": WIDE}, "“correct_answer” looks like right answers", "annotators"),
        (KEYED_BY_ROW, {"layout": Layout.ITEM_COLUMNS}, "“Answer key” looks like", "annotators"),
        (
            tallies("item,total,a,b", "{item},{total},{rude},{fine}"),
            {"layout": WIDE},
            "counts or shares",
            "annotators",
        ),
        (
            tallies("item,alle,a,b", "{item},{total},{rude},{fine}"),
            {"layout": WIDE},
            "counts or shares",
            "annotators",
        ),
        (
            tallies("item,a,b", "{item},{rude},{fine}"),
            {"layout": WIDE},
            "counts or shares",
            "annotators",
        ),
        (
            tallies("item,a,b", "{item},{rude},{fine}", fewest=5),
            {"layout": Layout.ITEM_COLUMNS},
            "counts or shares",
            "annotators",
        ),
        (
            tallies("item,a,b", "{item},{share:.2f},{total}"),
            {"layout": WIDE},
            "counts or shares",
            "annotators",
        ),
        (TAG_ROWS, {"positive": ["joy"]}, "several tags", "repeats"),
        (TAG_LISTS, {}, "look like lists of tags", "labels"),
        (SLIDER, {}, "look like ratings on a scale", "classes"),
    ],
    ids=lambda each: each[:25] if isinstance(each, str) else "",
)
def test_what_looks_like_no_persons_single_label_is_refused_until_confirmed(
    read, labels, options, cause, confirm
):
    with pytest.raises(InputError, match=f"{cause}.*confirm “{confirm}”"):
        read(labels, **options)
    assert "the team was asked, and confirmed" in " ".join(
        read(labels, confirm=[confirm, "classes"], **options).notes
    )


def test_right_answers_can_be_left_out(read):
    assert read(KEYED, layout=WIDE, ignore=["correct_answer"]).rows["annotator"].n_unique() == 2


def slips(item, random, classes):
    return random.choice(classes) if random.random() < 0.3 else classes[item % len(classes)]


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (long(lambda *at: [slips(*at, TAGS), slips(*at, TAGS)]), {}),
        (long(lambda *at: [slips(*at, ["Yes", "Yes, a little", "No, not at all", "No"])]), {}),
        (long(lambda *at: [slips(*at, range(100))]), {}),
        (long(lambda item, random: [random.randint(0, 10)]), {}),
        (SLIDER, {"positive": list(map(str, range(50, 101)))}),
        (
            rows(
                "item,Goldie,N,Voter 1",
                lambda item, random: (
                    f"{item}," + ",".join(str(slips(item, random, range(4))) for _ in "abc")
                ),
            ),
            {"layout": WIDE},
        ),
    ],
    ids=["repeats", "commas", "numbered classes", "eleven points", "a slider, cut in two", "wide"],
)
def test_honest_tables_are_not_doubted(read, labels, options):
    assert read(labels, **options).usable_items == 40


@pytest.mark.full
@pytest.mark.parametrize("name", ["counts.csv", "shares.csv"])
@pytest.mark.parametrize("layout", [WIDE, Layout.ITEM_COLUMNS])
def test_real_tallies_are_not_read_as_wide(read, reference_data, name, layout):
    with pytest.raises(InputError, match="counts or shares"):
        read((reference_data / "shapes" / name).read_text(), layout=layout)


def test_scores_beyond_0_to_1_need_a_threshold(report_on):
    with pytest.raises(InputError, match=r"run from 10 to 90\. Say from which one"):
        report_on(LABELS, scores="p,90; q,10")
    assert report_on(LABELS, scores="p,90; q,10", threshold="50").deconvolved.accuracy == 1


FOUR = "item,annotator,label; " + "; ".join(
    f"{item},{who},{'rude' if item in 'pq' else 'fine'}" for item in "pqrs" for who in "ab"
)


@pytest.mark.parametrize("header", ["item,label,score", "item,predicted_class,confidence"])
def test_a_confidence_is_not_taken_for_a_score(compute, header):
    _, predicted, confidence = header.split(",")
    predictions = f"{header}; p,rude,.7; q,rude,.9; r,fine,.8; s,fine,.99"
    options = {"positive": ["rude"], "score": confidence}
    with pytest.raises(InputError, match=f"how sure the model is.*Choose “{predicted}”"):
        compute(FOUR, predictions, **options)
    assert compute(FOUR, predictions, confirm=["score"], **options).deconvolved.roc_auc == 0.25
    chosen = compute(FOUR, predictions, positive=["rude"], predicted=predicted)
    assert chosen.deconvolved.accuracy == 1


def test_a_true_score_may_stand_beside_its_class(compute):
    predictions = "item,predicted,score; p,rude,.9; q,rude,.95; r,fine,.6; s,fine,.55"
    assert compute(FOUR, predictions, positive=["rude"]).deconvolved.roc_auc == 1


def test_of_a_column_for_each_class_the_positive_one_is_named(compute):
    predictions = "item,prob_not_rude,prob_rude; p,.1,.9; q,.2,.8; r,.9,.1; s,.7,.3"
    with pytest.raises(InputError, match="“prob_rude” looks like the score"):
        compute(FOUR, predictions, positive=["rude"])
