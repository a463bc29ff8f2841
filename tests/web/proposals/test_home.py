import re

from app.models.review.merit import Scoring
from app.models.review.panel import Assessment, NewConcern, Verdict
from app.models.staffing import Duty
from app.workflow.review.merit import save_merit_review
from app.workflow.review.panel.reviews import save_review
from app.workflow.staffing import assignments
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.declarations import declare_no_conflict
from tests.support.client import text_of


def test_home_lists_a_team_s_proposals_at_the_stage_that_it_may_know(desk, client_of):
    proposal, pi = desk.proposal_at("decided"), client_of(desk.pi)
    listed = f"Your proposals {proposal.title} {proposal.reference} · {desk.round.name}"
    assert f"Nothing is waiting for you. {listed} With the panel" in text_of(pi.get("/"))
    desk.release(proposal)
    assert f"{listed} Awarded" in text_of(pi.get("/"))
    assert proposal.title not in client_of(desk.stranger).get("/").text


def test_a_reader_is_told_a_first_review_from_a_draft_and_a_second_pass(desk, client_of):
    proposal, reader = desk.proposal_at("in_review"), desk.panelists[0]
    assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    declare_no_conflict(reader, proposal.id)
    client = client_of(reader)

    def note():
        task = rf"now {proposal.title} .* Write your review : {proposal.reference} (.*?) Open for"
        return re.search(task, text_of(client.get("/")))[1]

    assert note() == "First review, not started."
    save_review(reader, proposal.id, Assessment())
    assert note() == "Your draft is saved, but not filed."
    desk.review(proposal, reader, Verdict.NOT_YET, (NewConcern(text="Who checks?"),))
    assert f"Also assigned to you {proposal.title}" in text_of(client.get("/"))
    desk.ask_for_revision(proposal)
    desk.reply(proposal)
    desk.send(proposal)
    assert note() == "Revised since your last review."
    save_review(reader, proposal.id, Assessment())
    assert note() == "Revised since your last review. Your draft is saved."
    declare_conflict(reader, proposal.id, "My student.")
    assert proposal.title not in client.get("/").text


def test_a_merit_reviewer_is_told_a_first_score_from_a_draft(desk, client_of):
    proposal, reviewer = desk.proposal_at("submitted"), desk.reviewers[0]
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    declare_no_conflict(reviewer, proposal.id)
    client = client_of(reviewer)
    assert "First score, not started." in client.get("/").text
    save_merit_review(reviewer, proposal.id, Scoring())
    assert "Your draft is saved, but not filed." in client.get("/").text
    desk.score(proposal, reviewer)
    assert f"Also assigned to you {proposal.title}" in text_of(client.get("/"))
    details = proposal.draft.writing.details
    desk.write(proposal, "details", details.model_copy(update={"abstract": "Trams too."}))
    desk.submit(proposal)
    assert "Submitted again since you scored it." in client.get("/").text


def test_a_chair_s_work_on_a_round_leads_to_its_board_by_one_button(desk, client_of):
    for _ in range(2):
        desk.proposal_at("in_review")
    page = client_of(desk.chair).get("/").text
    links = re.findall(r'href="([^"]*)">Rule on exceptions', page)
    assert (links, page.count("btn-primary")) == ([f"/rounds/{desk.round.id}/board"], 1)
