from pathlib import Path

import sqlalchemy as sa

from app.models.review.cycles import Cycle
from app.models.review.panel import Vote
from app.services.database import db
from app.workflow.gate.votes import Result, result_of
from config import Settings
from tests.support.installations import opened

RELEASE = Path(__file__).parents[1] / "admin" / "installations" / "schema-0003.zip"


def test_a_vote_of_the_first_release_keeps_its_disciplines(esr, tmp_path, monkeypatch):
    monkeypatch.setenv("ESR_DATA_DIR", str(tmp_path / "restored"))
    assert esr("restore", RELEASE).exit_code == 0
    with opened(Settings(data_dir=tmp_path / "restored")):
        vote = db.session.scalars(sa.select(Vote)).one()
        cycle = db.session.get_one(Cycle, vote.cycle_id)
        for member in cycle.proposal.round.members:
            member.discipline = "Law"
        assert (vote.disciplines, result_of(cycle, vote)) == (None, Result.FOR)
