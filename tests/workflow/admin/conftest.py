import os

import pytest


@pytest.fixture
def esr_on(esr, monkeypatch):
    """Run the command with only these settings: `esr_on(settings, "verify")`."""

    def run(settings, *arguments, **more):
        with monkeypatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("ESR_")]:
                patch.delenv(name)
            given = {"data_dir": settings.data_dir, "database_url": settings.database_url or ""}
            for name, value in (given | more).items():
                patch.setenv(f"ESR_{name.upper()}", str(value))
            return esr(*arguments)

    return run
