"""Finance's list of payments."""

import re
from dataclasses import replace
from html import unescape

import fastexcel

from app.demo.funder import round_settings
from app.workflow.awards import payments
from app.workflow.rounds import editing
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.awards import ready_to_pay
from tests.support.client import text_of
from tests.support.officers import rows_in, statements_run


def listed(client, query=""):
    rows = rows_in(client.get(f"/payments.csv{query}"))
    return [(each["Reference"], each["Status"]) for each in rows]


def test_totals_are_by_currency_and_leave_out_what_a_conflict_hides(desk, client_of):
    finance = client_of(desk.finance)
    ready_to_pay(desk)
    finance.get("/payments")
    with statements_run() as for_one:
        finance.get("/payments")
    desk.proposal_at("awarded")
    settings = replace(round_settings("Abroad"), currency="EUR")
    desk.round = editing.copy_round(desk.officer, 1, settings, with_people=True)
    desk.proposal_at("awarded")
    with statements_run() as for_three:
        page = text_of(finance.get("/payments"))
    assert len(for_three) == len(for_one)
    assert "Ready to pay EUR 40,000 GBP 60,000 On hold GBP 20,000 Released so far Nothing" in page
    declare_conflict(desk.finance, 1, "My partner leads it.")
    page = text_of(finance.get("/payments"))
    assert "Ready to pay EUR 40,000 GBP 40,000 On hold Nothing" in page
    assert listed(finance, "?all=1") == [("ESR-0002", "Cleared"), ("ESR-0003", "Cleared")]
    assert client_of(desk.chair).get("/payments.csv").status_code == 404


def test_a_release_returns_to_the_queue_and_is_found_with_who_made_it(desk, client_of):
    finance = client_of(desk.finance)
    ready_to_pay(desk)
    desk.proposal_at("awarded")
    assert listed(finance, "?cleared=1&q=ESR-0001") == [("ESR-0001", "Cleared")]
    queue = finance.get("/payments?cleared=1&q=buses").text
    address = unescape(re.search(r'href="([^"]*/payments/1/release[^"]*)"', queue)[1])
    assert finance.submit(address, {"reference": "GL-77"}).location == "/payments?cleared=1&q=buses"
    assert "The release is recorded: GBP 20,000 for ESR-0001." in text_of(finance.get("/payments"))
    payments.release_payment(desk.finance, 2, 3, "GL-78")
    assert listed(finance, "?released=1&q=gl-77") == [("ESR-0001", "Released")]
    assert "Released by Fen Liu" in text_of(finance.get("/payments?released=1"))
    book = fastexcel.read_excel(finance.get("/payments.xlsx?released=1").data)
    columns = book.load_sheet(0).to_polars()["Amount", "Released by", "Ledger reference"]
    assert columns.rows() == [(40_000, "Fen Liu", "GL-78"), (20_000, "Fen Liu", "GL-77")]
    assert "No payment here matches." in finance.get("/payments?q=%22*%25&page=99").text
