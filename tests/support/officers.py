import csv
import io
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa

from app.models.base import now
from app.models.proposals import Proposal
from app.models.search import index_proposals
from app.services.database import db, transaction
from app.workflow.admin import imports
from app.workflow.staffing import teams


def in_hours(hours):
    return (now() + timedelta(hours=hours)).replace(second=0, microsecond=0)


def pass_the_date(proposal):
    """As if the team's date had come and gone."""
    with transaction():
        if proposal.cycle:
            proposal.cycle.team_due_at = in_hours(-1)
        else:
            proposal.round.proposals_due_at = in_hours(-2)
            proposal.extended_until = proposal.extended_until and in_hours(-1)


def set_budget(desk, budget):
    with transaction():
        desk.round.budget = budget


def describe(user, **profile):
    with transaction():
        for part, text in profile.items():
            setattr(user, part, text)


def join_team(proposal, user):
    invitation = teams.add_collaborator(proposal.pi, proposal.id, name=user.name, email=user.email)
    return teams.answer_invitation(user, invitation.id, accept=True)


def add_in_bulk(desk, count):
    row = {"round_id": desk.round.id, "pi_id": desk.pi.id, "submitted_at": now(), "amount": 5}
    with transaction():
        rows = [row | {"state": "submitted", "title": f"Žižkov {each}"} for each in range(count)]
        db.session.execute(sa.insert(Proposal), rows)
        index_proposals(db.session.connection())


def rows_in(response):
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline="")))


def read_for_import(desk, subject, table, name="table.csv"):
    data = table.encode() if isinstance(table, str) else table
    file = imports.keep_file(desk.officer, desk.round.id, name, io.BytesIO(data))
    return imports.read_import(subject, file)


def preview(desk, subject, table):
    rows = read_for_import(desk, subject, table)
    return imports.plan_import(desk.officer, desk.round.id, subject, rows)


def import_table(desk, subject, table):
    plan = preview(desk, subject, table)
    imports.run_import(desk.officer, plan, imports.prepare_import(plan))
    return plan


@contextmanager
def statements_run():
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    sa.event.listen(db.engine, "before_cursor_execute", note)
    try:
        yield statements
    finally:
        sa.event.remove(db.engine, "before_cursor_execute", note)
