"""Keep the fictional demo as a backup, named for today's schema, for later migrations to open.

    python tests/workflow/admin/installations/make.py

Run it at a release. Never make a released schema's archive again: its age is what it tests.
Its keys guard nothing but these fictional people, whose password is "fictional".
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from app.demo.building import USUAL_PROPOSALS, build_demo
from app.services.database import db
from app.services.schema import migrate
from app.web import create_app
from app.workflow.accounts.passwords import hash_password
from app.workflow.admin.backups import back_up
from config import Settings

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        # Built without validation, so that no setting comes from the environment.
        app = create_app(Settings.model_construct(data_dir=Path(folder)))
        migrate(app)
        with app.app_context():
            build_demo(hash_password("fictional"), USUAL_PROPOSALS)
            revision = db.session.scalar(text("SELECT version_num FROM alembic_version"))
        archive = Path(__file__).with_name(f"schema-{revision}.zip")
        archive.unlink(missing_ok=True)
        print(f"{archive}: {back_up(app, archive)}")
