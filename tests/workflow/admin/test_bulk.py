"""Work on many proposals takes as few queries as work on a few. All people here are fictional."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.jobs.running import run_job, run_waiting_jobs
from app.models.core import Job
from app.models.proposals import Proposal
from app.services import backlog
from app.services.database import db, transaction
from app.workflow.admin.batches import Instruction, take_on_all
from app.workflow.decisions.releases import release_together
from app.workflow.reporting.verification import verify_everything
from app.workflow.rounds.editing import extend_round
from tests.support.officers import import_table, in_hours, pass_the_date, statements_run


def table_of(ids, title="Study"):
    rows = (f"{each},{title} {each},5,pi{each}@example.org,Person {each}\n" for each in ids)
    return "ID,Title,Amount,PI email,PI name\n" + "".join(rows)


def queries_for(work, *arguments, **options):
    with statements_run() as statements:
        work(*arguments, **options)
    return sum(each.startswith("SELECT") and "jobs" not in each for each in statements)


def test_an_import_and_the_steps_after_it_ask_no_more_for_more_rows(desk):
    def counts_for(numbers):
        def step(name, until=None):
            return queries_for(take_on_all, desk.officer, name, numbers, Instruction("Why.", until))

        counts = [
            queries_for(import_table, desk, "proposals", table_of(numbers, each)) for each in "AB"
        ]
        counts.append(step("extend", desk.round.evidence_due_at + timedelta(days=1)))
        for name in ("warn", "lapse"):
            for number in numbers:
                pass_the_date(db.session.get(Proposal, number))
            counts.append(step(name, in_hours(1)))
        counts.append(step("take_back"))
        until = desk.round.evidence_due_at + timedelta(days=2)
        extension = (desk.officer, desk.round.id, "evidence_due_at", until, "Why.")
        return [*counts, queries_for(extend_round, *extension, move_later=True)]

    few, more = counts_for([1]), counts_for([2, 3, 4, 5])
    assert all(later <= first for first, later in zip(few, more, strict=True)), (few, more)
    assert verify_everything().faults == []


def test_deciding_and_releasing_ask_no_more_for_more_proposals(desk):
    def counts_for(count):
        chosen = [desk.proposal_at("submitted") for _ in range(count)]
        selecting = (desk.officer, "select", [each.id for each in chosen], Instruction())
        selected = queries_for(take_on_all, *selecting)
        decision_ids = [each.pending_decision.id for each in chosen]
        released = queries_for(release_together, desk.officer, desk.round, decision_ids)
        assert {each.cycle.state for each in chosen} == {"preparing"}
        return selected, released

    with transaction():
        desk.round.merit_reviews_needed = 0
    assert counts_for(1) == counts_for(3)
    assert verify_everything().faults == []


@pytest.mark.full
def test_releasing_awards_loads_their_gates_together(desk):
    def queries_to_release(count):
        decision_ids = [desk.proposal_at("decided").pending_decision.id for _ in range(count)]
        run_waiting_jobs()
        return queries_for(release_together, desk.officer, desk.round, decision_ids)

    assert queries_to_release(1) == queries_to_release(3)


def test_a_batchs_letters_are_handed_over_a_few_at_a_time(desk, monkeypatch):
    def attempts():
        return db.session.scalars(
            sa.select(Job.attempt).filter_by(name="letters").order_by(Job.id)
        ).all()

    monkeypatch.setattr(backlog, "AT_A_TIME", 2)
    with transaction():
        desk.round.merit_reviews_needed = 0
    numbers = [desk.proposal_at("submitted").id for _ in range(3)]
    take_on_all(desk.officer, "decline", numbers, Instruction("Too few funds."))
    seen = [attempts()]
    while job_id := db.session.scalar(sa.select(Job.id).filter_by(name="backlog", state="waiting")):
        run_job(job_id)
        seen.append(attempts())
    assert seen == [[0, 0, 0], [1, 1, 0], [1, 1, 1]]
