"""For developers: write the migration that takes the latest schema to what the models say."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from app.factory import create_core
from app.services.schema import alembic_for, migrate
from config import Settings

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None)
        migrate(create_core(settings))
        app = create_core(settings)
        alembic = alembic_for(app)
        with app.app_context():
            alembic.revision(sys.argv[1])
