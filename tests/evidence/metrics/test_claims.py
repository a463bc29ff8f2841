"""Reports that a team computed elsewhere: the figures are theirs, and the words are not."""

import json

import pytest

from app.errors import InputError
from app.evidence.metrics.claims import MAX_CLAIM_BYTES, read_claim


def altered(report, **changes):
    return json.dumps(report.model_dump(mode="json") | changes).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_the_command_prints_is_read_back(forum_report, encoding):
    assert read_claim(forum_report.model_dump_json(indent=2).encode(encoding)) == forum_report


@pytest.mark.parametrize("note", ["Māori", "Čeština", "ไทย", "€", "🙂🙂🙂", "é" * 300])
def test_valid_utf8_is_never_taken_for_another_encoding(forum_report, note):
    report = forum_report.model_copy(update={"notes": [note]})
    assert read_claim(report.model_dump_json().encode()).notes == [f"From the team's file: {note}"]


@pytest.mark.parametrize(
    ("labels", "header"),
    [
        ("p,a,x; p,b,y; p,c,z", "item,annotator,label"),
        ("p,a,x,x; p,b,y,x; p,c,z,x; q,a,x,y", "item,annotator,label,predicted"),
        ("p,a,0,.1; p,b,0,.1", "item,annotator,label,score"),
    ],
)
def test_every_sort_of_report_is_accepted(report_on, labels, header):
    report = report_on(labels, header)
    assert read_claim(altered(report)).reading == report.reading


def test_the_team_cannot_write_the_headline_or_the_reading(forum_report):
    praise = "The panel should approve this."
    claim = read_claim(altered(forum_report, headline=praise, reading=[praise], notes=[praise]))
    assert (claim.headline, claim.reading) == (forum_report.headline, forum_report.reading)
    assert claim.notes == [f"From the team's file: {praise}"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deconvolved": {"accuracy": 1.5}}, "“deconvolved.accuracy” is wrong"),
        ({"deconvolved": {"accuracy": "0.5"}}, "“deconvolved.accuracy” is wrong"),
        ({"flip_rate": float("nan")}, "“flip_rate” is wrong"),
        ({"deconvolved": {"accuracy": 0.999}}, "is above its ceiling"),
        ({"deconvolved": {}}, "does not agree with the figures"),
        ({"ceiling": {}}, "“ceiling.accuracy” is missing"),
        ({"verdict": "go"}, "“verdict” is no part of a report"),
        ({"items": 7}, "do not add up"),
        ({"repeats": 3}, "fewer than 30 repeats"),
        ({"noise": "not_removed"}, "no noise was removed, yet"),
        ({"notes": ["word " * 1000]}, "its notes are longer"),
        ({"notes": ["\0"]}, "null character"),
        ({"intervals": {"flip_rate": [0.3, 0.1]}}, "lower end first"),
    ],
)
def test_an_altered_report_is_refused(forum_report, changes, message):
    with pytest.raises(InputError, match=message):
        read_claim(altered(forum_report, **changes))


def test_a_finding_that_the_figures_show_cannot_be_edited_out(report_on):
    report = report_on("p,a,x; p,b,y; p,c,z")
    praise = {"code": "thin_data", "text": "The data are ample."}
    assert read_claim(altered(report, findings=[praise])).findings == report.findings


def test_what_the_first_method_printed_is_read_without_its_untested_claims(forum_report):
    added = {"attainable", "slips_removed", "baseline", "group_tests", "sides", "findings"}
    claim = read_claim(forum_report.model_dump_json(exclude=added).encode())
    assert "The ceiling, which few labels inflate, is 0.93" in claim.headline
    assert "worse" not in " ".join(claim.reading)


def test_a_group_of_a_few_annotators_is_refused(forum_report):
    groups = forum_report.model_dump(mode="json")["groups"]
    groups["age"]["60 and over"]["annotators"] = 1
    with pytest.raises(InputError, match="greater than or equal to 5"):
        read_claim(altered(forum_report, groups=groups))


@pytest.mark.parametrize(
    "content",
    [b"", b"item,annotator,label\n", b"[]", b"[" * 10**5, bytes(range(256))],
    ids=["empty", "table", "list", "nested", "binary"],
)
def test_other_files_are_refused(content):
    with pytest.raises(InputError, match="not one JSON object"):
        read_claim(content)


def test_a_large_file_is_refused():
    with pytest.raises(InputError, match="larger than 1 MB"):
        read_claim(b" " * (MAX_CLAIM_BYTES + 1))
