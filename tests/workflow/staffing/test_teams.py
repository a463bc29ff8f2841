import pytest

from app.errors import Forbidden, InputError, NotFound
from app.workflow.core.access import Right, Role, authorize
from app.workflow.gate.rules import check_gate
from app.workflow.staffing import teams


def replace_pi(desk, proposal, successor, keep_former=False, by=None):
    teams.replace_pi(
        by or desk.officer,
        proposal.id,
        email=successor.email,
        name="",
        reason="Moved abroad.",
        keep_former=keep_former,
    )


def test_a_replaced_pi_loses_the_proposal_and_stays_in_its_revision(desk):
    proposal = desk.proposal_at("decided")
    replace_pi(desk, proposal, desk.stranger)
    assert authorize(desk.stranger, proposal.id, Right.LEAD).roles == {Role.PI}
    with pytest.raises(NotFound):
        authorize(desk.pi, proposal.id, Right.SEE_TITLE)
    assert proposal.revision.content.team[0].name == desk.pi.name
    assert proposal.pending_decision is None


def test_a_pi_and_a_collaborator_can_change_places_and_back(desk):
    proposal = desk.proposal_at("submitted")
    replace_pi(desk, proposal, desk.stranger, keep_former=True)
    assert authorize(desk.pi, proposal.id, Right.EDIT).roles == {Role.COLLABORATOR}
    replace_pi(desk, proposal, desk.pi, keep_former=True)
    assert [each.email for each in proposal.collaborators] == [desk.stranger.email]


def test_a_reader_who_becomes_the_pi_no_longer_counts(desk):
    proposal = desk.proposal_at("recommended")
    replace_pi(desk, proposal, desk.panelists[0])
    assert (proposal.cycle.state, len(check_gate(proposal).reviews)) == ("in_review", 1)


def test_only_an_officer_replaces_a_pi_and_never_with_themselves(desk):
    proposal = desk.proposal_at("submitted")
    with pytest.raises(Forbidden):
        replace_pi(desk, proposal, desk.stranger, by=desk.pi)
    with pytest.raises(InputError, match="Another officer"):
        replace_pi(desk, proposal, desk.officer)
