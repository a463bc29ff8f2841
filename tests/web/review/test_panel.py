import re
from datetime import timedelta
from io import BytesIO

import pytest
from sqlalchemy import event

from app.demo.cards import supply_card
from app.demo.funder import in_days
from app.evidence.cards.card import Answer
from app.models.base import now
from app.models.proposals import Purpose
from app.models.review.corrections import CorrectionAnswer
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Settlement, Verdict
from app.services.database import db, transaction
from app.workflow.evidence.cards.writing import save_answers
from app.workflow.proposals.uploads import upload_file
from app.workflow.review import corrections, discussions
from app.workflow.review.meetings import agenda, items
from app.workflow.review.panel import dissent, requirements
from app.workflow.review.panel.triage import rate_risks
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.client import hidden_fields, pdf_text, text_of
from tests.support.panel import change_details, hold_vote, make_reader, meet_on, seen_by
from tests.support.pdfs import a_pdf
from tests.support.routes import proposal_pages

REVIEW = {"risks": "Yes.", "commitments": "Yes.", "evidence": "None.", "verdict": "go", "file": "1"}


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("reviewed")


def raise_concerns(desk, proposal, *texts):
    concerns = tuple(NewConcern(text=text) for text in texts)
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET, concerns)
    return [concern.id for concern in proposal.cycle.concerns]


def test_the_chair_merges_concerns_on_one_page(desk, proposal, client_of):
    first, second, third = raise_concerns(desk, proposal, "Audit?", "Checks?", "Fonts?")
    chair, url = client_of(desk.chair), f"/proposals/{proposal.id}/feedback/new"
    typed = {
        "message": "Two things.",
        "due_on": in_days(9).isoformat(),
        f"fate_{first}": "carry",
        f"text_{first}": "Who checks the findings?",
        f"fate_{second}": str(first),
        f"fate_{third}": "set_aside",
    }
    refused = chair.submit(url, typed)
    assert refused.status_code == 422
    assert f'id="reason_{third}-errors">Give a reason.' in refused.text
    assert chair.submit(url, typed | {f"reason_{third}": "Not ethics."}).status_code == 303
    told = text_of(client_of(desk.pi).get(f"/proposals/{proposal.id}/feedback"))
    assert "Who checks the findings?" in told
    assert not any(hidden in told for hidden in ("Audit?", "Fonts?", "Not ethics", "Phaedra"))
    assert proposal.cycle.concerns[2].settlement == Settlement.SET_ASIDE


def test_a_concern_raised_meanwhile_is_never_sent_unread(desk, proposal, client_of):
    chair, url = client_of(desk.chair), f"/proposals/{proposal.id}/feedback/new"
    opened = hidden_fields(chair.get(url).text)
    raise_concerns(desk, proposal, "As I argued in my book…")
    answer = chair.post(url, data=opened | {"message": "Hello.", "due_on": in_days(9).isoformat()})
    assert "raised after you opened the page" in text_of(answer)
    assert proposal.cycle.feedback == []


def test_a_second_pass_shows_the_reply_and_what_changed_in_the_evidence(desk, client_of):
    proposal = desk.proposal_at("preparing")
    card = supply_card(desk.pi, proposal.id, "datasheet")
    question = next(key for key, each in card.content["answers"].items() if each.get("text"))

    def answer_with(text):
        save_answers(desk.pi, proposal.id, card.id, {question: Answer(text=text)})

    answer_with("Kept for ten years.")
    desk.advance(proposal, "preparing", "reviewed")
    raise_concerns(desk, proposal, "Why so long?")
    desk.ask_for_revision(proposal)
    answer_with("Kept for two years.")
    change_details(desk, proposal, title="Where the <b>trams</b> stop")
    desk.reply(proposal, "We shortened it.")
    comparison = f"/proposals/{proposal.id}/comparison"
    assert "Kept for Removed: ten Added: two years." in text_of(client_of(desk.pi).get(comparison))
    reader = client_of(desk.panelists[0])
    assert "Added: two" not in text_of(reader.get(comparison))
    desk.send(proposal)
    page = text_of(reader.get(f"/proposals/{proposal.id}/review"))
    assert "Why so long? The team's reply We shortened it." in page
    assert "Kept for Removed: ten Added: two years." in page
    assert "Removed: buses Added: <b>trams</b> stop" in page
    assert client_of(desk.reviewers[0]).get(f"{comparison}?from=1&to=3").status_code == 404


def test_a_review_typed_on_a_replaced_revision_is_kept_and_can_be_filed(desk, proposal, client_of):
    make_reader(desk, proposal, desk.panelists[2])
    reader, url = client_of(desk.panelists[2]), f"/proposals/{proposal.id}/review"
    opened = hidden_fields(reader.get(url).text)
    change_details(desk, proposal, abstract="By tram.")
    offered = corrections.offer_correction(desk.pi, proposal.id, "Trams.")
    corrections.answer_correction(desk.chair, proposal.id, offered.id, CorrectionAnswer.EDITORIAL)
    refused = reader.post(url, data=opened | REVIEW | {"risks": "All my thoughts."})
    assert "changed after you opened" in refused.text
    assert "All my thoughts." in refused.text
    assert reader.post(url, data=hidden_fields(refused.text) | REVIEW).status_code == 303


def test_the_team_sees_nothing_of_the_panel_s_work(app, desk, proposal, client_of):
    team, number = client_of(desk.pi), proposal.id
    change_details(desk, proposal, abstract="By tram.")
    assert team.submit(f"/proposals/{number}/correction", {"note": "Trams."}).status_code == 303
    team.get("/")
    pages = ["/", f"/proposals/{number}/discussion/readers/1", *proposal_pages(app, proposal)]
    before = seen_by(team, *pages)
    rate_risks(desk.chair, {number: RiskLevel.HIGH})
    discussions.start_thread(desk.chair, number, ThreadAudience.READERS, "Doubts", "Many.")
    discussions.note_conversation(desk.chair, number, in_days(-1), "Evasive.", share=False)
    hold_vote(desk, proposal, meet_on(desk, proposal), Ballot.FOR, Ballot.FOR)
    dissent.record_dissent(desk.panelists[2], number, "I object.")
    for step in (desk.recommend, desk.decide):
        step(proposal)
        assert seen_by(team, *pages) == before
    change_details(desk, proposal, abstract="By ferry.")
    assert team.submit(f"/proposals/{number}/correction", {"note": "Ferries."}).status_code == 303


def test_readers_see_nothing_of_an_offer_and_the_chair_its_new_pdf(app, desk, proposal, client_of):
    reader, pages = client_of(desk.panelists[0]), proposal_pages(app, proposal)
    pages = [url for url in pages if not url.endswith(".pdf")]
    before = seen_by(reader, *pages)
    upload = upload_file(desk.pi, proposal.id, Purpose.DOCUMENT, "new.pdf", BytesIO(a_pdf()))
    change_details(desk, proposal, document=upload.reference)
    corrections.offer_correction(desk.pi, proposal.id, "The right file.")
    assert seen_by(reader, *pages) == before
    with client_of(desk.chair).get(f"/proposals/{proposal.id}/correction/document") as answer:
        assert answer.data == a_pdf()


def test_the_team_is_told_what_evidence_is_asked_for_and_why(desk, proposal, client_of):
    requirements.require_evidence(desk.chair, proposal.id, "groups", "It ranks people.")
    told = text_of(client_of(desk.pi).get(f"/proposals/{proposal.id}/feedback"))
    assert "It ranks people." in told
    assert "send it as a correction" in told


def test_an_item_changes_nothing_for_a_panelist_in_conflict(desk, proposal, client_of):
    other = desk.proposal_at("in_review")
    declare_conflict(desk.panelists[2], proposal.id, "My student.")
    meeting = meet_on(desk, other)
    meetings, conflicted = f"/rounds/{desk.round.id}/meetings", client_of(desk.panelists[2])
    pages = ["/", meetings, f"{meetings}/{meeting.id}", f"/proposals/{proposal.id}/packet.pdf"]
    pages += [f"/proposals/{each.id}/meetings/{meeting.id}" for each in (proposal, other)]
    before = seen_by(conflicted, *pages)
    agenda.add_items(desk.chair, desk.round.id, meeting.id, [proposal.id])
    assert seen_by(conflicted, *pages) == before
    agenda.move_item_up(desk.chair, desk.round.id, meeting.id, proposal.id)
    items.save_minutes(desk.chair, proposal.id, meeting.id, "A long debate.")
    hold_vote(desk, proposal, meeting, Ballot.FOR, Ballot.FOR)
    assert seen_by(conflicted, *pages) == before


def test_the_packet_holds_the_panel_s_work_for_those_who_may_see_it(desk, proposal, client_of):
    raise_concerns(desk, proposal, "Is <b> & </td> safe?")
    discussions.note_conversation(desk.chair, proposal.id, in_days(-1), "She agreed.", share=False)
    url = f"/proposals/{proposal.id}/packet.pdf"
    for person in (desk.pi, desk.officer, desk.reviewers[0], desk.panelists[2]):
        assert client_of(person).get(url).status_code == 404
    meeting = meet_on(desk, proposal)
    items.save_minutes(desk.chair, proposal.id, meeting.id, "A long debate.")
    printed = pdf_text(client_of(desk.panelists[2]).get(url).data)
    for expected in ("A residents' group", "Is <b> & </td> safe?", "She agreed.", "A long debate."):
        assert expected in printed


def test_an_old_triage_tab_undoes_no_later_rating(desk, proposal, client_of):
    other, url = desk.proposal_at("preparing"), f"/rounds/{desk.round.id}/triage"
    rate_risks(desk.chair, {proposal.id: RiskLevel.LOW})
    chair = client_of(desk.chair)
    opened = hidden_fields(chair.get(url).text)
    rate_risks(desk.chair, {proposal.id: RiskLevel.HIGH})
    assert chair.get(url).text.count('value="high" checked') == 1
    chair.post(url, data=opened | {f"level-{proposal.id}": "low", f"level-{other.id}": "medium"})
    assert (proposal.cycle.risk_level, other.cycle.risk_level) == ("high", "medium")
    clash = chair.post(url, data=opened | {f"level-{proposal.id}": "medium"})
    assert ("saved this meanwhile: High" in text_of(clash), proposal.cycle.risk_level) == (
        True,
        "high",
    )


def test_triage_and_an_agenda_take_as_many_queries_for_many_as_for_few(desk, proposal, client_of):
    meeting, chair, statements = meet_on(desk, proposal), client_of(desk.chair), []
    pages = (f"/rounds/{desk.round.id}/triage", f"/rounds/{desk.round.id}/meetings/{meeting.id}")
    event.listen(db.engine, "before_cursor_execute", lambda *args: statements.append(args[2]))

    def queries():
        seen_by(chair, *pages)
        statements.clear()
        assert [status for status, _ in seen_by(chair, *pages)] == [200, 200]
        return len(statements)

    few = queries()
    more = [desk.proposal_at("in_review").id for _ in range(4)]
    agenda.add_items(desk.chair, desk.round.id, meeting.id, more[:2])
    assert queries() == few


def test_the_overview_offers_one_next_action(desk, client_of):
    proposal = desk.proposal_at("preparing")

    def next_actions(person):
        page = client_of(person).get(f"/proposals/{proposal.id}").text
        return re.findall(r'class="btn btn-primary[^>]*>([^<]+)', page)

    assert next_actions(desk.pi) == ["Prepare the evidence"]
    desk.screen_out(proposal)
    assert next_actions(desk.pi) == ["Send it to the panel"]
    with transaction():
        proposal.cycle.team_due_at = now() - timedelta(days=1)
    assert next_actions(desk.officer) == ["Warn of a lapse"]


def test_the_checklist_links_a_step_only_while_it_can_be_taken(desk, proposal, client_of):
    chair, url = client_of(desk.chair), f"/proposals/{proposal.id}"
    assert f"{url}/recommend" in chair.get(url).text
    desk.ask_for_revision(proposal)
    assert f"{url}/recommend" not in chair.get(url).text


def test_the_officer_decides_with_every_voice_in_sight(desk, proposal, client_of):
    desk.review(
        proposal, desk.panelists[0], concerns=(NewConcern(text="Pay them.", required=False),)
    )
    hold_vote(desk, proposal, meet_on(desk, proposal), Ballot.FOR, Ballot.FOR, Ballot.AGAINST)
    dissent.record_dissent(desk.panelists[2], proposal.id, "Nobody asked the riders.")
    desk.recommend(proposal)
    page = text_of(client_of(desk.officer).get(f"/proposals/{proposal.id}/decision"))
    for voice in ("Against: Petra Yilmaz", "Nobody asked the riders.", "Pay them."):
        assert voice in page
