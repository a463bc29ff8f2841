from datetime import timedelta

from app.models.review.panel import Outcome
from app.services.templating import day
from app.workflow.awards import appeal_window, later_cycles
from tests.support.client import text_of

REASONS = "Those at risk have no say."


def test_a_released_no_go_gives_the_panel_s_reasons_and_the_time_to_appeal(
    desk, client_of, monkeypatch
):
    proposal, pi = desk.proposal_at("reviewed"), client_of(desk.pi)
    url = f"/proposals/{proposal.id}"
    desk.recommend(proposal, Outcome.NO_GO, REASONS)
    desk.decide(proposal, approve=False, reasons="I agree.")
    assert [each in pi.get(url).text for each in (REASONS, "appeal")] == [False, False]

    desk.release(proposal)
    page, last_day = text_of(pi.get(url)), later_cycles.appeal_deadline(proposal)
    assert f"The panel's reasons {REASONS} The funder adds I agree." in page
    assert f"You can appeal once, until the end of {day(last_day)}" in page
    assert [each.name for each in desk.panelists if each.name in page] == []

    for module in (appeal_window, later_cycles):
        monkeypatch.setattr(module, "today_in", lambda _: last_day + timedelta(days=1))
    late = pi.get(url).text
    assert f"The time to appeal has passed. It ended on {day(last_day)}." in late
    assert f"{url}/appeal" not in late


def test_a_refusal_against_the_panel_s_advice_is_called_the_funder_s_own(desk, client_of):
    proposal = desk.proposal_at("reviewed")
    desk.recommend(proposal, reasons="The commitments are good.")
    desk.decide(proposal, approve=False, reasons="The fund is spent.")
    desk.release(proposal)
    page = text_of(client_of(desk.pi).get(f"/proposals/{proposal.id}"))
    assert "This refusal is the funder's own. The fund is spent." in page
    assert "The commitments are good." not in page


def test_finance_sees_a_no_go_without_its_reasons_or_the_grounds_of_its_appeal(desk, client_of):
    proposal = desk.proposal_at("reviewed")
    desk.recommend(proposal, Outcome.NO_GO, REASONS)
    desk.decide(proposal, approve=False, reasons="I agree.")
    desk.release(proposal)
    later_cycles.appeal(desk.pi, proposal.id, "They misread the plan.")
    pages = [client_of(each).get(f"/proposals/{proposal.id}") for each in (desk.pi, desk.finance)]
    seen = [(each.status_code, REASONS in each.text, "misread" in each.text) for each in pages]
    assert seen == [(200, True, True), (200, False, False)]
