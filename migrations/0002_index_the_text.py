"""Index the text of proposals, for search."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0002"
down_revision = "0001"

# The text arrives in words, so no parser is wanted. A very long word is indexed by its start.
WORDS = r"""array_to_tsvector(array_remove(string_to_array(
    regexp_replace(heading || abstract, '([^ ]{50})[^ ]+', '\1', 'g'), ' '), ''))"""


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        # The text arrives folded, and this tokenizer leaves all that is not ASCII as it is.
        op.execute(
            "CREATE VIRTUAL TABLE search_texts USING fts5(heading, abstract, tokenize='ascii')"
        )
        return
    op.create_table(
        "search_texts",
        sa.Column("rowid", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("heading", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("words", TSVECTOR(), sa.Computed(WORDS, persisted=True)),
    )
    op.create_index("ix_search_texts_words", "search_texts", ["words"], postgresql_using="gin")


def downgrade() -> None:
    op.drop_table("search_texts")
