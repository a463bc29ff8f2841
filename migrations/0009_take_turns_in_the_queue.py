"""Keep whose turn a job takes, and which. Jobs that are waiting already go first."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("account_id", NUMBER))
    op.add_column("jobs", sa.Column("turn", NUMBER))
    op.create_index(op.f("ix_jobs_turn"), "jobs", ["turn"])


def downgrade() -> None:
    op.drop_index(op.f("ix_jobs_turn"), "jobs")
    op.drop_column("jobs", "turn")
    op.drop_column("jobs", "account_id")
