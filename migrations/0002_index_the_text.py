"""Index the text of proposals, for search."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        # The text arrives folded, and this tokenizer leaves all that is not ASCII as it is.
        op.execute(
            "CREATE VIRTUAL TABLE search_texts USING fts5(heading, abstract, tokenize='ascii')"
        )
        return
    op.create_table(
        "search_texts",
        sa.Column("rowid", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("heading", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
    )


def downgrade() -> None:
    op.drop_table("search_texts")
