"""Keep earlier states of a draft. Forms are merged field by field, so rows need no version."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
WORDS = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
VERSIONED = (
    "agenda_items",
    "artifacts",
    "dissents",
    "institution",
    "meetings",
    "merit_reviews",
    "progress_reports",
    "reviews",
    "rounds",
)


def upgrade() -> None:
    op.create_table(
        "draft_states",
        sa.Column("id", NUMBER, primary_key=True),
        sa.Column("proposal_id", NUMBER, sa.ForeignKey("proposals.id"), nullable=False),
        sa.Column("part", WORDS, nullable=False),
        sa.Column("artifact_id", NUMBER, sa.ForeignKey("artifacts.id")),
        sa.Column("text", WORDS, nullable=False),
        sa.Column("replaced_by_id", NUMBER, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_draft_states_proposal_id_part", "draft_states", ["proposal_id", "part"])
    # SQLite drops a plain column in place, so no table is copied and no trigger is lost.
    for table in VERSIONED:
        op.drop_column(table, "version")
    op.drop_column("drafts", "versions")


def downgrade() -> None:
    op.add_column("drafts", sa.Column("versions", sa.JSON(), nullable=False, server_default="{}"))
    for table in VERSIONED:
        op.add_column(table, sa.Column("version", NUMBER, nullable=False, server_default="1"))
    op.drop_table("draft_states")
