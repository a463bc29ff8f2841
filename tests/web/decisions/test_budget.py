"""The one figure of what a round has committed, and the one warning for passing its budget."""

import re
from decimal import Decimal
from io import BytesIO

import pytest

from app.errors import Refusal
from app.jobs.running import run_waiting_jobs
from app.workflow.awards import later_cycles, payments
from app.workflow.awards.record import award_of
from app.workflow.decisions import deciding
from app.workflow.review import withdrawals
from app.workflow.staffing import conflicts
from tests.support.client import agreement_to, hidden_fields, text_of
from tests.support.letters import refuse
from tests.support.officers import import_table, preview, set_budget, statements_run

HEADER = "ID,Title,Amount,PI email\n"


def committed(client):
    """What the round's page and its ranking say, which must be the same."""
    pages = (text_of(client.get(url)) for url in ("/rounds/1", "/rounds/1/ranking"))
    [figure] = {re.search(r"GBP ([\d,]+) of the budget", page)[1] for page in pages}
    return figure


def warnings_in(response):
    return re.findall(r'<p class="notice"[^>]*>([^<]*past its budget[^<]*)', response.text)


def past_by(amount):
    return [f"With this, the round is GBP\N{NO-BREAK SPACE}{amount} past its budget."]


def go_ahead(client, url, data=None, page=None):
    """The warnings of a step that is asked about once, and is taken after a yes."""
    data = hidden_fields((page or client.get(url)).text) | (data or {})
    asked = client.post(url, data=data)
    assert not re.search(r"(Selected|Released|Imported) \d", text_of(asked))
    assert client.post(url, data=data | agreement_to(asked.text)).status_code == 303
    return warnings_in(asked)


def pay_in_full(desk, proposal):
    payments.split_award(desk.officer, proposal.id, payments.usual_split(award_of(proposal)))
    payments.release_payment(desk.finance, proposal.id, award_of(proposal).payments[0].id, "L1")


def amend(desk, proposal, amount):
    later_cycles.request_amendment(desk.pi, proposal.id, "The plan has changed.")
    details = proposal.draft.writing.details.model_copy(update={"amount": Decimal(amount)})
    desk.write(proposal, "details", details)
    desk.send(proposal)
    desk.advance(proposal, "in_review", "recommended")


def test_a_revoked_award_counts_for_what_was_paid(desk, client_of):
    proposal, officer = desk.proposal_at("awarded"), client_of(desk.officer)
    pay_in_full(desk, proposal)
    later_cycles.reopen(desk.officer, proposal.id, "The data leaked.")
    refuse(desk, proposal)
    assert committed(officer) == "40,000"
    payment = award_of(proposal).payments[0]
    payments.reverse_payment(desk.finance, proposal.id, payment.id, "L2", "It came back.")
    assert committed(officer) == "0"


def test_an_amendment_commits_money_when_decided_and_frees_only_what_is_unpaid(desk, client_of):
    proposal, officer = desk.proposal_at("awarded"), client_of(desk.officer)
    amend(desk, proposal, 120_000)
    page = text_of(officer.get("/proposals/1/decision"))
    assert "The award now GBP 40,000 Amount asked GBP 120,000" in page
    assert "Committed GBP 40,000 Of a budget of GBP 900,000" in page
    desk.decide(proposal)
    assert committed(officer) == "120,000"
    desk.release(proposal)
    amend(desk, proposal, 30_000)
    desk.decide(proposal)
    assert committed(officer) == "120,000"
    desk.release(proposal)
    assert committed(officer) == "30,000"
    pay_in_full(desk, proposal)
    # It asks for nothing more, so a round that is past its budget is no reason to warn.
    set_budget(desk, 1)
    amend(desk, proposal, 25_000)
    desk.advance(proposal, "recommended", "awarded")
    assert committed(officer) == "30,000"


def test_each_step_on_one_proposal_warns_once(desk, client_of):
    proposal, officer = desk.proposal_at("scored"), client_of(desk.officer)
    set_budget(desk, 30_000)

    def release():
        run_waiting_jobs()
        url = f"/proposals/1/decision/{proposal.pending_decision.id}/release"
        return go_ahead(officer, url, page=officer.get("/proposals/1/decision"))

    with pytest.raises(Refusal, match="10,000 past its budget"):
        desk.select(proposal)
    assert go_ahead(officer, "/proposals/1/merit", {"outcome": "select"}) == past_by("10,000")
    assert release() == past_by("10,000")
    withdrawals.withdraw(desk.pi, proposal.id, "")
    assert committed(officer) == "0"
    assert go_ahead(officer, "/proposals/1/reinstate", {"reason": "A slip."}) == past_by("10,000")
    desk.advance(proposal, "preparing", "recommended")
    assert go_ahead(officer, "/proposals/1/decision", {"outcome": "go"}) == past_by("10,000")
    assert (release(), proposal.state) == (past_by("10,000"), "awarded")


def test_a_batch_and_its_release_warn_once(desk, client_of):
    for _ in range(3):
        desk.proposal_at("scored", amount=100)
    set_budget(desk, 170)
    officer = client_of(desk.officer)
    assert warnings_in(officer.press("/proposals/many", step="select", number="1")) == []
    page = officer.press("/proposals/many", step="select", number="1 2 3")
    assert warnings_in(page) == past_by(130)
    assert go_ahead(officer, "/proposals/many/select", {"number": "1 2 3"}, page) == past_by(130)
    ticked = re.findall(r'name="decision" value="(\d+)"', officer.get("/rounds/1/release").text)
    assert go_ahead(officer, "/rounds/1/release", {"decision": ticked}) == past_by(130)


def test_an_import_and_its_preview_warn_once_also_of_a_corrected_amount(desk, client_of):
    set_budget(desk, 150)
    officer, url = client_of(desk.officer), "/rounds/1/import/proposals"
    for second, excess in ((100, 50), (120, 70)):
        table = f"{HEADER}a,Bees,100,pi@example.org\nb,Buses,{second},pi@example.org\n"
        page = officer.submit(url, {"table": (BytesIO(table.encode()), "table.csv")})
        assert warnings_in(page) == past_by(excess)
        assert go_ahead(officer, url, {"confirm": ""}, page) == past_by(excess)
    assert committed(officer) == "220"
    assert preview(desk, "proposals", table.replace("Bees", "Wasps")).budget_warning is None


def test_an_import_adds_up_the_budget_as_often_for_many_rows_as_for_one(desk):
    def sums_for(rows):
        table = HEADER + "".join(f"{each},Study {each},5,pi@example.org\n" for each in rows)
        with statements_run() as statements:
            import_table(desk, "proposals", table)
        return sum("sum(ledger_entries.amount)" in each for each in statements)

    assert sums_for([0]) == sums_for(range(1, 6)) > 0


def test_an_officer_in_conflict_gets_no_whole_figure_and_learns_nothing(desk, client_of):
    hidden, _ = (desk.proposal_at(stage, amount=100) for stage in ("submitted", "scored"))
    set_budget(desk, 150)
    conflicts.declare_conflict(desk.second_officer, hidden.id, "A friend.")
    officer = client_of(desk.second_officer)

    def told():
        pages = ("/rounds/1", "/rounds/1/ranking", "/rounds/1/ranking.csv", "/proposals/2/merit")
        form = hidden_fields(officer.get(pages[-1]).text) | {"outcome": "select"}
        answers = [*map(officer.get, pages), officer.post(pages[-1], data=form)]
        return " ".join(map(text_of, answers))

    before = told()
    assert before.count("At least GBP 0 of the budget") == 3
    assert "this may take it past its budget" in before
    assert "Running total of those you can see" in before
    assert [each for each in ("which leaves", "that fit the budget") if each in before] == []
    desk.advance(hidden, "submitted", "awarded")
    assert told() == before
    set_budget(desk, 60)
    assert "the round is at least GBP 40 past its budget" in told()


def test_the_buttons_follow_the_ranking_after_a_late_score(desk, client_of):
    proposals = [desk.proposal_at("submitted", amount=100) for _ in range(4)]
    set_budget(desk, 200)
    officer = client_of(desk.officer)

    def score(number, score):
        for reviewer in desk.reviewers[:2]:
            desk.score(proposals[number - 1], reviewer, score)

    def buttons():
        page = officer.get("/rounds/1/ranking").text
        return dict(re.findall(r'"step" value="(\w+)">\s*<[^>]*"number" value="([^"]*)"', page))

    score(1, 4), score(2, 3), score(3, 2)
    assert buttons() == {"select": "1 2", "decline": "3"}
    assert "may move the line: ESR-0004" in text_of(officer.get("/rounds/1/ranking"))
    for number in (1, 2):
        second = deciding.decide_on_merit(desk.officer, number, select_it=True, reasons="")
    score(4, 5)
    assert buttons() == {"take_back": "2", "decline": "3"}
    assert "ESR-0004 ranks above the budget line" in text_of(officer.get("/rounds/1/ranking"))
    deciding.take_back(desk.officer, 2, second.id)
    assert buttons() == {"select": "4", "decline": "2 3"}


def test_the_decision_and_its_release_show_the_amount_and_what_is_left(desk, client_of):
    set_budget(desk, 100_000)
    officer, proposal = client_of(desk.officer), desk.proposal_at("recommended")
    left = "Committed GBP 40,000 Of a budget of GBP 100,000 Left in the budget GBP 60,000"
    assert f"Amount asked GBP 40,000 {left}" in text_of(officer.get("/proposals/1/decision"))
    decision = deciding.decide(desk.officer, proposal.id, approve=True)
    run_waiting_jobs()
    assert f"Amount asked GBP 40,000 {left}" in text_of(officer.get("/proposals/1/decision"))
    release = text_of(officer.get("/rounds/1/release"))
    assert f"In these outcomes GBP 40,000 Already counted as committed {left}" in release
    form = hidden_fields(officer.get("/rounds/1/release").text) | {"decision": decision.id}
    assert ", for GBP 40,000" in text_of(officer.post("/rounds/1/release", data=form))
    assert f"Awarded GBP 0 {left}" in text_of(officer.get("/rounds/1/insights"))
    for url in ("/proposals/1/decision", "/rounds/1/insights"):
        assert "budget" not in text_of(client_of(desk.chair).get(url))

    hidden = desk.proposal_at("submitted")
    conflicts.declare_conflict(desk.officer, hidden.id, "My student leads it.")
    for url in ("/proposals/1/decision", "/rounds/1/release", "/rounds/1/insights"):
        page = text_of(officer.get(url))
        assert "Committed, at least GBP 40,000" in page
        assert "Left in the budget Not known" in page
