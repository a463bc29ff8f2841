"""What a draft leaves behind is sealed when it is submitted."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.models.staffing import Conflict
from app.services.database import db, transaction
from app.workflow.admin.upgrades import mend_stored
from app.workflow.reporting.verification import verify_everything
from app.workflow.staffing.teams import LEFT_THE_TEAM, remove_collaborator
from tests.support.desk import put_on_team


def submit_after_a_removal(desk):
    proposal = desk.proposal_at("draft")
    put_on_team(proposal, desk.stranger)
    remove_collaborator(desk.pi, proposal.id, proposal.collaborators[0].id)
    desk.submit(proposal)
    return proposal


def test_a_draft_that_lost_a_collaborator_is_not_called_tampered_with(desk):
    submit_after_a_removal(desk)
    assert verify_everything().faults == []


@pytest.mark.parametrize(
    ("had_removal", "hours", "faults"), [(True, -1, 0), (True, 1, 1), (False, -1, 1)]
)
def test_an_upgrade_seals_only_a_conflict_that_a_draft_left(desk, had_removal, hours, faults):
    proposal = submit_after_a_removal(desk) if had_removal else desk.proposal_at("submitted")
    unsealed = sa.insert(Conflict).values(
        proposal_id=proposal.id,
        user_id=desk.chair.id,
        reason=LEFT_THE_TEAM,
        created_by_id=desk.pi.id,
        created_at=proposal.submitted_at + timedelta(hours=hours),
    )
    with transaction():
        db.session.execute(unsealed)
    assert len(verify_everything().faults) == 1
    for _ in range(2):
        mend_stored()
        assert len(verify_everything().faults) == faults
