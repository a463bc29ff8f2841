"""Who a proposal waits for, as far as each person may know."""

from enum import StrEnum
from functools import lru_cache

import sqlalchemy as sa

from app.models.accounts import Office
from app.models.proposals import Proposal
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import PERSON, Access, Clause, Identity, Right, visible_to
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.staffing.assignments import STAFFING
from app.workflow.staffing.stand_ins import lacks_chair
from app.workflow.staffing.workload import is_awaited, is_short, reviewers


class Party(StrEnum):
    """Each value ends the sentence "It waits for"."""

    TEAM = "the team"
    MERIT_REVIEW = "merit review"
    MERIT_ASSIGNMENT = "an officer, to assign reviewers"
    MERIT_REVIEWERS = "its merit reviewers"
    SELECTION = "an officer, to select or decline it"
    PANEL = "the panel"
    STAND_IN = "an officer, to name a stand-in for the chair"
    READER_ASSIGNMENT = "the chair, to assign readers"
    READERS = "its readers"
    CHAIR = "the chair, to send feedback or recommend"
    DECISION = "an officer, to decide"
    RELEASE = "an officer, to release the outcome"


# For someone who does not see the reviewers' work.
PARTIES = {
    Stage.DRAFT: Party.TEAM,
    Stage.SUBMITTED: Party.MERIT_REVIEW,
    Stage.PREPARING: Party.TEAM,
    Stage.IN_REVIEW: Party.PANEL,
    Stage.REVISING: Party.TEAM,
    Stage.RECOMMENDED: Party.DECISION,
    Stage.DECIDED: Party.RELEASE,
}


def party_seen_by(identity: Identity) -> sa.ColumnElement[str]:
    """For proposals joined to their rounds and cycles. It is null for those that have ended."""

    def steps(duty: Duty, *parties: Party) -> list[tuple[Clause, str]]:
        is_hidden = ~visible_to(identity, STAFFING[duty].seen_with).is_(True)
        awaited = reviewers(duty, Assignment.id).where(is_awaited(duty)).exists()
        tests = (is_hidden, is_short(duty), awaited)
        return [(test, party.value) for test, party in zip(tests, parties, strict=True)]

    merit = steps(
        Duty.MERIT_REVIEWER, Party.MERIT_REVIEW, Party.MERIT_ASSIGNMENT, Party.MERIT_REVIEWERS
    )
    no_chair = (visible_to(identity, Right.SEE_GATE) & lacks_chair(), Party.STAND_IN.value)
    panel = steps(Duty.READER, Party.PANEL, Party.READER_ASSIGNMENT, Party.READERS)
    parties = {stage.value: sa.literal(party.value) for stage, party in PARTIES.items()}
    in_detail = {
        Stage.SUBMITTED.value: sa.case(*merit, else_=Party.SELECTION.value),
        Stage.IN_REVIEW.value: sa.case(no_chair, *panel, else_=Party.CHAIR.value),
    }
    return sa.case({**parties, **in_detail}, value=stage_seen_by(identity))


def waits_for(access: Access) -> Party | None:
    values = {"number": access.proposal.id, "person": access.actor.id}
    party = db.session.connection().scalar(_of_one(access.actor.offices), values)
    return Party(party) if party else None


@lru_cache
def _of_one(offices: frozenset[Office]) -> sa.Select[str]:
    party = sa.select(party_seen_by(Identity(PERSON, offices))).join_from(Proposal, Proposal.round)
    return party.outerjoin(Proposal.cycle).where(Proposal.id == sa.bindparam("number"))
