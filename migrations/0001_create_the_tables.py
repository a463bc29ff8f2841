"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None
branch_labels = ("default",)

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "chain_heads",
        sa.Column("chain", INTEGER, autoincrement=False, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("proof", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("chain", name=op.f("pk_chain_heads")),
    )
    op.create_table(
        "chain_links",
        sa.Column("chain", INTEGER, autoincrement=False, nullable=False),
        sa.Column("position", INTEGER, autoincrement=False, nullable=False),
        sa.Column("changes", TEXT, nullable=False),
        sa.Column("seal", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("chain", "position", name=op.f("pk_chain_links")),
    )
    op.create_table(
        "failed_sign_ins",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("target_digest", TEXT, nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_failed_sign_ins")),
    )
    op.create_index(
        op.f("ix_failed_sign_ins_failed_at"), "failed_sign_ins", ["failed_at"], unique=False
    )
    op.create_index(
        op.f("ix_failed_sign_ins_target_digest"), "failed_sign_ins", ["target_digest"], unique=False
    )
    op.create_table(
        "handled_requests",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("answer", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_handled_requests")),
    )
    op.create_table(
        "institution",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("signatory", TEXT, nullable=False),
        sa.Column("signatory_title", TEXT, nullable=False),
        sa.Column("contact_email", TEXT, nullable=False),
        sa.Column("logo_digest", TEXT, nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.CheckConstraint("id = 1", name=op.f("ck_institution_single_row")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_institution")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("subject_id", INTEGER, nullable=True),
        sa.Column(
            "lane",
            sa.Enum(
                "quick",
                "mail",
                "computations",
                "suspects",
                name="lane",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "done",
                "failed",
                name="jobstate",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("turn", INTEGER, nullable=False),
        sa.Column("worker_id", TEXT, nullable=True),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("crashes", INTEGER, nullable=False),
        sa.Column("error", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_name_subject_id"), "jobs", ["name", "subject_id"], unique=False)
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"], unique=False)
    op.create_table(
        "rounds",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("time_zone", TEXT, nullable=False),
        sa.Column("currency", TEXT, nullable=False),
        sa.Column("budget", sa.BigInteger(), nullable=False),
        sa.Column("opens_at", sa.DateTime(), nullable=False),
        sa.Column("proposals_due_at", sa.DateTime(), nullable=False),
        sa.Column("merit_due_at", sa.DateTime(), nullable=False),
        sa.Column("evidence_due_at", sa.DateTime(), nullable=False),
        sa.Column("reviews_due_at", sa.DateTime(), nullable=False),
        sa.Column("merit_reviews_needed", INTEGER, nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rounds")),
    )
    op.create_table(
        "sign_in_policy",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("staff_need_authenticator", sa.Boolean(), nullable=False),
        sa.CheckConstraint("id = 1", name=op.f("ck_sign_in_policy_single_row")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_policy")),
    )
    op.create_table(
        "users",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("email", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("folded_name", TEXT, nullable=False),
        sa.Column("department", TEXT, nullable=False),
        sa.Column("expertise", TEXT, nullable=False),
        sa.Column("password", TEXT, nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("fs_uniquifier", TEXT, nullable=False),
        sa.Column("oidc_issuer", TEXT, nullable=True),
        sa.Column("oidc_subject", TEXT, nullable=True),
        sa.Column("totp_secret", TEXT, nullable=True),
        sa.Column("totp_counter", INTEGER, nullable=True),
        sa.Column("recovery_digests", sa.JSON(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("is_officer", sa.Boolean(), nullable=False),
        sa.Column("is_finance", sa.Boolean(), nullable=False),
        sa.Column("is_auditor", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_users")),
        sa.UniqueConstraint("email", name=op.f("uq_users_email")),
        sa.UniqueConstraint("fs_uniquifier", name=op.f("uq_users_fs_uniquifier")),
        sa.UniqueConstraint(
            "oidc_issuer", "oidc_subject", name=op.f("uq_users_oidc_issuer_oidc_subject")
        ),
    )
    op.create_index(op.f("ix_users_folded_name"), "users", ["folded_name"], unique=False)
    op.create_table(
        "workers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("host", TEXT, nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )
    op.create_table(
        "invitations",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("token_digest", TEXT, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("email", TEXT, nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_invitations_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_invitations")),
        sa.UniqueConstraint("token_digest", name=op.f("uq_invitations_token_digest")),
    )
    op.create_index(op.f("ix_invitations_user_id"), "invitations", ["user_id"], unique=False)
    op.create_table(
        "mail",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column(
            "purpose",
            sa.Enum(
                "notices",
                "invitation",
                "team_invitation",
                "registration",
                "password_reset",
                name="mailpurpose",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("address", TEXT, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_mail_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mail")),
    )
    op.create_index(
        op.f("ix_mail_address_created_at"), "mail", ["address", "created_at"], unique=False
    )
    op.create_index(op.f("ix_mail_created_at"), "mail", ["created_at"], unique=False)
    op.create_index(op.f("ix_mail_user_id"), "mail", ["user_id"], unique=False)
    op.create_table(
        "meetings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("round_id", INTEGER, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("place", TEXT, nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_meetings_created_by_id")
        ),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name=op.f("fk_meetings_round_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_meetings")),
    )
    op.create_index(op.f("ix_meetings_round_id"), "meetings", ["round_id"], unique=False)
    op.create_table(
        "members",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("round_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column(
            "seat",
            sa.Enum(
                "merit_reviewer",
                "panelist",
                "chair",
                name="seat",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("discipline", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name=op.f("fk_members_round_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_members_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_members")),
        sa.UniqueConstraint(
            "user_id", "round_id", "seat", name=op.f("uq_members_user_id_round_id_seat")
        ),
    )
    op.create_index(op.f("ix_members_round_id_seat"), "members", ["round_id", "seat"], unique=False)
    op.create_table(
        "proposals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("round_id", INTEGER, nullable=False),
        sa.Column("pi_id", INTEGER, nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "draft",
                "submitted",
                "declined",
                "selected",
                "refused",
                "withdrawn",
                "lapsed",
                "awarded",
                "closed",
                name="proposalstate",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("earlier_state", TEXT, nullable=True),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("abstract", TEXT, nullable=False),
        sa.Column("title_key", TEXT, nullable=False),
        sa.Column("pi_key", TEXT, nullable=False),
        sa.Column("external_id", TEXT, nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("submitted_at", sa.DateTime(), nullable=True),
        sa.Column("extended_until", sa.DateTime(), nullable=True),
        sa.Column("warned_at", sa.DateTime(), nullable=True),
        sa.Column("revision_number", INTEGER, nullable=True),
        sa.Column("cycle_number", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "state = 'draft' OR submitted_at IS NOT NULL", name=op.f("ck_proposals_receipt")
        ),
        sa.ForeignKeyConstraint(["pi_id"], ["users.id"], name=op.f("fk_proposals_pi_id")),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name=op.f("fk_proposals_round_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_proposals")),
        sa.UniqueConstraint(
            "round_id", "external_id", name=op.f("uq_proposals_round_id_external_id")
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_proposals_listing",
        "proposals",
        [
            "round_id",
            "state",
            "cycle_number",
            "pi_id",
            "submitted_at",
            "amount",
            "title_key",
            "pi_key",
        ],
        unique=False,
    )
    op.create_index(op.f("ix_proposals_pi_id"), "proposals", ["pi_id"], unique=False)
    op.create_index(op.f("ix_proposals_round_id"), "proposals", ["round_id"], unique=False)
    op.create_index(op.f("ix_proposals_state"), "proposals", ["state"], unique=False)
    op.create_table(
        "sign_outs",
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("began_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_sign_outs_user_id")),
        sa.PrimaryKeyConstraint("user_id", "began_at", name=op.f("pk_sign_outs")),
    )
    op.create_table(
        "tokens",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=True),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_tokens_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tokens")),
        sa.UniqueConstraint("digest", name=op.f("uq_tokens_digest")),
    )
    op.create_index(op.f("ix_tokens_user_id"), "tokens", ["user_id"], unique=False)
    op.create_table(
        "assignments",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column(
            "duty",
            sa.Enum(
                "merit_reviewer",
                "reader",
                "chair",
                "officer",
                name="duty",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("cycle_number", INTEGER, nullable=True),
        sa.Column("discipline", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint(
            "(duty = 'reader') = (cycle_number IS NOT NULL)",
            name=op.f("ck_assignments_reader_has_cycle"),
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_assignments_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_assignments_proposal_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_assignments_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assignments")),
    )
    op.create_index(
        "ix_assignments_held",
        "assignments",
        ["proposal_id", "duty", "ended_at", "user_id", "cycle_number"],
        unique=False,
    )
    op.create_index(
        op.f("ix_assignments_user_id_duty_proposal_id"),
        "assignments",
        ["user_id", "duty", "proposal_id"],
        unique=False,
    )
    op.create_table(
        "collaborators",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("email", TEXT, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("joined_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint(
            "joined_at IS NULL OR user_id IS NOT NULL", name=op.f("ck_collaborators_accepted_first")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_collaborators_proposal_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_collaborators_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collaborators")),
        sa.UniqueConstraint(
            "email", "proposal_id", name=op.f("uq_collaborators_email_proposal_id")
        ),
    )
    op.create_index(
        op.f("ix_collaborators_proposal_id"), "collaborators", ["proposal_id"], unique=False
    )
    op.create_index(op.f("ix_collaborators_user_id"), "collaborators", ["user_id"], unique=False)
    op.create_table(
        "computations",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "queued",
                "running",
                "succeeded",
                "failed",
                "cancelled",
                name="computationstate",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("provenance", sa.Text(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("team_result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("outputs", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("purged_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_computations_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_computations_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_computations")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_computations_proposal_id"), "computations", ["proposal_id"], unique=False
    )
    op.create_table(
        "conflicts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("is_late", sa.Boolean(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_conflicts_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_conflicts_proposal_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_conflicts_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conflicts")),
        sa.UniqueConstraint(
            "user_id", "proposal_id", name=op.f("uq_conflicts_user_id_proposal_id")
        ),
    )
    op.create_index(op.f("ix_conflicts_proposal_id"), "conflicts", ["proposal_id"], unique=False)
    op.create_table(
        "declarations",
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column(
            "preference",
            sa.Enum(
                "keen",
                "willing",
                "reluctant",
                name="preference",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("declared_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_declarations_proposal_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_declarations_user_id")),
        sa.PrimaryKeyConstraint("user_id", "proposal_id", name=op.f("pk_declarations")),
    )
    op.create_index(
        op.f("ix_declarations_proposal_id"), "declarations", ["proposal_id"], unique=False
    )
    op.create_table(
        "drafts",
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("writing", sa.Text(), nullable=False),
        sa.Column("versions", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_drafts_proposal_id")
        ),
        sa.PrimaryKeyConstraint("proposal_id", name=op.f("pk_drafts")),
    )
    op.create_table(
        "events",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=True),
        sa.Column("about_number", INTEGER, nullable=True),
        sa.Column("actor_id", INTEGER, nullable=True),
        sa.Column("tag", TEXT, nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.Column(
            "audience",
            sa.Enum(
                "team",
                "everyone",
                "officers",
                "chair",
                "chair_and_officers",
                name="audience",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("facts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["actor_id"], ["users.id"], name=op.f("fk_events_actor_id")),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_events_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
    )
    op.create_index(op.f("ix_events_proposal_id"), "events", ["proposal_id"], unique=False)
    op.create_table(
        "notices",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=True),
        sa.Column("round_id", INTEGER, nullable=True),
        sa.Column("standing", TEXT, nullable=False),
        sa.Column("words", TEXT, nullable=False),
        sa.Column("detail", TEXT, nullable=False),
        sa.Column("instant", sa.DateTime(), nullable=True),
        sa.Column("place", TEXT, nullable=False),
        sa.Column("arguments", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("occasion", TEXT, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=True),
        sa.Column("is_for_mail", sa.Boolean(), nullable=False),
        sa.Column("mail_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["mail_id"], ["mail.id"], name=op.f("fk_notices_mail_id")),
        sa.ForeignKeyConstraint(
            ["proposal_id"],
            ["proposals.id"],
            name=op.f("fk_notices_proposal_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name=op.f("fk_notices_round_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_notices_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notices")),
        sa.UniqueConstraint("user_id", "occasion", name=op.f("uq_notices_user_id_occasion")),
    )
    op.create_index(op.f("ix_notices_proposal_id"), "notices", ["proposal_id"], unique=False)
    op.create_index(
        op.f("ix_notices_user_id_read_at"), "notices", ["user_id", "read_at"], unique=False
    )
    op.create_table(
        "payments",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("amount > 0", name=op.f("ck_payments_positive")),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_payments_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_payments_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_payments")),
    )
    op.create_index(op.f("ix_payments_proposal_id"), "payments", ["proposal_id"], unique=False)
    op.create_table(
        "progress_reports",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.Column("is_closing", sa.Boolean(), nullable=False),
        sa.Column("answers", sa.Text(), nullable=False),
        sa.Column("filed_at", sa.DateTime(), nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_progress_reports_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_progress_reports")),
    )
    op.create_index(
        op.f("ix_progress_reports_proposal_id"), "progress_reports", ["proposal_id"], unique=False
    )
    op.create_table(
        "revisions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("cycle_number", INTEGER, nullable=True),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_revisions_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_revisions_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_revisions")),
        sa.UniqueConstraint("proposal_id", "number", name=op.f("uq_revisions_proposal_id_number")),
    )
    op.create_index(
        op.f("ix_revisions_proposal_id_cycle_number_number"),
        "revisions",
        ["proposal_id", "cycle_number", "number"],
        unique=False,
    )
    op.create_table(
        "snapshots",
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_snapshots_proposal_id")
        ),
        sa.PrimaryKeyConstraint("proposal_id", "digest", name=op.f("pk_snapshots")),
    )
    op.create_table(
        "survey_answers",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("would_submit_again", sa.Boolean(), nullable=False),
        sa.Column("changed_design", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_survey_answers_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_survey_answers")),
        sa.UniqueConstraint("proposal_id", name=op.f("uq_survey_answers_proposal_id")),
    )
    op.create_table(
        "uploads",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column(
            "purpose",
            sa.Enum(
                "document",
                "card",
                "table",
                name="purpose",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("purged_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_uploads_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_uploads_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
    )
    op.create_index(op.f("ix_uploads_digest"), "uploads", ["digest"], unique=False)
    op.create_index(op.f("ix_uploads_proposal_id"), "uploads", ["proposal_id"], unique=False)
    op.create_table(
        "artifacts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("claimed_result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("workings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("computation_id", INTEGER, nullable=True),
        sa.Column("supplied", sa.Boolean(), nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("removed_at", sa.DateTime(), nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["computation_id"], ["computations.id"], name=op.f("fk_artifacts_computation_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_artifacts_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_artifacts")),
    )
    op.create_index(
        op.f("ix_artifacts_computation_id"), "artifacts", ["computation_id"], unique=False
    )
    op.create_index(op.f("ix_artifacts_proposal_id"), "artifacts", ["proposal_id"], unique=False)
    op.create_table(
        "conflict_findings",
        sa.Column("conflict_id", INTEGER, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conflict_id"], ["conflicts.id"], name=op.f("fk_conflict_findings_conflict_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_conflict_findings_created_by_id")
        ),
        sa.PrimaryKeyConstraint("conflict_id", name=op.f("pk_conflict_findings")),
    )
    op.create_table(
        "cycles",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "first",
                "amendment",
                "appeal",
                "reopening",
                name="cyclekind",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "preparing",
                "in_review",
                "revising",
                "recommended",
                "decided",
                "released",
                name="cyclestate",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("state_since", sa.DateTime(), nullable=False),
        sa.Column("halted", sa.Boolean(), nullable=False),
        sa.Column("revision_id", INTEGER, nullable=True),
        sa.Column("team_due_at", sa.DateTime(), nullable=False),
        sa.Column("readers_due_at", sa.DateTime(), nullable=False),
        sa.Column("required_kinds", sa.JSON(), nullable=False),
        sa.Column("quorum_readers", INTEGER, nullable=False),
        sa.Column("quorum_disciplines", INTEGER, nullable=False),
        sa.Column(
            "risk_level",
            sa.Enum(
                "low",
                "medium",
                "high",
                name="risklevel",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=True,
        ),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "state = 'preparing' OR revision_id IS NOT NULL", name=op.f("ck_cycles_has_revision")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_cycles_proposal_id")
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_cycles_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cycles")),
        sa.UniqueConstraint("proposal_id", "number", name=op.f("uq_cycles_proposal_id_number")),
    )
    op.create_index(op.f("ix_cycles_state"), "cycles", ["state"], unique=False)
    op.create_table(
        "ledger_entries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("payment_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("reference", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "(amount > 0) = (position % 2 = 1)", name=op.f("ck_ledger_entries_alternates")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_ledger_entries_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["payment_id"], ["payments.id"], name=op.f("fk_ledger_entries_payment_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ledger_entries")),
        sa.UniqueConstraint(
            "payment_id", "position", name=op.f("uq_ledger_entries_payment_id_position")
        ),
    )
    op.create_table(
        "merit_reviews",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("assignment_id", INTEGER, nullable=False),
        sa.Column("draft", sa.Text(), nullable=False),
        sa.Column("filed", sa.Text(), nullable=True),
        sa.Column("criteria", sa.Text(), nullable=False),
        sa.Column("overall", sa.Double(), nullable=True),
        sa.Column("revision_id", INTEGER, nullable=True),
        sa.Column("filed_at", sa.DateTime(), nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.CheckConstraint(
            "(filed_at IS NULL) = (revision_id IS NULL)",
            name=op.f("ck_merit_reviews_filed_on_revision"),
        ),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name=op.f("fk_merit_reviews_assignment_id")
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_merit_reviews_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_merit_reviews")),
        sa.UniqueConstraint("assignment_id", name=op.f("uq_merit_reviews_assignment_id")),
    )
    op.create_index(
        op.f("ix_merit_reviews_revision_id_assignment_id"),
        "merit_reviews",
        ["revision_id", "assignment_id"],
        unique=False,
    )
    op.create_table(
        "openings",
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_openings_revision_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_openings_user_id")),
        sa.PrimaryKeyConstraint("revision_id", "user_id", name=op.f("pk_openings")),
    )
    op.create_table(
        "recomputations",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("snapshot_digest", TEXT, nullable=False),
        sa.Column("computation_id", INTEGER, nullable=False),
        sa.Column(
            "agreement",
            sa.Enum(
                "same",
                "different",
                "failed",
                name="agreement",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=True,
        ),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["computation_id"], ["computations.id"], name=op.f("fk_recomputations_computation_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_recomputations_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_recomputations_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recomputations")),
    )
    op.create_index(
        op.f("ix_recomputations_proposal_id"), "recomputations", ["proposal_id"], unique=False
    )
    op.create_table(
        "agenda_items",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("meeting_id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("minutes", TEXT, nullable=False),
        sa.Column("sealed_ballots", sa.Text(), nullable=True),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_agenda_items_cycle_id")),
        sa.ForeignKeyConstraint(
            ["meeting_id"], ["meetings.id"], name=op.f("fk_agenda_items_meeting_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agenda_items")),
        sa.UniqueConstraint(
            "meeting_id", "cycle_id", name=op.f("uq_agenda_items_meeting_id_cycle_id")
        ),
    )
    op.create_index(op.f("ix_agenda_items_cycle_id"), "agenda_items", ["cycle_id"], unique=False)
    op.create_table(
        "corrections",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column(
            "answer",
            sa.Enum(
                "editorial",
                "substantive",
                "declined",
                "withdrawn",
                name="correctionanswer",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=True,
        ),
        sa.Column("answer_note", TEXT, nullable=False),
        sa.Column("answered_by_id", INTEGER, nullable=True),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "(answer IS NULL) = (answered_by_id IS NULL)", name=op.f("ck_corrections_answered_by")
        ),
        sa.ForeignKeyConstraint(
            ["answered_by_id"], ["users.id"], name=op.f("fk_corrections_answered_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_corrections_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_corrections_cycle_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_corrections_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_corrections")),
    )
    op.create_index(op.f("ix_corrections_cycle_id"), "corrections", ["cycle_id"], unique=False)
    op.create_table(
        "dissents",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_dissents_cycle_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_dissents_revision_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_dissents_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dissents")),
        sa.UniqueConstraint("cycle_id", "user_id", name=op.f("uq_dissents_cycle_id_user_id")),
    )
    op.create_table(
        "feedback",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_feedback_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_feedback_cycle_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_feedback_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feedback")),
    )
    op.create_index(op.f("ix_feedback_cycle_id"), "feedback", ["cycle_id"], unique=False)
    op.create_table(
        "recommendations",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column(
            "outcome",
            sa.Enum(
                "selected",
                "declined",
                "go",
                "go_with_conditions",
                "no_go",
                "lapsed",
                name="outcome",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reasons", TEXT, nullable=False),
        sa.Column("dissent", TEXT, nullable=False),
        sa.Column("conditions", sa.Text(), nullable=False),
        sa.Column("percent_before_conditions", INTEGER, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "outcome IN ('go', 'go_with_conditions', 'no_go')",
            name=op.f("ck_recommendations_panel_outcome"),
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_recommendations_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["cycle_id"], ["cycles.id"], name=op.f("fk_recommendations_cycle_id")
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_recommendations_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recommendations")),
    )
    op.create_index(
        op.f("ix_recommendations_cycle_id"), "recommendations", ["cycle_id"], unique=False
    )
    op.create_table(
        "requirements",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=True),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_requirements_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_requirements_cycle_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_requirements_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_requirements")),
    )
    op.create_index(op.f("ix_requirements_cycle_id"), "requirements", ["cycle_id"], unique=False)
    op.create_table(
        "reviews",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("assignment_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("draft", sa.Text(), nullable=False),
        sa.Column("filed", sa.Text(), nullable=True),
        sa.Column(
            "verdict",
            sa.Enum(
                "go",
                "go_with_conditions",
                "not_yet",
                "no_go",
                "outside_competence",
                name="verdict",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=True,
        ),
        sa.Column("filed_at", sa.DateTime(), nullable=True),
        sa.Column("carried_by_id", INTEGER, nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.CheckConstraint(
            "(filed_at IS NULL) = (verdict IS NULL)", name=op.f("ck_reviews_filed_with_verdict")
        ),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name=op.f("fk_reviews_assignment_id")
        ),
        sa.ForeignKeyConstraint(
            ["carried_by_id"], ["users.id"], name=op.f("fk_reviews_carried_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_reviews_cycle_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_reviews_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviews")),
        sa.UniqueConstraint(
            "assignment_id", "revision_id", name=op.f("uq_reviews_assignment_id_revision_id")
        ),
    )
    op.create_index(op.f("ix_reviews_cycle_id"), "reviews", ["cycle_id"], unique=False)
    op.create_table(
        "rulings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column(
            "status",
            sa.Enum(
                "supplied",
                "attested",
                "deferred",
                "waived",
                name="evidencestatus",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("due_on", sa.Date(), nullable=True),
        sa.Column("basis", TEXT, nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_rulings_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_rulings_cycle_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rulings")),
    )
    op.create_index(op.f("ix_rulings_cycle_id"), "rulings", ["cycle_id"], unique=False)
    op.create_table(
        "threads",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column(
            "audience",
            sa.Enum(
                "readers",
                "officers",
                "team",
                name="threadaudience",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("conversation_on", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_threads_cycle_id")),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_threads_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_threads")),
        sa.UniqueConstraint(
            "proposal_id", "audience", "number", name=op.f("uq_threads_proposal_id_audience_number")
        ),
    )
    op.create_table(
        "decisions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("proposal_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=True),
        sa.Column("recommendation_id", INTEGER, nullable=True),
        sa.Column(
            "outcome",
            sa.Enum(
                "selected",
                "declined",
                "go",
                "go_with_conditions",
                "no_go",
                "lapsed",
                name="outcome",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reasons", TEXT, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("grounds", sa.Text(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_decisions_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_decisions_cycle_id")),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_decisions_proposal_id")
        ),
        sa.ForeignKeyConstraint(
            ["recommendation_id"],
            ["recommendations.id"],
            name=op.f("fk_decisions_recommendation_id"),
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_decisions_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
    )
    op.create_index(op.f("ix_decisions_proposal_id"), "decisions", ["proposal_id"], unique=False)
    op.create_table(
        "points",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("feedback_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("required", sa.Boolean(), nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("attachments", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feedback_id"], ["feedback.id"], name=op.f("fk_points_feedback_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_points")),
    )
    op.create_index(op.f("ix_points_feedback_id"), "points", ["feedback_id"], unique=False)
    op.create_table(
        "posts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("thread_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("is_from_team", sa.Boolean(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_posts_created_by_id")
        ),
        sa.ForeignKeyConstraint(["thread_id"], ["threads.id"], name=op.f("fk_posts_thread_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_posts")),
    )
    op.create_index(op.f("ix_posts_thread_id"), "posts", ["thread_id"], unique=False)
    op.create_table(
        "recusals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("item_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["agenda_items.id"], name=op.f("fk_recusals_item_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_recusals_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recusals")),
        sa.UniqueConstraint("user_id", "item_id", name=op.f("uq_recusals_user_id_item_id")),
    )
    op.create_index(op.f("ix_recusals_item_id"), "recusals", ["item_id"], unique=False)
    op.create_table(
        "votes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("ballots", sa.Text(), nullable=False),
        sa.Column("abstained_ids", sa.JSON(), nullable=False),
        sa.Column("item_id", INTEGER, nullable=True),
        sa.Column("carried_by_id", INTEGER, nullable=True),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["carried_by_id"], ["users.id"], name=op.f("fk_votes_carried_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_votes_created_by_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_votes_cycle_id")),
        sa.ForeignKeyConstraint(["item_id"], ["agenda_items.id"], name=op.f("fk_votes_item_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_votes_revision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_votes")),
    )
    op.create_index(op.f("ix_votes_cycle_id"), "votes", ["cycle_id"], unique=False)
    op.create_table(
        "acceptances",
        sa.Column("decision_id", INTEGER, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_acceptances_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name=op.f("fk_acceptances_decision_id")
        ),
        sa.PrimaryKeyConstraint("decision_id", name=op.f("pk_acceptances")),
    )
    op.create_table(
        "concerns",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("cycle_id", INTEGER, nullable=False),
        sa.Column("assignment_id", INTEGER, nullable=False),
        sa.Column("revision_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("required", sa.Boolean(), nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("theme", TEXT, nullable=False),
        sa.Column("attachment", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("point_id", INTEGER, nullable=True),
        sa.Column(
            "settlement",
            sa.Enum(
                "resolved",
                "condition",
                "set_aside",
                name="settlement",
                native_enum=False,
                create_constraint=True,
                length=32,
            ),
            nullable=True,
        ),
        sa.Column("settlement_text", TEXT, nullable=False),
        sa.Column("due_on", sa.Date(), nullable=True),
        sa.Column("settled_by_id", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint(
            "(settlement IS NULL) = (settled_by_id IS NULL)", name=op.f("ck_concerns_settled_by")
        ),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name=op.f("fk_concerns_assignment_id")
        ),
        sa.ForeignKeyConstraint(["cycle_id"], ["cycles.id"], name=op.f("fk_concerns_cycle_id")),
        sa.ForeignKeyConstraint(["point_id"], ["points.id"], name=op.f("fk_concerns_point_id")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("fk_concerns_revision_id")
        ),
        sa.ForeignKeyConstraint(
            ["settled_by_id"], ["users.id"], name=op.f("fk_concerns_settled_by_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_concerns")),
    )
    op.create_index(op.f("ix_concerns_cycle_id"), "concerns", ["cycle_id"], unique=False)
    op.create_table(
        "conditions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("decision_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.Column("holds_payment", sa.Boolean(), nullable=False),
        sa.Column("deferred_kind", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name=op.f("fk_conditions_decision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conditions")),
    )
    op.create_index(op.f("ix_conditions_decision_id"), "conditions", ["decision_id"], unique=False)
    op.create_table(
        "dispositions",
        sa.Column("decision_id", INTEGER, nullable=False),
        sa.Column("released", sa.Boolean(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_dispositions_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name=op.f("fk_dispositions_decision_id")
        ),
        sa.PrimaryKeyConstraint("decision_id", name=op.f("pk_dispositions")),
    )
    op.create_table(
        "letters",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("decision_id", INTEGER, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("code", TEXT, nullable=False),
        sa.Column("dated_on", sa.Date(), nullable=False),
        sa.Column("is_signed", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name=op.f("fk_letters_decision_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_letters")),
        sa.UniqueConstraint("code", name=op.f("uq_letters_code")),
    )
    op.create_index(op.f("ix_letters_decision_id"), "letters", ["decision_id"], unique=False)
    op.create_index(op.f("ix_letters_digest"), "letters", ["digest"], unique=False)
    op.create_table(
        "fulfilments",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("condition_id", INTEGER, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("upload_id", INTEGER, nullable=True),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["condition_id"], ["conditions.id"], name=op.f("fk_fulfilments_condition_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_fulfilments_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name=op.f("fk_fulfilments_upload_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fulfilments")),
    )
    op.create_index(
        op.f("ix_fulfilments_condition_id"), "fulfilments", ["condition_id"], unique=False
    )
    op.create_table(
        "postponements",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("condition_id", INTEGER, nullable=False),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["condition_id"], ["conditions.id"], name=op.f("fk_postponements_condition_id")
        ),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_postponements_created_by_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_postponements")),
    )
    op.create_index(
        op.f("ix_postponements_condition_id"), "postponements", ["condition_id"], unique=False
    )
    op.create_table(
        "supersessions",
        sa.Column("letter_id", INTEGER, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_supersessions_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["letter_id"], ["letters.id"], name=op.f("fk_supersessions_letter_id")
        ),
        sa.PrimaryKeyConstraint("letter_id", name=op.f("pk_supersessions")),
    )
    op.create_table(
        "readings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("fulfilment_id", INTEGER, nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("asks_for_reopening", sa.Boolean(), nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_readings_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["fulfilment_id"], ["fulfilments.id"], name=op.f("fk_readings_fulfilment_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_readings")),
        sa.UniqueConstraint(
            "fulfilment_id", "created_by_id", name=op.f("uq_readings_fulfilment_id_created_by_id")
        ),
    )
    op.create_table(
        "sign_offs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("fulfilment_id", INTEGER, nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("created_by_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["created_by_id"], ["users.id"], name=op.f("fk_sign_offs_created_by_id")
        ),
        sa.ForeignKeyConstraint(
            ["fulfilment_id"], ["fulfilments.id"], name=op.f("fk_sign_offs_fulfilment_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_offs")),
    )
    op.create_index(
        op.f("ix_sign_offs_fulfilment_id"), "sign_offs", ["fulfilment_id"], unique=False
    )
