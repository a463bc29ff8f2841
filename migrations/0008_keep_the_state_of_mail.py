"""Keep each mail's state in the outbox, where it had a job of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
REQUIRED = (("state", sa.String(32)), ("priority", NUMBER), ("failures", NUMBER), ("error", TEXT))
OPTIONAL = (("job_id", NUMBER), ("sent_at", sa.DateTime()))
STATES = "'waiting', 'sending', 'sent', 'dropped', 'failed'"
INDEXES = {
    "ix_mail_state_priority_due_at": ["state", "priority", "due_at"],
    "ix_mail_sent_at": ["sent_at"],
}


def upgrade() -> None:
    for name, type_ in (*REQUIRED, *OPTIONAL):
        op.add_column("mail", sa.Column(name, type_))
    op.execute("""
        UPDATE mail SET state = 'sent', failures = 0, error = '', priority = CASE
            WHEN purpose IN ('notices', 'invitation') THEN 2 ELSE 0 END
    """)
    op.execute("""
        UPDATE mail SET
            state = CASE jobs.state WHEN 'done' THEN 'sent' ELSE jobs.state END,
            sent_at = CASE jobs.state WHEN 'done' THEN jobs.finished_at END,
            failures = jobs.failures, error = jobs.error, due_at = jobs.due_at
        FROM jobs WHERE jobs.name = 'mail' AND jobs.subject_id = mail.id
    """)
    # A job that waits is queued already, and will now send whatever is due.
    op.execute("""
        UPDATE jobs SET subject_id = id, error = '', failures = 0,
            state = CASE state WHEN 'failed' THEN 'done' ELSE state END
        WHERE name = 'mail'
    """)
    with op.batch_alter_table("mail") as batch:
        for name, type_ in REQUIRED:
            batch.alter_column(name, existing_type=type_, nullable=False)
        batch.create_check_constraint(op.f("ck_mail_mailstate"), f"state IN ({STATES})")
        for name, columns in INDEXES.items():
            batch.create_index(op.f(name), columns)


def downgrade() -> None:
    """Unsent mail gets a failed job, which an admin can try again."""
    op.execute("DELETE FROM jobs WHERE name = 'mail'")
    op.execute("""
        INSERT INTO jobs (
            name, subject_id, lane, state, attempt, failures, crashes, error,
            created_at, due_at, finished_at
        )
        SELECT 'mail', id, 'mail', 'failed', 0, failures, 0, 'It was not sent. ' || error,
            created_at, due_at, due_at
        FROM mail WHERE state IN ('waiting', 'sending', 'failed')
    """)
    with op.batch_alter_table("mail") as batch:
        for name in INDEXES:
            batch.drop_index(op.f(name))
        batch.drop_constraint(op.f("ck_mail_mailstate"), type_="check")
        for name, _ in (*REQUIRED, *OPTIONAL):
            batch.drop_column(name)
