from io import BytesIO
from zipfile import ZipFile

import fastexcel
import sqlalchemy as sa

from app.demo.funder import round_settings
from app.models.core import Event
from app.services.database import db
from app.workflow.decisions import deciding
from app.workflow.rounds import editing
from app.workflow.staffing import conflicts
from tests.support.client import hidden_fields, text_of
from tests.support.officers import add_in_bulk, rows_in, statements_run

EXPORTS = ("/proposals.csv", "/abstracts.csv", "/merit-reviews.csv", "/panel-reviews.csv")
FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)"]


def test_5000_proposals_export_whole_and_cost_no_more_queries_than_50(desk, client_of):
    desk.proposal_at("reviewed")
    officer, reviewer = client_of(desk.officer), client_of(desk.reviewers[0])
    of_round = ("", "/ranking", "/release", "/invitations", "/insights", "/matching/merit_reviewer")
    pages = ("/", "/proposals", "/proposals?q=zizkov&sort=title", *EXPORTS)
    visits = [(officer, url) for url in (*pages, *(f"/rounds/1{each}" for each in of_round))]
    visits += [(reviewer, url) for url in ("/", "/proposals", "/rounds/1/declarations")]

    def query_counts():
        counts = {}
        for client, url in visits:
            with statements_run() as statements:
                assert client.get(url).status_code == 200
            counts[client, url] = len(statements)
        return counts

    add_in_bulk(desk, 49)
    query_counts()
    at_50 = query_counts()
    add_in_bulk(desk, 4950)
    assert query_counts() == at_50
    exported = officer.get("/proposals.csv")
    assert exported.data.startswith(b"\xef\xbb\xbf")
    rows = rows_in(exported)
    assert (len(rows), rows[0]["Title"]) == (5000, "Žižkov 4949")


def test_a_title_stays_text_in_a_spreadsheet(desk, client_of):
    for title in FORMULAS:
        desk.proposal_at("submitted", title=title)
    officer = client_of(desk.officer)
    titles = [row["Title"] for row in rows_in(officer.get("/proposals.csv?sort=reference"))]
    assert titles == [f"'{title}" for title in FORMULAS]
    for url in ("/proposals.xlsx?sort=reference", "/rounds/1/ranking.xlsx"):
        workbook = officer.get(url).data
        sheet = fastexcel.read_excel(workbook).load_sheet(0).to_polars()
        assert (sheet["Title"].to_list(), sheet["Amount"][0]) == (FORMULAS, 40_000)
        assert b"<f>" not in ZipFile(BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    events = db.session.scalars(sa.select(Event).filter_by(tag="export.made")).all()
    assert [(each.actor, each.summary) for each in events] == [
        (desk.officer, f"Exported {name}")
        for name in ("proposals.csv", "proposals.xlsx", "ranking.xlsx")
    ]


def test_each_role_exports_what_it_may_see_and_no_more(desk, client_of):
    proposal = desk.proposal_at("reviewed")
    desk.draft(desk.stranger)

    def exported(user):
        client = client_of(user)
        return [rows_in(client.get(url)) for url in EXPORTS]

    people = (desk.pi, desk.reviewers[0], desk.panelists[0], desk.chair, desk.officer, desk.auditor)
    counts = [[len(rows) for rows in exported(user)] for user in (*people, desk.admin)]
    assert counts == [*[[1, 1, 0, 0]] * 3, [1, 1, 0, 2], [1, 1, 2, 0], [1, 1, 2, 2], [0] * 4]
    assert exported(desk.finance)[1][0]["Abstract"] == ""
    unassigned = exported(desk.panelists[2])[0][0]
    assert (unassigned["Amount"], unassigned["PI email"]) == ("", "")
    desk.recommend(proposal)
    assert exported(desk.pi)[0][0]["Stage"] == "With the panel"
    verdict, review = exported(desk.officer)[3][0], exported(desk.chair)[3][0]
    assert (verdict["Verdict"], list(verdict.values())[-3:]) == ("Go", [""] * 3)
    assert list(review.values())[-3:] == ["I have weighed this."] * 3
    conflicts.declare_conflict(desk.chair, proposal.id, "A friend.")
    assert exported(desk.chair) == [[]] * 4


def test_a_teams_list_and_exports_do_not_change_before_the_release(desk, client_of):
    proposal, pi = desk.proposal_at("submitted"), client_of(desk.pi)

    def seen():
        return [text_of(pi.get(url)) for url in ("/proposals", "/proposals?sort=stage", *EXPORTS)]

    before = seen()
    desk.advance(proposal, "submitted", "scored")
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="No.")
    assert seen() == before


def test_staff_start_in_the_latest_round_and_search_them_all(desk, client_of):
    desk.proposal_at("submitted", title="Older work")
    desk.round = editing.create_round(desk.officer, round_settings("Next round"))
    desk.proposal_at("submitted", title="Newer work")
    officer = client_of(desk.officer)
    assert "Older work" not in officer.get("/proposals").text
    assert 'href="/proposals.csv?round=2"' in officer.get("/proposals").text
    for url in (
        "/proposals?q=work",
        "/proposals?round=",
        "/proposals?round=x&sort=x&page=-1&stage=x",
    ):
        assert "2 proposals" in text_of(officer.get(url))
    assert "2 proposals" in text_of(client_of(desk.pi).get("/proposals"))


def test_acting_on_all_that_match_is_previewed_and_done_once(desk, client_of):
    buses, ferries = (desk.proposal_at("scored", title=title) for title in ("Buses", "Ferries"))
    officer = client_of(desk.officer)
    page = officer.press("/proposals/many", step="decline", matching="q=ferries")
    assert "1 proposal, asking for" in text_of(page)
    form = hidden_fields(page.text) | {"number": ferries.id}
    assert "Give a reason" in officer.post("/proposals/many/decline", data=form).text
    for _ in range(2):
        done = officer.post("/proposals/many/decline", data=form | {"text": "Too few funds."})
        assert done.location == "/rounds/1/release"
    assert (len(buses.decisions), len(ferries.decisions)) == (0, 1)
    refused = client_of(desk.auditor).press("/proposals/many", step="select", number=buses.id)
    assert refused.status_code == 404


def test_a_search_keeps_its_filters_and_a_filter_keeps_the_search(desk, client_of):
    desk.proposal_at("submitted")
    page = client_of(desk.officer).get("/proposals?q=buses&stage=submitted&sort=-amount").text
    search = page.partition('role="search"')[2].partition("</form>")[0]
    assert 'name="stage" value="submitted"' in search
    assert '<option value="-amount" selected>' in search
    assert 'href="?q=buses&amp;sort=-amount"' in page
    assert page.index("Those ticked") < page.index("<table")
