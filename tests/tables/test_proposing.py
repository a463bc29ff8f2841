import io
from dataclasses import replace

import pytest
from xlsxwriter import Workbook

from app.evidence.bad_cells import bad_cells
from app.evidence.choosing import Tables, wanted_in
from app.evidence.metrics import METRIC_REPORT
from app.evidence.options import Column
from app.evidence.proposing import completed
from app.tables.profile import ProfileOrder
from app.tables.profiling import profile
from app.tables.source import Layout

LABELS = METRIC_REPORT.inputs[0]


@pytest.fixture
def profile_of(source):
    wanted = wanted_in(METRIC_REPORT, LABELS)
    return lambda content: profile(
        ProfileOrder(source=source(content), purpose=LABELS.name, wanted=wanted)
    )


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("HITId,WorkerId,Answer.tone,AssignmentId", ("HITId", "WorkerId", "Answer.tone")),
        ("Stimulus,PROLIFIC_PID,Rating,SESSION_ID", ("Stimulus", "PROLIFIC_PID", "Rating")),
        ("Task ID,Participant id,Response,Status", ("Task ID", "Participant id", "Response")),
        ("id,annotator,sentiment,annotation_id", ("id", "annotator", "sentiment")),
        ("Bild,Person,Urteil,Nummer", ("Bild", "Person", "Urteil")),
    ],
)
def test_roles_are_proposed_from_usual_names_or_else_from_values(profile_of, header, expected):
    rows = [f"p{each // 3},w{each % 3},{each % 2},{each}" for each in range(60)]
    found = profile_of("\n".join([header, *rows]))
    chosen = completed(Tables(METRIC_REPORT, {"labels": found}), {}, {"labels"})
    assert (chosen["item"], chosen["annotator"], chosen["label"]) == expected
    assert (found.layout, chosen["score"]) == (Layout.LONG, "")


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("item,Ana,Bo", Layout.ANNOTATOR_COLUMNS),
        ("id,rater 1,rater 2", Layout.ANNOTATOR_COLUMNS),
        ("ResponseId,Q1,Q2", Layout.ITEM_COLUMNS),
    ],
)
def test_a_wide_layout_is_proposed(profile_of, header, layout):
    assert profile_of(header + "\nx,yes,no\ny,no,no\nz,yes,yes\n").layout == layout


def test_the_sheet_whose_columns_fit_is_proposed(profile_of):
    stream = io.BytesIO()
    with Workbook(stream) as book:
        book.add_worksheet("Read me").write_column("A1", ["About", "A fictional pilot."])
        data = book.add_worksheet("May")
        data.write_row("A1", ["item", "annotator", "label"])
        data.write_row("A2", ["q1", "a1", "yes"])
    found = profile_of(stream.getvalue())
    assert (found.sheet, found.sheets) == ("May", ["Read me", "May"])


def test_values_are_counted_over_the_whole_table_and_the_profile_stays_small(profile_of):
    rows = "".join(f"q{each},no\n" for each in range(20_000))
    found = profile_of(f"item,label\n{rows}last,NO\nrare,yes\n")
    assert found.column("label").values == [("no", 20_001), ("yes", 1)]
    assert not found.column("item").has_all_values
    assert len(found.model_dump_json()) < 2_000


@pytest.mark.parametrize(
    ("labels", "predictions", "score", "predicted"),
    [
        ("1,0", "prob_not_abusive,prob_abusive; .2,.8; .9,.1", "prob_abusive", ""),
        ("1,0", "prob_0,prob_1; .2,.8; .9,.1", "prob_1", ""),
        ("toxic,non-toxic", "probNonToxic,probToxic; .2,.8; .9,.1", "probToxic", ""),
        ("rude,fine", "predicted_class,confidence; rude,.8; fine,.9", "", "predicted_class"),
        ("rude,fine", "label,score; rude,.8; fine,.9", "", "label"),
        ("rude,fine", "Urteil,Sicherheit; rude,80.5; fine,90", "", "Urteil"),
        ("rude,fine", "label,score; rude,.8; fine,.1", "score", ""),
        ("rude,fine", "confidence; .8; .9", "", ""),
    ],
)
def test_the_models_output_is_proposed(profile_of, labels, predictions, score, predicted):
    yes, no = labels.split(",")
    rows = zip(("item", "p", "q"), predictions.split("; "), strict=True)
    profiles = {
        "labels": profile_of(f"item,annotator,label\np,a,{yes}\np,b,{no}\nq,a,{no}\n"),
        "predictions": profile_of("\n".join(map(",".join, rows))),
    }
    chosen = completed(Tables(METRIC_REPORT, profiles), {}, set(profiles))
    assert (chosen["score"], chosen["predicted"]) == (score, predicted)


def test_values_that_a_column_may_not_hold_are_counted(profile_of):
    column = Column(name="set", label="Set", tables=("labels",), allowed=("X", "Y"))
    kind = replace(METRIC_REPORT, options=(column,))
    tables = Tables(kind, {"labels": profile_of("set,word\nx,a\nZ,b\nY,c\nz,d\n")})
    assert bad_cells(tables, {"set": "set"}) == [
        "The column “set” of labels has 2 cells with none of X, Y: “Z” in row 3 and others."
    ]
