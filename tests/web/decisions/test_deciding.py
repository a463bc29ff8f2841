"""Who has the task to decide or release, and what is shown with a decision."""

import pytest

from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.accounts.invitations import invite_again
from app.workflow.awards import later_cycles
from app.workflow.core.warnings import despite_warnings
from app.workflow.decisions import letters
from app.workflow.inbox.tasks import tasks_of
from app.workflow.staffing import conflicts
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.client import text_of
from tests.support.letters import last_letter
from tests.support.officers import rows_in
from tests.support.panel import make_reader


def labels_of(user):
    return [task.label for task in tasks_of(user)[0]]


@pytest.mark.parametrize("part", ["chair", "reader"])
def test_an_officer_who_took_part_is_asked_for_a_stand_in_and_not_to_decide(desk, client_of, part):
    proposal = desk.proposal_at("recommended")
    judge = desk.chair if part == "chair" else desk.panelists[0]
    with transaction():
        judge.offices = frozenset({Office.OFFICER})
    asked = {"Decide", "Name a stand-in to decide"}
    assert (labels_of(desk.officer), asked & {*labels_of(judge)}) == (["Decide"], set())
    page = text_of(client_of(judge).get("/proposals/1/decision"))
    assert ("Another officer must decide" in page, "Record the decision" in page) == (True, False)
    for officer in (desk.officer, desk.second_officer):
        conflicts.declare_conflict(officer, proposal.id, "A friend.")
    assert asked & {*labels_of(judge)} == {"Name a stand-in to decide"}
    name_stand_in(judge, proposal.id, Duty.OFFICER, desk.stranger.id)
    assert (labels_of(desk.stranger), asked & {*labels_of(judge)}) == (["Decide"], set())


def test_a_release_waits_for_its_letter_and_for_one_that_replaces_it(desk, client_of):
    proposal, officer = desk.proposal_at("decided"), client_of(desk.officer)

    def offered():
        return labels_of(desk.officer), 'name="decision"' in officer.get("/rounds/1/release").text

    assert offered() == ([], False)
    run_waiting_jobs()
    assert offered() == (["Release the outcome"], True)
    letters.supersede_letter(desk.officer, proposal.id, last_letter(proposal).id, "A slip.")
    assert offered() == ([], False)


def test_a_judges_link_that_the_officer_was_shown_goes_with_the_decision(desk, client_of):
    proposal, (reader, _, silent) = desk.proposal_at("in_review"), desk.panelists
    make_reader(desk, proposal, silent)
    desk.advance(proposal, "in_review", "reviewed")
    for person in (desk.chair, reader, silent, desk.pi):
        with transaction():
            password, person.password = person.password, None
            invite_again(desk.officer, person.id)
            person.password = password
    with despite_warnings():
        desk.recommend(proposal)

    def page_for(user, page="/decision"):
        return text_of(client_of(user).get(f"/proposals/1{page}"))

    whose = "shown the sign-in links of Chidi Nwosu (the chair), Phaedra Quill (a reader)."
    assert f"you were {whose}" in page_for(desk.officer)
    assert "sign-in link" not in page_for(desk.second_officer)
    desk.decide(proposal)
    assert f"Olga Varga, who decided, was {whose}" in page_for(desk.second_officer)
    desk.release(proposal)
    assert f"Olga Varga, who decided, was {whose}" in page_for(desk.auditor)
    assert "sign-in link" not in page_for(desk.pi, "")
    listed = rows_in(client_of(desk.auditor).get("/auditing.csv?list=links"))
    assert [(row["Who"], row["Reason"]) for row in listed] == [
        ("Olga Varga", "Had been shown the sign-in link of Chidi Nwosu (the chair)."),
        ("Olga Varga", "Had been shown the sign-in link of Phaedra Quill (a reader)."),
    ]
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a town.")
    assert "links of the chair, a reader." in page_for(desk.officer)
