"""Keep an artifact's last good result beside its latest run, and each run's headline."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
RUN_COLUMNS = (("artifact_id", NUMBER), ("headline", TEXT), ("size", TEXT))
AGREEMENTS = "'same', 'different', 'failed'"


def upgrade() -> None:
    for name, type_ in RUN_COLUMNS:
        op.add_column("computations", sa.Column(name, type_))
    # `mend_stored` fills these two in, since that takes the kinds' rules.
    with op.batch_alter_table("artifacts") as batch:
        batch.add_column(sa.Column("measured_id", NUMBER))
        batch.add_column(sa.Column("flaw", sa.String(32)))
        batch.create_index(op.f("ix_artifacts_measured_id"), ["measured_id"])
        batch.create_foreign_key(
            op.f("fk_artifacts_measured_id"), "computations", ["measured_id"], ["id"]
        )
        batch.create_check_constraint(
            op.f("ck_artifacts_flaw"), "flaw IN ('out_of_date', 'thin_data', 'no_model')"
        )
    _allow_agreements(f"{AGREEMENTS}, 'other_method'")


def downgrade() -> None:
    op.execute("UPDATE recomputations SET agreement = 'different' WHERE agreement = 'other_method'")
    _allow_agreements(AGREEMENTS)
    with op.batch_alter_table("artifacts") as batch:
        batch.drop_index(op.f("ix_artifacts_measured_id"))
        batch.drop_constraint(op.f("ck_artifacts_flaw"), type_="check")
        batch.drop_column("flaw")
        batch.drop_column("measured_id")
    for name, _ in RUN_COLUMNS:
        op.drop_column("computations", name)


def _allow_agreements(values: str) -> None:
    name = op.f("ck_recomputations_agreement")
    with op.batch_alter_table("recomputations") as batch:
        batch.drop_constraint(name, type_="check")
        batch.create_check_constraint(name, f"agreement IN ({values})")
