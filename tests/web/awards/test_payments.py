from datetime import timedelta

import pytest

from app.demo.funder import add_person
from app.models.accounts import Office, Scope
from app.services.database import transaction
from app.workflow.accounts.invitations import set_offices
from app.workflow.accounts.tokens import create_token
from app.workflow.awards import later_cycles, payments
from app.workflow.awards.record import award_of
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.awards import AWARD, latest_notice, pass_amendment, ready_to_pay, tasks
from tests.support.client import ApiClient, agreement_to, hidden_fields, text_of
from tests.support.letters import refuse

RELEASE = f"{AWARD}/payments/1/release"


@pytest.fixture
def proposal(desk):
    return ready_to_pay(desk)


def api_of(app, user):
    return ApiClient(app, create_token(user, "Ledger", set(Scope), timedelta(days=1)))


def put(api, number, payment_id, reference):
    address = f"/proposals/{number}/payments/{payment_id}/release"
    return api.put(address, json={"reference": reference})


def test_of_two_halves_only_the_first_is_cleared(app, desk, proposal, client_of):
    finance, api = client_of(desk.finance), api_of(app, desk.finance)
    for address in (AWARD, "/payments"):
        page = text_of(finance.get(address)).partition("Amount Status")[2]
        assert [page.count(each) for each in ("Cleared", "Held", "Record its")] == [1, 1, 1]
    for address in ("/payments", "/proposals/1/payments"):
        assert [each["status"] for each in api.get(address).json["items"]] == ["cleared", "held"]
    assert (put(api, 1, 2, "L2").status_code, put(api, 1, 1, "L1").status_code) == (409, 200)
    assert tasks(desk.finance) == []


def test_a_release_that_is_on_record_is_not_recorded_again(app, desk, proposal, client_of):
    with transaction():
        colleague = add_person("finance2", "Flo Adler", Office.FINANCE)
    clients = [client_of(each) for each in (desk.finance, colleague, desk.finance)]
    forms = [hidden_fields(each.get(RELEASE).text) | {"reference": "L1"} for each in clients]
    answers = [each.post(RELEASE, data=form) for each, form in zip(clients, forms, strict=True)]
    assert [each.status_code for each in answers] == [303, 422, 422]
    assert "Already released by Fen Liu" in answers[1].text
    assert "Already released by Fen Liu" in clients[1].get(RELEASE, follow_redirects=True).text
    retries = [put(api_of(app, each), 1, 1, "L1") for each in (desk.finance, colleague)]
    assert [each.status_code for each in retries] == [200, 409]


def test_a_reference_that_is_used_twice_brings_a_warning(app, desk, proposal, client_of):
    finance, api = client_of(desk.finance), api_of(app, desk.finance)
    second, *_ = (ready_to_pay(desk) for _ in range(3))
    assert "warnings" not in put(api, 1, 1, "Batch-7").json
    address = "/proposals/2/award/payments/3/release"
    form = hidden_fields(finance.get(address).text) | {"reference": "batch-7"}
    asked = finance.post(address, data=form)
    assert "for a payment of GBP 20,000 to ESR-0001." in text_of(asked)
    assert award_of(second).paid == 0
    assert finance.post(address, data=form | agreement_to(asked.text)).status_code == 303
    answer = put(api, 3, 5, "Batch-7")
    assert (answer.status_code, "ESR-0002" in answer.json["warnings"][0]) == (200, True)
    assert put(api, 3, 5, "Batch-7").json == answer.json
    for number in (1, 2, 3):
        declare_conflict(desk.finance, number, "My partner leads it.")
    assert "warnings" not in put(api, 4, 7, "Batch-7").json


def test_whoever_decided_is_not_asked_to_release(desk, proposal, client_of):
    set_offices(desk.admin, desk.officer.id, frozenset({Office.OFFICER, Office.FINANCE}))
    officer = client_of(desk.officer)
    assert not any("Record its release" in officer.get(each).text for each in (AWARD, "/payments"))
    assert (tasks(desk.officer), tasks(desk.finance)) == ([], ["Release a cleared payment"])


def test_an_award_that_is_lowered_below_what_was_paid_shows_it(app, desk, proposal, client_of):
    payments.release_payment(desk.finance, 1, 1, "L1")
    pass_amendment(desk, proposal, 15_000)
    for person in (desk.officer, desk.finance):
        assert latest_notice(person) == "More has been paid than is now awarded"
        for address in (AWARD, "/payments"):
            page = text_of(client_of(person).get(address))
            assert "GBP 5,000 more than the award of GBP 15,000" in page
    assert "5,000 more" not in text_of(client_of(desk.chair).get(AWARD))
    assert (
        api_of(app, desk.finance).get("/payments").json["items"][0]["award_overpaid"] == "5000.00"
    )
    officer = client_of(desk.officer)
    assert (tasks(desk.officer), tasks(desk.finance)) == (["Split the award into payments"], [])
    assert "Nothing is left to pay." in officer.get(f"{AWARD}/payments").text
    assert officer.submit(f"{AWARD}/payments").status_code == 303
    assert (tasks(desk.officer), len(award_of(proposal).payments)) == ([], 1)


def test_a_revocation_shows_what_was_paid_and_leaves_no_task(desk, proposal, client_of):
    payments.release_payment(desk.finance, 1, 1, "L1")
    later_cycles.reopen(desk.officer, 1, "The data leaked.")
    refuse(desk, proposal)
    for address in (AWARD, "/payments"):
        page = text_of(client_of(desk.finance).get(address))
        assert "GBP 20,000 had been released before the go was revoked." in page
    assert [tasks(each) for each in (desk.finance, desk.officer, desk.pi)] == [[], [], []]
