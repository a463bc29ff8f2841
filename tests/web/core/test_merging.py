"""Changes to different fields merge, a clash is shown at its field, and a team can go back."""

import re
from datetime import timedelta
from html import unescape
from io import BytesIO

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from app.demo.cards import supply_card
from app.demo.funder import A_RISK
from app.evidence.cards.card import Answer
from app.models.accounts import Office
from app.models.base import now
from app.models.content import Details, Statement
from app.models.proposals import DraftState
from app.models.review.panel import NewConcern
from app.models.rounds import Question
from app.services.database import db, transaction
from app.workflow.accounts.offices import set_offices
from app.workflow.evidence.cards.working_copy import card_in
from app.workflow.evidence.cards.writing import save_answers
from app.workflow.proposals import draft_states
from tests.support.client import text_of
from tests.support.controls import filled, send
from tests.support.desk import put_on_team
from tests.support.pdfs import a_pdf

DETAILS, STATEMENT = "/proposals/1/details", "/proposals/1/statement"


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("draft")


@pytest.fixture
def pi(desk, client_of):
    return client_of(desk.pi)


@pytest.fixture
def teammate(desk, proposal, client_of):
    return client_of(put_on_team(proposal, desk.stranger))


def ask(desk, *keys):
    questions = [Question(key=key, text=f"What of {key}?") for key in keys]
    with transaction():
        desk.round.policy = desk.round.policy.model_copy(update={"questions": questions})


def choice(response, side):
    return {"resolve": unescape(re.search(rf'value="({side} [^"]+)"', response.text)[1])}


def risks_of(proposal):
    return {risk.key: risk.description for risk in proposal.draft.writing.statement.risks}


def test_an_answer_and_a_pdf_outlast_two_saves_of_the_abstract(desk, proposal, pi, teammate):
    ask(desk, "data")
    form = filled(pi.get(DETAILS).text)
    theirs = {"answers-data-text": "Public.", "document": (BytesIO(a_pdf()), "plan.pdf")}
    teammate.submit(DETAILS, theirs)
    for abstract in ("Once", "Twice"):
        form["abstract"] = abstract
        answer = pi.autosave(DETAILS, form).json
        assert (answer["problems"], answer["has_news"]) == ({}, True)
    saved = proposal.draft.writing.details
    assert (saved.abstract, saved.answers[0].text) == ("Twice", "Public.")
    assert saved.document.name == "plan.pdf"


@pytest.mark.parametrize(("side", "kept"), [("mine", "group_harm"), ("theirs", "privacy")])
def test_a_clash_is_shown_at_its_field_and_stands_until_it_is_settled(
    desk, proposal, pi, teammate, side, kept
):
    desk.write(proposal, "statement", Statement(risks=[A_RISK.model_copy(update={"theme": ""})]))
    opened = pi.get(STATEMENT).text
    send(teammate, STATEMENT, {"risks-risk1-theme": "privacy"})
    mine = {"risks-risk1-theme": "group_harm", "risks-risk1-affected": "Riders."}
    page = send(pi, STATEMENT, mine, opened)
    assert re.search(r"Theme .* saved this meanwhile: Privacy.* What could go wrong", text_of(page))

    page = send(pi, STATEMENT, {}, page.text)
    (risk,) = proposal.draft.writing.statement.risks
    assert (page.status_code, risk.theme, risk.affected) == (422, "privacy", "Riders.")
    page = send(pi, STATEMENT, choice(page, side), page.text)
    assert proposal.draft.writing.statement.risks[0].theme == kept
    assert "meanwhile" not in page.text


def test_keeping_mine_replaces_only_the_text_that_was_shown(proposal, pi, teammate):
    opened = pi.get(DETAILS).text
    send(teammate, DETAILS, {"abstract": "Theirs"})
    clash = send(pi, DETAILS, {"abstract": "Mine"}, opened)
    send(teammate, DETAILS, {"abstract": "Theirs, reworded"})
    assert "Theirs, reworded" in send(pi, DETAILS, choice(clash, "mine"), clash.text).text
    assert proposal.draft.writing.details.abstract == "Theirs, reworded"


def test_rows_merge_by_what_they_are_and_not_where_they_stand(desk, proposal, pi, teammate):
    risks = [A_RISK.model_copy(update={"key": key, "description": key}) for key in "abcd"]
    desk.write(proposal, "statement", Statement(risks=risks))
    opened = pi.get(STATEMENT).text
    theirs = {"risks-a-state": "removed", "risks-b-state": "removed", "risks-c-description": "C"}
    send(teammate, STATEMENT, theirs | {"risks-e-description": "e"})
    mine = {"risks-b-description": "B", "risks-c-state": "removed", "risks-d-description": "D"}
    told = send(pi, STATEMENT, mine | {"risks-f-description": "f"}, opened)
    # A row that one removed and the other rewrote is kept, and the page says so.
    for note in ("was removed by someone else", "so yours is kept", "so it is not removed"):
        assert note in text_of(told)
    assert risks_of(proposal) == {"b": "B", "c": "C", "d": "D", "e": "e", "f": "f"}


def test_a_blank_row_and_a_refused_field_do_not_stop_the_rest_from_saving(proposal, pi):
    form = filled(
        pi.get(STATEMENT).text, {"risks-new-description": "", "why_no_risks": "x" * 20_001}
    )
    for text in ("", "Now written."):
        form["risks-new-description"] = text
        answer = pi.autosave(STATEMENT, form).json
        assert (list(answer["problems"]), answer["has_news"]) == (["why_no_risks"], False)
    assert risks_of(proposal)["new"] == "Now written."


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["title", "abstract"])), max_size=6))
def test_whatever_two_people_type_is_either_stored_or_reported(desk, proposal, pi, teammate, turns):
    desk.write(proposal, "details", Details())
    forms = {client: filled(client.get(DETAILS).text) for client in (pi, teammate)}
    first_to_write, expected = {}, {"title": "", "abstract": ""}
    for turn, (is_pi, name) in enumerate(turns):
        client = pi if is_pi else teammate
        forms[client][name] = text = f"Turn {turn}"
        is_theirs = first_to_write.setdefault(name, client) is client
        expected[name] = text if is_theirs else expected[name]
        assert (name not in client.autosave(DETAILS, forms[client]).json["problems"]) == is_theirs
    assert proposal.draft.writing.details == Details(**expected)


def test_a_reply_typed_after_the_pi_has_sent_is_refused_and_shown(desk, client_of):
    proposal = desk.proposal_at("preparing")
    teammate = client_of(put_on_team(proposal, desk.stranger))
    desk.advance(proposal, "preparing", "in_review")
    desk.review(proposal, desk.panelists[0], concerns=(NewConcern(text="Who is asked?"),))
    desk.ask_for_revision(proposal)
    form = filled(teammate.get("/proposals/1/feedback").text, {"reply_1": "Too late."})
    desk.reply(proposal, "In time.")
    desk.send(proposal)
    answer = teammate.autosave("/proposals/1/feedback", form)
    assert (answer.status_code, "have been sent" in answer.json["message"]) == (409, True)
    page = text_of(teammate.post("/proposals/1/feedback", data=form))
    assert re.search(r"have been sent to the panel.* What you wrote: Too late\.", page)
    assert proposal.draft.writing.replies == {1: "In time."}


def test_a_revoked_role_stays_revoked_when_another_is_saved(desk, client_of):
    admin, url = client_of(desk.admin), f"/people/{desk.finance.id}"
    opened = admin.get(url).text
    set_offices(None, desk.finance.id, frozenset())
    send(admin, url, {"offices": ["finance", "auditor"]}, opened)
    assert desk.finance.offices == {Office.AUDITOR}


def test_two_officers_change_different_settings_of_a_round(desk, client_of):
    first, second = client_of(desk.officer), client_of(desk.second_officer)
    opened = first.get("/rounds/1/edit").text
    send(second, "/rounds/1/edit", {"budget": "5,000", "required_artifacts": ["jury"]})
    send(first, "/rounds/1/edit", {"name": "Renamed"}, opened)
    saved = desk.round
    assert (saved.name, saved.budget, saved.policy.required_artifacts) == (
        "Renamed",
        5000,
        ["jury"],
    )


def test_a_page_is_not_saved_in_the_name_of_whoever_signed_in_since(proposal, pi, teammate, desk):
    form = filled(teammate.get(DETAILS).text, {"abstract": "Typed by the PI"})
    headers = {"X-Autosave": "save", "X-Typed-By": str(desk.pi.id)}
    assert teammate.post(DETAILS, data=form, headers=headers).status_code == 403


def newest_state(client):
    listed = client.get("/proposals/1/earlier").text
    return re.search(r'href="(/proposals/1/earlier/\d+)"', listed)[1]


def test_a_team_goes_back_to_what_was_written_over_and_can_undo_that(proposal, pi, teammate):
    written = proposal.draft.writing.details.abstract
    send(teammate, DETAILS, {"abstract": "Oops"})
    send(pi, STATEMENT, {"why_no_risks": ""})
    state = newest_state(pi)
    assert f"Abstract Removed: Oops Added: {written}" in text_of(pi.get(state))
    pi.submit(state)
    assert proposal.draft.writing.details.abstract == written
    pi.submit(newest_state(pi))
    assert proposal.draft.writing.details.abstract == "Oops"


def test_going_back_can_be_undone_even_if_it_only_put_words_back(proposal, pi):
    for abstract in ("Short, and then some more", "Short"):
        send(pi, DETAILS, {"abstract": abstract})
    for abstract in ("Short, and then some more", "Short"):
        pi.submit(newest_state(pi))
        assert proposal.draft.writing.details.abstract == abstract


def test_a_card_goes_back_too_and_nobody_else_sees_its_states(desk, proposal, pi, client_of):
    card = supply_card(desk.pi, 1, "model_card")
    written = card_in(card).answer("overview")
    save_answers(desk.pi, 1, card.id, {"overview": Answer()})
    desk.submit(proposal)
    state = newest_state(pi)
    assert client_of(desk.officer).get(state).status_code == 403
    pi.submit(state)
    assert (card_in(card).answer("overview"), card.supplied) == (written, True)


def test_typing_on_keeps_one_state_and_old_states_thin_out(desk, proposal):
    def states():
        kept = select(DraftState).filter_by(part="details").order_by(DraftState.id)
        return db.session.scalars(kept).all()

    desk.write(proposal, "details", Details(abstract="A"))
    before = len(states())
    for length in range(2, 6):
        desk.write(proposal, "details", Details(abstract="A" * length))
    assert len(states()) == before
    with transaction():
        states()[0].replaced_at = now() - timedelta(days=1)
    for letter in "bcdefghijklmnopqrstuvwxyz":
        desk.write(proposal, "details", Details(abstract=letter * 9))
    assert states()[0].replaced_at < now() - timedelta(hours=23)
    assert len(states()) <= draft_states.LATEST + 3
