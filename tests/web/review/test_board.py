"""The chair's board: what it shows, to whom, and the way from one proposal to the next."""

import csv
import re
from datetime import timedelta
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest

from app.demo.measured import Laboratory
from app.models.base import now
from app.models.review.cycles import RiskLevel
from app.models.review.panel import NewConcern, Settlement, Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.evidence.overview import evidence_overview
from app.workflow.review.panel import feedback, triage
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.client import text_of
from tests.support.officers import statements_run
from tests.support.panel import access_of, make_reader, seen_by

BOARD = "/rounds/1/board"


def exported(client, query=""):
    return list(
        csv.DictReader(StringIO(client.get(f"{BOARD}.csv{query}").data.decode("utf-8-sig")))
    )


def listed(client, query=""):
    rows = re.findall(r'<th scope="row"><a href="/proposals/(\d+)/', client.get(BOARD + query).text)
    return list(map(int, rows))


def contested(desk):
    proposal = desk.proposal_at("in_review", title="=Contested")
    concerns = (NewConcern(text="Who is heard?"), NewConcern(text="And later?", required=False))
    desk.review(proposal, desk.panelists[0], Verdict.NO_GO, concerns)
    desk.review(proposal, desk.panelists[1])
    make_reader(desk, proposal, desk.panelists[2])
    return proposal


def test_a_reader_is_overdue_once_the_date_has_passed(desk, client_of):
    proposal = contested(desk)
    with transaction():
        proposal.cycle.readers_due_at = now() - timedelta(minutes=1)
    assert "Pavel Zelenka Go Petra Yilmaz Overdue" in text_of(client_of(desk.chair).get(BOARD))


def test_the_board_shows_sorts_filters_and_exports(desk, client_of):
    desk.proposal_at("reviewed", title="Agreed")
    split = contested(desk)
    desk.proposal_at("preparing", title="Being prepared")
    desk.proposal_at("submitted")
    triage.rate_risks(desk.chair, {split.id: RiskLevel.HIGH})
    with transaction():
        split.cycle.state_since = now() - timedelta(days=9, hours=1)
    chair = client_of(desk.chair)

    page = text_of(chair.get(BOARD))
    assert (
        "=Contested ESR-0002 High Phaedra Quill No-go Pavel Zelenka Go Petra Yilmaz Not filed "
        "Split 2 of 3 filed 2 open 1 required Due 9 its readers"
    ) in page
    assert "Unanimous go 2 of 2 filed 0 the chair to send feedback or recommend" in page
    assert "All (3) Ruling due (1) Reviews awaited (1) Reviews in (1) Unanimous go (1)" in page
    assert listed(chair) == listed(chair, "?sort=-nothing&show=nothing&page=9") == [1, 2, 3]
    assert listed(chair, "?sort=-days") == [2, 1, 3]
    assert listed(chair, "?sort=-title") == [2, 3, 1]
    assert listed(chair, "?show=team") == [3]
    assert exported(chair, "?show=split") == [
        {
            "Reference": "ESR-0002",
            "Title": "'=Contested",
            "Stage": "With the panel",
            "Risk": "High",
            "Readers": "Phaedra Quill, Pavel Zelenka, Petra Yilmaz",
            "Filed": "2",
            "Awaited": "Petra Yilmaz",
            "Verdicts": "Phaedra Quill: No-go; Pavel Zelenka: Go",
            "Split": "Yes",
            "Open concerns": "2",
            "Of them required": "1",
            "Ruling due": "Yes",
            "Findings": "0",
            "Days waiting": "9",
            "Waits for": "Its readers",
        }
    ]
    with ZipFile(BytesIO(chair.get(f"{BOARD}.xlsx").data)) as book:
        assert b"Being prepared" in book.read("xl/sharedStrings.xml")

    def around(number, query=""):
        html = chair.get(f"/proposals/{number}/panel{query}").text
        place = re.search(r"\d+ of \d+ on the board[^<]*", html)[0]
        return place, re.findall(r'href="/proposals/([^"]*)" rel="(\w+)"', html)

    assert around(2) == ("2 of 3 on the board", [("1/panel", "prev"), ("3/panel", "next")])
    assert around(2, "?sort=-days") == ("1 of 3 on the board", [("1/panel?sort=-days", "next")])
    assert around(1, "?show=team")[1] == [("3/panel?show=team", "next")]
    assert "on the board" not in client_of(desk.panelists[0]).get("/proposals/1/panel").text


def test_the_work_of_someone_in_conflict_is_not_counted(desk, client_of):
    proposal, auditor = contested(desk), client_of(desk.auditor)

    def counted():
        (row,) = exported(auditor)
        return row["Verdicts"], row["Split"], row["Open concerns"], row["Of them required"]

    required = proposal.cycle.concerns[0].id
    feedback.settle_concern(desk.chair, proposal.id, required, Settlement.SET_ASIDE, "Moot.")
    assert counted()[2:] == ("1", "0")
    declare_conflict(desk.chair, proposal.id, "A cousin.")
    assert counted()[2:] == ("2", "1")
    declare_conflict(desk.panelists[0], proposal.id, "A cousin.")
    assert counted() == ("Pavel Zelenka: Go", "No", "0", "0")


def test_each_person_has_only_the_rows_that_are_theirs(desk, client_of):
    desk.proposal_at("in_review")
    hidden = desk.proposal_at("in_review")
    declare_conflict(desk.chair, hidden.id, "A former student.")
    name_stand_in(desk.officer, hidden.id, Duty.CHAIR, desk.stranger.id)
    chair, stand_in, auditor = map(client_of, (desk.chair, desk.stranger, desk.auditor))
    pages = (BOARD, f"{BOARD}.csv", f"{BOARD}/rule", f"{BOARD}/recommend?number=2")
    before = seen_by(chair, *pages)
    desk.chair = desk.stranger
    desk.advance(hidden, "in_review", "reviewed")
    assert seen_by(chair, *pages) == before
    assert [listed(each) for each in (chair, stand_in, auditor)] == [[1], [2], [1, 2]]
    assert "/board/" not in auditor.get(BOARD).text
    assert auditor.get(f"{BOARD}/rule").status_code == 404
    for person in (desk.officer, desk.panelists[0], desk.pi):
        assert [status for status, _ in seen_by(client_of(person), *pages)] == [404] * 4


def test_no_page_has_a_query_per_row(desk, client_of):
    chair = client_of(desk.chair)
    pages = [BOARD, *(f"{BOARD}/{step}" for step in ("rule", "remind", "agenda", "recommend"))]

    def queries():
        contested(desk)
        desk.proposal_at("reviewed")
        with statements_run() as statements:
            assert {status for status, _ in seen_by(chair, *pages)} == {200}
        return len(statements)

    chair.get(BOARD)
    assert queries() == queries()


@pytest.mark.full
def test_findings_are_those_of_the_evidence_page(desk, client_of):
    proposal = desk.proposal_at("preparing")
    Laboratory(desk).supply(proposal)
    desk.send(proposal)
    flags = evidence_overview(access_of(desk.chair, proposal)).flags
    assert flags
    assert exported(client_of(desk.chair))[0]["Findings"] == str(len(flags))
