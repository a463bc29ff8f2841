import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings

from app.cli import main

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real public files. Mark a test that needs it `full`."""
    folder = os.environ.get("ESR_REFERENCE_DATA")
    if not folder:
        pytest.skip("ESR_REFERENCE_DATA is not set.")
    return Path(folder).resolve()


@pytest.fixture
def esr():
    """Run the command in this process: `esr("deconvolve", path, "--json").stdout`."""
    return lambda *arguments: CliRunner().invoke(
        main, [str(each) for each in arguments], catch_exceptions=False
    )
