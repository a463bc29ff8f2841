"""Have the database itself refuse to change or delete what is on record.

On SQLite a batch migration drops a table's triggers, so one that alters these must make them again.
"""

from alembic import op

revision = "0003"
down_revision = "0002"

TABLES = (
    "chain_links",
    "decisions",
    "dispositions",
    "events",
    "ledger_entries",
    "letters",
    "revisions",
    "snapshots",
    "supersessions",
)
# A draft that was never submitted has no chain, and may be deleted with its events.
EVENT_IS_KEPT = (
    "OLD.proposal_id IS NULL OR EXISTS (SELECT 1 FROM chain_links WHERE chain = OLD.proposal_id)"
)
REFUSAL = "are on record, and cannot be changed or deleted"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        _protect_on_sqlite()
    else:
        _protect_on_postgresql()


def _protect_on_sqlite() -> None:
    for table in TABLES:
        for deed in ("update", "delete"):
            when = f"WHEN {EVENT_IS_KEPT}" if (table, deed) == ("events", "delete") else ""
            op.execute(
                f"CREATE TRIGGER {table}_refuse_{deed} BEFORE {deed} ON {table} {when} "
                f"BEGIN SELECT RAISE(ABORT, '{table} {REFUSAL}'); END"
            )


def _protect_on_postgresql() -> None:
    op.execute(f"""
        CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF TG_TABLE_NAME = 'events' AND TG_OP = 'DELETE' THEN
                IF NOT ({EVENT_IS_KEPT}) THEN RETURN OLD; END IF;
            END IF;
            RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' {REFUSAL}';
        END $$
    """)
    for table in TABLES:
        for deed, each in (("update", "ROW"), ("delete", "ROW"), ("truncate", "STATEMENT")):
            op.execute(
                f"CREATE TRIGGER {table}_refuse_{deed} BEFORE {deed} ON {table} "
                f"FOR EACH {each} EXECUTE FUNCTION refuse_change()"
            )


def downgrade() -> None:
    if op.get_bind().dialect.name != "sqlite":
        op.execute("DROP FUNCTION refuse_change CASCADE")
        return
    for table in TABLES:
        op.execute(f"DROP TRIGGER {table}_refuse_update")
        op.execute(f"DROP TRIGGER {table}_refuse_delete")
