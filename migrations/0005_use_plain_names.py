"""Give three columns and one job the names that the code uses."""

from alembic import op

revision = "0005"
down_revision = "0004"

COLUMNS = (
    ("jobs", "turn", "attempt"),
    ("notices", "standing", "recipients"),
    ("notices", "place", "endpoint"),
)
RENAME_JOB = "UPDATE jobs SET name = 'periodic.{}' WHERE name = 'periodic.{}'"


def upgrade() -> None:
    for table, old, new in COLUMNS:
        op.alter_column(table, old, new_column_name=new)
    op.execute(RENAME_JOB.format("spent_attempts", "spent_turns"))


def downgrade() -> None:
    for table, old, new in COLUMNS:
        op.alter_column(table, new, new_column_name=old)
    op.execute(RENAME_JOB.format("spent_turns", "spent_attempts"))
