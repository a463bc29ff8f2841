"""People who leave, or are taken off a proposal, are counted as they are."""

import pytest

from app.errors import InputError
from app.models.staffing import Duty
from app.workflow.accounts.people import deactivate
from app.workflow.awards.later_cycles import reopen
from app.workflow.inbox.tasks import tasks_of
from app.workflow.review.submission import return_to_draft
from app.workflow.staffing import assignments, conflicts
from app.workflow.staffing.stand_ins import name_stand_in
from app.workflow.staffing.teams import replace_pi
from tests.support.awards import close
from tests.support.client import agreement_to, hidden_fields, text_of

NONE_SHORT = "No proposal is short"


def labels_of(person):
    return {task.label for task in tasks_of(person)[0]}


def staffed(desk, duty):
    """A proposal with one review filed and one awaited, its two reviewers, and who assigns."""
    if duty == Duty.READER:
        proposal, people, assigner = (
            desk.proposal_at("in_review"),
            desk.panelists[1::-1],
            desk.chair,
        )
        desk.review(proposal, people[0])
    else:
        proposal, people, assigner = desk.proposal_at("submitted"), desk.reviewers, desk.officer
        desk.score(proposal, people[0])
    assignments.assign(assigner, proposal.id, duty, people[1].id)
    return proposal, people[0], people[1], assigner


@pytest.mark.parametrize(
    ("duty", "task"),
    [(Duty.MERIT_REVIEWER, "Assign merit reviewers"), (Duty.READER, "Assign readers")],
)
def test_a_filed_review_keeps_its_place_and_a_deactivated_reviewer_does_not(
    desk, client_of, duty, task
):
    proposal, filed, awaited, assigner = staffed(desk, duty)

    def short_on_each_page():
        client = client_of(assigner)
        plan = text_of(client.get(f"/rounds/{desk.round.id}/matching/{duty}"))
        insights = text_of(client.get(f"/rounds/{desk.round.id}/insights"))
        return [task in labels_of(assigner), NONE_SHORT not in plan, ", to assign" in insights]

    assignments.end_assignment(assigner, proposal.id, duty, filed.id)
    deactivate(desk.admin, filed.id)
    assert short_on_each_page() == [False] * 3
    deactivate(desk.admin, awaited.id)
    assert short_on_each_page() == [True] * 3


def test_an_officer_must_replace_a_deactivated_chair_stand_in_or_pi(desk):
    proposal, task = desk.proposal_at("in_review"), "Name a stand-in for the chair"
    deactivate(desk.admin, desk.chair.id)
    assert task in labels_of(desk.officer)
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.panelists[0].id)
    assert task not in labels_of(desk.officer)
    for person in (desk.panelists[0], desk.pi):
        deactivate(desk.admin, person.id)
    assert labels_of(desk.officer) == {task, "Replace the deactivated PI"}


def test_the_admin_is_told_when_no_officer_can_act(desk, client_of):
    proposal = desk.proposal_at("submitted")
    deactivate(desk.admin, desk.second_officer.id)
    conflicts.declare_conflict(desk.officer, proposal.id, "A former student.")
    home = text_of(client_of(desk.admin).get("/"))
    assert f"No officer can act on {proposal.reference}. Name a stand-in" in home
    assert proposal.title not in home


def test_inviting_a_guest_who_competes_in_the_round_asks_first(desk, client_of):
    proposal, rival = desk.proposal_at("in_review"), desk.proposal_at("preparing", desk.stranger)
    chair, url = client_of(desk.chair), f"/proposals/{proposal.id}/guest"
    form = hidden_fields(chair.get(url).text) | {"email": desk.stranger.email, "discipline": "Law"}
    asked = chair.post(url, data=form)
    assert f"Sam Okoro is on the team of {rival.reference}, which competes" in text_of(asked)
    assert assignments.assignments_of(proposal, Duty.READER) == []
    assert chair.post(url, data=form | agreement_to(asked.text)).status_code == 303
    assert [each.user for each in assignments.assignments_of(proposal, Duty.READER)] == [
        desk.stranger
    ]


def test_the_admin_finds_an_officer_for_a_closed_award_that_is_reopened(desk, client_of):
    proposal = close(desk, desk.proposal_at("awarded"))
    for officer in (desk.officer, desk.second_officer):
        conflicts.declare_conflict(officer, proposal.id, "We share a lab.")
    reopen(desk.chair, proposal.id, "The data leaked.")
    home = text_of(client_of(desk.admin).get("/"))
    assert f"No officer can act on {proposal.reference}" in home


def test_a_stand_in_officer_can_replace_the_pi_but_makes_no_account(desk):
    proposal, stand_in = desk.proposal_at("preparing"), desk.reviewers[2]
    conflicts.declare_conflict(desk.officer, proposal.id, "We share a lab.")
    name_stand_in(desk.second_officer, proposal.id, Duty.OFFICER, stand_in.id)
    details = {"name": "Noor Aziz", "reason": "The PI has left.", "keep_former": False}
    with pytest.raises(InputError, match="no account yet"):
        replace_pi(stand_in, proposal.id, email="noor@example.org", **details)
    replace_pi(stand_in, proposal.id, email=desk.stranger.email, **details)
    assert proposal.pi == desk.stranger


def test_an_officer_replaces_the_deactivated_pi_of_a_returned_proposal_but_sees_no_draft(desk):
    returned, _draft = desk.proposal_at("submitted"), desk.proposal_at("draft")
    return_to_draft(desk.officer, returned.id, "The budget is missing.")
    deactivate(desk.admin, desk.pi.id)
    tasks = [(task.label, task.number) for task in tasks_of(desk.officer)[0]]
    assert tasks == [("Replace the deactivated PI", returned.id)]
