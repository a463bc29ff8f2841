import csv
import io
import json
import random

import numpy as np
import pytest

from app.evidence.jury.simulation import Simulation
from app.evidence.jury.stored import MODEL_FILE, JurorModel
from tests.support.client import pdf_text
from tests.support.juries import studied

COUNTRY = ("--seats", "region=country:9", "--seats", "region=town:3")


def test_planted_opinions_give_the_verdicts_that_they_should(report_of, planted):
    topics = ("praise", "insult", "hunting", "cycling")
    report = report_of(planted, *COUNTRY, *(f"--judge=we saw the {each}" for each in topics))
    verdicts = report["verdicts"]
    assert [each["chosen"]["median"] for each in verdicts] == pytest.approx(
        [1.5, 4.5, 2.25, 3.75], abs=0.3
    )
    assert [each["implicit"]["is_above"] for each in verdicts] == [False, True, True, False]
    assert report["changed_share"] == pytest.approx(0.5, abs=0.02)
    assert {flip["item"].split("-")[0] for flip in report["effect"]["flips"]} <= set(topics[2:])
    assert report["model"]["rmse"] < 0.7 < 1 < report["model"]["blind_rmse"]
    assert set(report["model"]["groups"]["region"]) == {"town", "country"}

    country, town = verdicts[3]["sheets"]
    assert (len(country["seats"]), country["share_above"]) == (9, 1)
    assert (len(town["seats"]), town["share_above"]) == (3, 0)
    assert verdicts[1]["counterfactual"]["changes"] == []
    assert [each["after"] for each in verdicts[3]["counterfactual"]["changes"]] in ([5, 7], [6, 6])


@pytest.mark.parametrize(
    "condition", [("if words=Cycling,darts",), ("if category=CYCLING", "--category", "topic")]
)
def test_a_conditional_jury_hears_only_its_items(report_of, planted, condition):
    seats = f"{condition[0]} then region=country:6"
    report = report_of(planted, "--seats", seats, *condition[1:], "--judge-item", "cycling-3")
    assert list(report["effect"]["heard"].values()) == [40]
    assert (report["effect"]["changed"], report["effect"]["raised"]) == (40, 40)
    assert report["verdicts"][0]["chosen"]["median"] == pytest.approx(4.5, abs=0.4)


def test_with_no_seats_the_jury_is_the_implicit_one(report_of, planted):
    report = report_of(planted, "--group", "region", "--judge", "hunting")
    assert report["changed_share"] == 0
    assert report["verdicts"][0]["chosen"]["is_above"]
    assert report["headline"] == "The implicit jury, from 40 annotators, kept as it is."


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_says_so_and_shows_no_verdicts(simulate, write_table, tmp_path, seed):
    path = write_table(simulate(lambda topic, region: 3, noise=1.5, seed=seed))
    report, simulation = studied(path, tmp_path, seats=["region=country:9"])
    assert "The labels may be noise" in report.reading[0]
    assert [each.code for each in report.findings] == ["no_better_than_constant"]
    assert (simulation, report.verdicts, report.changed_share) == (None, [], None)
    assert not (tmp_path / MODEL_FILE).exists()


def test_where_everyone_agrees_there_are_verdicts_but_no_effect(report_of, simulate, write_table):
    path = write_table(simulate(lambda topic, region: 4.5 if topic == "insult" else 1.5))
    report = report_of(path, *COUNTRY, "--judge", "an insult")
    assert "no difference between jurors" in report["reading"][0]
    assert (report["changed_share"], report["effect"]) == (None, None)
    assert report["verdicts"][0]["chosen"]["is_above"]
    assert report["verdicts"][0]["counterfactual"] is None


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"items": 6}, "at least 15 items"),
        ({"rating": lambda topic, region: 2, "noise": 0}, "every label is the same"),
        ({"annotators": 4}, "fewer than 5 annotators"),
    ],
)
def test_a_table_that_supports_no_verdicts_still_gives_a_report(
    report_of, simulate, write_table, tmp_path, changes, reason
):
    report = report_of(write_table(simulate(**changes)), "--pdf", tmp_path / "jury.pdf")
    assert reason in report["reading"][0]
    assert reason in pdf_text((tmp_path / "jury.pdf").read_bytes())


def test_neither_order_nor_spelling_nor_a_second_table_changes_the_result(
    report_of, simulate, write_table
):
    rows = [row | {"label": int(row["label"] > 2)} for row in simulate()]
    plain = report_of(write_table(rows), *COUNTRY)
    people = {
        row["annotator"]: {"Annotator": row["annotator"], "region": row["region"]} for row in rows
    }
    respelt = [
        {name: row[name] for name in ("item", "annotator", "text")}
        | {"label": ("No", " yes")[row["label"]]}
        for row in rows
    ]
    respelt[0]["text"] = respelt[0]["text"].replace(" ", "\N{NO-BREAK SPACE}")
    random.Random(0).shuffle(respelt)
    second = write_table(list(people.values()), "people.csv")
    other = report_of(write_table(respelt), "--annotators", second, *COUNTRY)
    for key in ("model", "changed_share", "implicit_jury"):
        assert other[key] == plain[key]


def test_blanks_are_counted(report_of, simulate, write_table):
    rows = [row | {"text": ""} if row["item"] == "praise-0" else row for row in simulate()]
    rows[-1]["label"] = ""
    report = report_of(write_table(rows), *COUNTRY)
    assert (report["items"], report["effect"]["items"]) == (160, 159)
    assert "leaves out 1 item with no text" in " ".join(report["notes"])
    assert "left out 1 row" in " ".join(report["notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "topic"], "Say which labels count as positive"),
        (["--threshold", "6"], "between 1 and 5"),
        (["--group", "annotator"], "holds the annotators"),
        (["--text", "label"], "holds the labels"),
        (["--text", "region"], "for the same item"),
        (["--judge-item", "none"], "No item with a text has the id"),
    ],
)
def test_bad_input_is_refused_with_its_cause(esr, planted, options, message):
    result = esr("jury", planted, *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_nothing_that_is_kept_names_an_annotator_or_a_small_group(simulate, write_table, tmp_path):
    rows = [
        row | {"hand": "ambidextrous"} if row["annotator"] == "person-1" else row
        for row in simulate()
    ]
    report, simulation = studied(
        write_table(rows), tmp_path, group=["hand"], seats=["region=country:9", "anyone:3"]
    )
    with np.load(tmp_path / MODEL_FILE, allow_pickle=False) as arrays:
        stored = b"".join(arrays[name].tobytes() for name in arrays)
    for kept in (stored, report.model_dump_json().encode()):
        assert b"person-" not in kept
        assert b"ambidextrous" not in kept
    assert [sheet.name for sheet in report.spare_sheets] == ["town (region)"]

    again = Simulation(report, JurorModel.load(tmp_path / MODEL_FILE), 0)
    assert again.effect() == report.effect
    assert again.verdict_on_text("cycling", None) == simulation.verdict_on_text("cycling", None)


def test_the_pdf_holds_the_findings_and_none_of_the_texts(esr, forum, tmp_path):
    result = esr(
        "jury", forum, "--seats", "membership=Newcomer:7", "--pdf", tmp_path / "jury.pdf", "--json"
    )
    text = pdf_text((tmp_path / "jury.pdf").read_bytes())
    report = json.loads(result.stdout)
    assert f"({report['changed_share']:.1%})" in text
    assert "random groups of the same sizes" in " ".join(text.split())
    assert f"The 10 that move furthest, of the {report['effect']['changed']} items" in text
    assert f"Item {report['effect']['flips'][0]['item']}" in text
    assert "Only 10 annotators speak for Newcomer" in text
    assert "member-" not in text
    assert "FAQ" not in text


def test_predict_adds_a_column_and_knows_a_stranger_by_their_group(esr, planted, write_table):
    asked = [
        {"Annotator": who, "TEXT": text, "region": region, "note": note}
        for who, text, region, note in [
            ("person-39", "we saw the cycling", "", "007"),
            ("person-0", "we saw the cycling", "", 'a "b", c'),
            ("newcomer", "we saw the cycling", "Country", "a;=1+1"),
            ("person-0", "", "", ""),
            ("person-0", "Мы видели велосипедистов", "", ""),
        ]
    ]
    result = esr("jury", planted, "--group", "region", "--predict", write_table(asked, "ask.csv"))
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    predictions = [row.pop("prediction") for row in rows]
    bands = [(row.pop("prediction_low"), row.pop("prediction_high")) for row in rows]
    asked[2]["note"] = "a;'=1+1"
    assert rows == asked
    assert list(map(float, predictions[:3])) == pytest.approx([4.5, 1.5, 4.5], abs=0.5)
    assert bands[:2] == [("3.0", "5.0"), ("1.0", "3.0")]
    assert (predictions[3:], bands[3:]) == (["", ""], [("", "")] * 2)
    assert "1 row whose text is unlike" in result.stderr
    assert "on 1 row the annotator gave none of the labels" in result.stderr


@pytest.mark.parametrize("seed", range(4))
def test_no_division_between_groups_is_invented(simulate, write_table, seed):
    rows = simulate(lambda topic, region: 4 if topic == "insult" else 2, noise=1, seed=seed)
    rows = [row | {"band": int(row["annotator"].removeprefix("person-")) // 5} for row in rows]
    _, simulation = studied(write_table(rows), group=["region", "hand", "band"])
    # The constant, and the score that everyone shares.
    assert simulation.model.scores.shape[1] == 2
