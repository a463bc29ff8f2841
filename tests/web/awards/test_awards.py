import re
from io import BytesIO

import pytest

from app.demo.funder import in_days
from app.models.review.cycles import CycleKind
from app.services.templating import day
from app.workflow.awards.later_cycles import appeal_deadline
from app.workflow.awards.record import award_of
from app.workflow.reporting.verification import verify_everything
from app.workflow.staffing import conflicts
from tests.support.awards import AWARD, CONDITION, ready_to_pay
from tests.support.client import hidden_fields, row_keys, text_of
from tests.support.letters import refuse
from tests.support.officers import statements_run
from tests.support.pdfs import a_pdf


@pytest.fixture
def proposal(desk):
    return ready_to_pay(desk)


def test_each_role_sees_its_own_part_of_an_award(desk, proposal, client_of):
    def seen_by(person):
        page = text_of(client_of(person).get(AWARD))
        return "Seat two residents." in page, "Cleared" in page

    assert {seen_by(each) for each in (desk.pi, desk.officer, desk.auditor)} == {(True, True)}
    assert (seen_by(desk.finance), seen_by(desk.chair)) == ((False, True), (True, False))
    for outsider in (desk.reviewers[0], desk.panelists[2], desk.admin):
        assert client_of(outsider).get(AWARD).status_code == 404
    assert client_of(desk.finance).get(CONDITION).status_code == 404


def test_evidence_for_a_condition_keeps_the_whole_exchange_and_names_no_reader(
    desk, proposal, client_of
):
    pi, chair, second = client_of(desk.pi), client_of(desk.chair), a_pdf() + b"\n"
    refused = pi.submit(CONDITION, {"text": "", "document": (BytesIO(a_pdf()), "minutes.pdf")})
    assert (refused.status_code, "Attached: minutes.pdf" in text_of(refused)) == (422, True)
    pi.post(CONDITION, data=hidden_fields(refused.text) | {"text": "They sit."})
    assert chair.get(f"{CONDITION}/document.pdf").data == a_pdf()
    named = chair.submit(CONDITION, {"answer": "no", "note": "Pavel Zelenka wants names."})
    assert "is a reader, and the team reads this" in named.text
    chair.submit(CONDITION, {"answer": "no", "note": "Name them."})
    pi.submit(CONDITION, {"text": "Ann and Bo.", "document": (BytesIO(second), "names.pdf")})
    chair.submit(CONDITION, {"answer": "yes", "note": "Thank you."})
    for client in (pi, chair):
        page = client.get(CONDITION)
        exchange = "They sit.*asked for more.*Name them.*Ann and Bo.*signed it off.*Thank you"
        assert re.search(exchange, text_of(page))
        links = re.findall(r'href="([^"]*document.pdf[^"]*)"', page.text)
        assert [client.get(each).data for each in links] == [a_pdf(), second]
    assert "Nwosu" not in pi.get(CONDITION).text
    assert client_of(desk.finance).get(links[0]).status_code == 404


def test_a_split_that_does_not_add_up_is_refused_with_its_rows_kept(desk, proposal, client_of):
    officer, url = client_of(desk.officer), f"{AWARD}/payments"
    rows = {
        f"payments-{key}-state": "removed" for key in row_keys(officer.get(url).text, "payments")
    }
    rows |= {"payments-new-amount": "39,999.99", "payments-new-due_on": in_days(5).isoformat()}
    refused = officer.submit(url, rows)
    assert "These add up to GBP 39,999.99, and GBP 40,000 is unpaid." in text_of(refused)
    assert 'value="39,999.99"' in refused.text


def test_finance_releases_and_reverses_and_the_record_stays_whole(desk, proposal, client_of):
    finance = client_of(desk.finance)
    finance.submit(f"{AWARD}/payments/1/release", {"reference": "L1"})
    assert "as L1" in text_of(finance.get("/payments?released=1"))
    assert "Held Until the conditions are met" in text_of(finance.get("/payments"))
    finance.submit(f"{AWARD}/payments/1/reverse", {"reference": "C1", "reason": "Wrong grant."})
    assert "as C1: Wrong grant." in text_of(finance.get(AWARD))
    assert (award_of(proposal).paid, verify_everything().faults) == (0, [])


def test_the_list_of_payments_takes_as_many_queries_for_two_awards(desk, proposal, client_of):
    def queries():
        finance = client_of(desk.finance)
        finance.get("/payments")
        with statements_run() as statements:
            finance.get("/payments")
        return len(statements)

    for_one = queries()
    ready_to_pay(desk)
    assert queries() == for_one


def test_an_officer_settles_a_late_conflict_or_reopens(desk, proposal, client_of):
    officer = client_of(desk.officer)
    conflicts.declare_conflict(desk.reviewers[0], 1, "I have joined their department.")
    assert "Confirm that the go stands" in officer.get(AWARD).text
    assert "Rhea" not in client_of(desk.finance).get(AWARD).text
    officer.submit(f"{AWARD}/conflicts/1", {"reason": "It came after."})
    assert "Cleared" in officer.get(AWARD).text
    assert (
        officer.submit("/proposals/1/reopen", {"reason": "Ask Pavel Zelenka."}).status_code == 422
    )
    officer.submit("/proposals/1/reopen", {"reason": "The data leaked."})
    assert "Held The review has been reopened." in text_of(officer.get(AWARD))
    refuse(desk, proposal)
    pi = client_of(desk.pi)
    assert f'href="{AWARD}"' in pi.get("/proposals/1").text
    page = text_of(pi.get(AWARD))
    assert ("The go was revoked" in page, "Show that it is met" in page) == (True, False)


def test_the_pi_asks_for_one_amendment_at_a_time(desk, proposal, client_of):
    pi = client_of(desk.pi)
    assert pi.submit("/proposals/1/amend", {"reason": "We add a town."}).status_code == 303
    assert "Why this amendment was opened We add a town." in text_of(pi.get("/proposals/1"))
    again = pi.press("/proposals/1/amend", reason="And a village.")
    assert (again.status_code, "And a village." in again.text) == (422, True)


def test_the_appeal_page_gives_the_last_day_and_takes_one_appeal(desk, client_of):
    proposal, pi = refuse(desk, desk.proposal_at("in_review")), client_of(desk.pi)
    last_day = day(appeal_deadline(proposal))
    assert f"until the end of {last_day}." in pi.get("/proposals/1/appeal").text
    pi.submit("/proposals/1/appeal", {"reason": "The panel misread the plan."})
    assert proposal.cycle.kind == CycleKind.APPEAL
    assert "only once" in pi.get("/proposals/1/appeal").text
    assert "Name a stand-in for the chair" in client_of(desk.officer).get("/").text
