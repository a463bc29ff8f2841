"""Keep each voter's discipline with the vote, and whether a cycle's exceptions await a ruling."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

COLUMNS = (
    ("votes", "disciplines", sa.Text),
    ("votes", "disciplines_at_upgrade", sa.Text),
    ("cycles", "awaits_ruling", sa.Boolean),
)
# A seat on the panel comes last, and so overrides an assignment, as it did at the count.
DISCIPLINES = sa.text("""
    SELECT 1 AS precedence, a.user_id, a.discipline FROM cycles c
    JOIN assignments a ON a.proposal_id = c.proposal_id AND a.cycle_number = c.number
    WHERE c.id = :cycle
    UNION ALL
    SELECT 2, m.user_id, m.discipline FROM cycles c
    JOIN proposals p ON p.id = c.proposal_id
    JOIN members m ON m.round_id = p.round_id AND m.seat IN ('panelist', 'chair')
    WHERE c.id = :cycle
    ORDER BY precedence
""")
FREEZE = sa.text("UPDATE votes SET disciplines_at_upgrade = :frozen WHERE id = :vote")


def upgrade() -> None:
    for table, name, type_ in COLUMNS:
        op.add_column(table, sa.Column(name, type_))
    connection = op.get_bind()
    votes = connection.execute(sa.text("SELECT id, cycle_id, ballots FROM votes")).all()
    for vote, cycle, ballots in votes:
        rows = connection.execute(DISCIPLINES, {"cycle": cycle})
        known = {str(row.user_id): row.discipline for row in rows}
        frozen = {voter: known.get(voter, "") for voter in json.loads(ballots)}
        connection.execute(FREEZE, {"frozen": json.dumps(frozen), "vote": vote})


def downgrade() -> None:
    for table, name, _ in COLUMNS:
        op.drop_column(table, name)
