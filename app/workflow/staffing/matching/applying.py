"""Making the assignments that were previewed: those very ones, or none."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from app.errors import Refusal
from app.models.accounts import User
from app.models.staffing import Assignment, Duty
from app.services import locks
from app.services.database import db, lock_proposals, transaction
from app.workflow.core.history import insert_records, record_event, writing_together
from app.workflow.core.history.events import record_many
from app.workflow.core.tags import Tag
from app.workflow.staffing.assignments import close_assignment, event_of_assignment
from app.workflow.staffing.matching.pool import Pool, Wishes, load_pool


def apply_plan(
    actor: User, round_id: int, duty: Duty, wishes: Wishes, pairs: Sequence[tuple[int, int]]
) -> None:
    """With a dropout, this also ends their unfinished work, and their seat in the round."""
    with transaction(locks.BULK):
        theirs = select(Assignment.proposal_id).filter_by(user_id=wishes.dropout_id, ended_at=None)
        lock_proposals({*(number for number, _ in pairs), *db.session.scalars(theirs)})
        _apply(actor, round_id, duty, wishes, pairs)


def _apply(
    actor: User, round_id: int, duty: Duty, wishes: Wishes, pairs: Sequence[tuple[int, int]]
) -> None:
    pool = load_pool(actor, round_id, duty, wishes)
    if not _still_holds(pool, wishes, pairs):
        raise Refusal(
            "Conflicts or assignments changed after this preview was made, so nothing was "
            "assigned. Here is a new preview."
        )
    accesses = {each.access.proposal.id: each.access for each in pool.vacancies}
    dropped = Assignment.id.in_([each.assignment_id for each in pool.dropped])
    with writing_together():
        for assignment in db.session.scalars(select(Assignment).where(dropped)).all():
            close_assignment(accesses[assignment.proposal_id], assignment)
    if member := pool.unseated:
        pool.round.members.remove(member)
        summary = f"Recorded that {member.user.name} dropped out of {pool.round.name}"
        facts = {"round_id": round_id, "user_id": member.user_id, "duty": duty}
        record_event(actor, None, Tag.ROUND_MEMBER_DROPPED_OUT, summary, **facts)
    members = {each.user_id: each for each in pool.reviewers}
    rows = [
        {
            "proposal_id": number,
            "user_id": user_id,
            "duty": duty,
            "cycle_number": accesses[number].proposal.cycle_number if duty == Duty.READER else None,
            "discipline": members[user_id].discipline,
            "created_by_id": actor.id,
        }
        for number, user_id in pairs
    ]
    events = [
        event_of_assignment(actor, number, duty, members[user_id].user) for number, user_id in pairs
    ]
    if pairs:
        insert_records(Assignment, rows)
        record_many(events)


def _still_holds(pool: Pool, wishes: Wishes, pairs: Sequence[tuple[int, int]]) -> bool:
    vacancies = {each.access.proposal.id: each for each in pool.vacancies}
    reviewers = {each.user_id for each in pool.reviewers}
    filled = Counter(number for number, _ in pairs)
    given = Counter(user_id for _, user_id in pairs)
    is_within_limit = wishes.limit is None or all(
        load.held + given[load.user_id] <= wishes.limit
        for load in pool.loads
        if given[load.user_id]
    )
    return (
        is_within_limit
        and len(set(pairs)) == len(pairs)
        and all(
            number in vacancies
            and filled[number] <= vacancies[number].places
            and user_id in reviewers
            and user_id not in vacancies[number].obstacles
            for number, user_id in pairs
        )
    )
