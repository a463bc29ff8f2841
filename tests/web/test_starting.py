"""What the server does without, until someone needs it."""

import subprocess
import sys

from tests.support.server import environment_for

HEAVY = {"numpy", "polars", "scipy", "sklearn", "snowballstemmer", "torch", "weasyprint"}
START = "import sys, app.web, config; app.web.create_app(config.Settings()); print(*sys.modules)"


def test_the_pages_load_no_heavy_library_until_it_is_used(tmp_path):
    command, environment = [sys.executable, "-c", START], environment_for(tmp_path)
    loaded = subprocess.check_output(command, env=environment, text=True).split()
    assert "app.web.evidence.jury.authoring" in loaded
    assert HEAVY.intersection(loaded) == set()
