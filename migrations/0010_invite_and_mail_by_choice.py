"""Keep who invited someone, how often they want mail, and which notices stand for a task."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for table, flag in (("notices", "is_task"), ("users", "wants_daily_mail")):
        op.add_column(table, sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("users", sa.Column("inviter_id", NUMBER))
    op.add_column("members", sa.Column("inviter_id", NUMBER))
    op.add_column("members", sa.Column("invited_at", sa.DateTime))


def downgrade() -> None:
    op.drop_column("members", "invited_at")
    op.drop_column("members", "inviter_id")
    op.drop_column("users", "inviter_id")
    op.drop_column("users", "wants_daily_mail")
    op.drop_column("notices", "is_task")
