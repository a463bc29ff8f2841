import logging
import subprocess
import sys

import pytest
import sqlalchemy as sa

from app.services.database import db
from app.services.logs import DiscreetFormatter
from tests.support.client import text_of

SECRET = "voles-in-confidence"


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.DEBUG, "app")
    caplog.handler.setFormatter(DiscreetFormatter())
    return caplog


def test_a_request_is_logged_by_its_id_and_route_without_links_or_words(desk, client_of, log):
    proposal, client = desk.proposal_at("draft"), client_of(desk.pi)
    for url in (f"/welcome/{SECRET}", f"/proposals?q={SECRET}", f"/verify/{SECRET}", f"/{SECRET}"):
        client.get(url)
    client_of(None).submit("/login", {"email": f"{SECRET}@example.org", "password": SECRET})
    answer = client.submit(f"/proposals/{proposal.id}/details", {"abstract": SECRET})
    line = f"[{answer.headers['X-Request-ID']}] POST /proposals/{proposal.id}/details "
    assert line in log.text
    assert "GET /welcome/<" in log.text
    assert SECRET not in log.text


def test_a_fault_is_logged_by_type_and_place_and_its_page_has_the_id(app, desk, client_of, log):
    @app.get("/broken/<words>")
    def broken(words):
        try:
            db.session.execute(sa.text(f'SELECT :given FROM "{words}"'), {"given": words})
        except sa.exc.DBAPIError:
            return int(words)

    app.testing = False
    answer = client_of(desk.pi).get(f"/broken/{SECRET}")
    request_id = answer.headers["X-Request-ID"]
    assert (answer.status_code, request_id in text_of(answer)) == (500, True)
    assert f"ERROR [{request_id}] The request failed." in log.text
    assert "in broken\nValueError" in log.text
    assert SECRET not in log.text


def test_neither_a_library_nor_a_child_process_can_quote_anything(log):
    library = logging.getLogger("waitress")
    library.warning(f"Exception while serving /{SECRET}")
    library.warning("Queue depth is %d at %s", 7, SECRET)
    with pytest.raises(subprocess.CalledProcessError) as failed:
        subprocess.run([sys.executable, "-c", f"int('{SECRET}')"], capture_output=True, check=True)
    logging.getLogger("app.tables").error("Failed: %s %s", failed.value, failed.value.stderr)
    assert "Queue depth is 7 at …" in log.text
    assert "line 1, in <module>\nValueError" in log.text
    assert SECRET not in log.text
