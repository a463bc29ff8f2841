"""Schemathesis makes up requests from the OpenAPI description, and holds the answers to it."""

import subprocess
import sys
from pathlib import Path

import pytest

from app.models.accounts import Office
from app.services.database import transaction
from app.workflow.evidence.artifacts import add_artifact
from tests.support.site import serving

# Most made-up ids name nothing. These send the made-up bodies to rows that exist.
CONFIGURATION = """
[parameters]
number = 1
artifact_id = 1
payment_id = 1
letter_id = 1
upload_id = 1
"""
# A request may fit the description and still be refused by a rule, such as a misnamed column.
NOT_CHECKED = "positive_data_acceptance"


def test_the_description_needs_no_token_and_lists_every_call(app, client_of):
    described = client_of(None).get("/api/v1/openapi.json").json
    calls = {each["operationId"] for path in described["paths"].values() for each in path.values()}
    routed = {name.removeprefix("api.") for name in app.view_functions if name.startswith("api.")}
    assert calls == routed - {"description"}


@pytest.mark.full
@pytest.mark.parametrize("caller", ["pi", "second_officer"])
def test_every_answer_fits_the_description(app, desk, api_of, tmp_path, caller):
    desk.proposal_at("awarded")
    add_artifact(desk.pi, 1, "metric_report")
    with transaction():
        desk.second_officer.offices = frozenset(Office)
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    with serving(app) as address:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            *("run", f"{address}/api/v1/openapi.json", "--seed", "1", "--max-examples", "25"),
            *("--header", f"Authorization: Bearer {api_of(getattr(desk, caller)).secret}"),
            *("--checks", "all", "--exclude-checks", NOT_CHECKED),
            *("--phases", "coverage,fuzzing", "--exclude-operation-id", "remove_artifact"),
        ]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
