import pytest
from sqlalchemy import select

from app.errors import Forbidden, NotFound
from app.models.accounts import Office
from app.models.proposals import Proposal
from app.services.database import db
from app.workflow.accounts import invitations
from app.workflow.core.access import Right, Role, authorize, visible
from app.workflow.review import withdrawals
from app.workflow.staffing import conflicts, teams
from tests.support.officers import join_team


def roles_of(user, proposal):
    try:
        return authorize(user, proposal.id, Right.SEE_TITLE).roles
    except NotFound:
        return set()


def everyone(desk):
    staff = (desk.officer, desk.finance, desk.auditor, desk.admin)
    return (desk.pi, desk.stranger, desk.chair, *desk.reviewers, *desk.panelists, *staff)


def test_a_draft_is_the_teams_alone(desk):
    proposal = desk.proposal_at("draft")
    assert [user for user in everyone(desk) if roles_of(user, proposal)] == [desk.pi]


def test_the_panel_learns_of_a_proposal_only_when_its_selection_is_released(desk):
    proposal = desk.proposal_at("scored")
    assert roles_of(desk.chair, proposal) == roles_of(desk.panelists[0], proposal) == set()
    desk.advance(proposal, "scored", "reviewed")
    assert roles_of(desk.chair, proposal) == {Role.CHAIR, Role.PANELIST}
    assert roles_of(desk.panelists[0], proposal) == {Role.READER, Role.PANELIST}
    assert roles_of(desk.panelists[2], proposal) == {Role.PANELIST}
    assert roles_of(desk.admin, proposal) == roles_of(desk.stranger, proposal) == set()


def test_lists_and_single_proposals_follow_one_rule(desk):
    found = [desk.proposal_at(stage) for stage in ("draft", "scored", "reviewed")]
    conflicts.declare_conflict(desk.auditor, found[2].id, "My cousin is on the team.")
    for user in everyone(desk):
        accesses = [authorize(user, p.id, Right.SEE_TITLE) for p in found if roles_of(user, p)]
        for right in Right:
            listed = set(db.session.scalars(select(Proposal.id).where(visible(user, right))))
            assert listed == {each.proposal.id for each in accesses if each.can(right)}


def test_a_chair_who_applies_is_only_a_pi_to_their_own_proposal(desk):
    invitations.set_offices(desk.admin, desk.chair.id, frozenset({Office.OFFICER, Office.AUDITOR}))
    proposal = desk.proposal_at("in_review", pi=desk.chair)
    assert roles_of(desk.chair, proposal) == {Role.PI}


def test_a_conflict_cancels_every_role(desk):
    proposal = desk.proposal_at("reviewed")
    for user in (desk.panelists[0], desk.chair, desk.officer):
        conflicts.declare_conflict(user, proposal.id, "We are friends.")
        assert roles_of(user, proposal) == set()


def test_a_collaborator_joins_by_accepting_and_cannot_withdraw(desk):
    proposal = desk.proposal_at("draft")
    invitation = teams.add_collaborator(
        desk.pi, proposal.id, name="Sam", email="Stranger@Example.org"
    )
    assert roles_of(desk.stranger, proposal) == set()
    teams.answer_invitation(desk.stranger, invitation.id, accept=True)
    desk.submit(proposal)
    assert roles_of(desk.stranger, proposal) == {Role.COLLABORATOR}
    with pytest.raises(Forbidden, match="Only the PI"):
        withdrawals.withdraw(desk.stranger, proposal.id, "")


def test_after_submission_joining_needs_an_officers_consent(desk):
    proposal = desk.proposal_at("submitted")
    collaborator = join_team(proposal, desk.stranger)
    assert roles_of(desk.stranger, proposal) == set()
    teams.answer_addition(desk.officer, proposal.id, collaborator.id, consent=True)
    assert roles_of(desk.stranger, proposal) == {Role.COLLABORATOR}


def test_leaving_a_team_brings_back_no_other_role(desk):
    proposal = desk.proposal_at("draft")
    collaborator = join_team(proposal, desk.chair)
    teams.remove_collaborator(desk.pi, proposal.id, collaborator.id)
    desk.advance(proposal, "draft", "preparing")
    assert roles_of(desk.chair, proposal) == set()
