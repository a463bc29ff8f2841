from contextlib import contextmanager
from io import BytesIO

from app.models.proposals import Purpose
from app.services.database import db
from app.web import create_app
from app.workflow.proposals.uploads import upload_file
from tests.support.client import Client

TABLE = b"item,annotator,label\n1,annotator-zq,yes\n"


@contextmanager
def opened(settings):
    """A second installation, beside the test's own."""
    app = create_app(settings)
    app.testing, app.test_client_class = True, Client
    with app.app_context():
        yield app
        db.session.close()
        db.engine.dispose()


def upload_table(app, proposal, content=TABLE):
    """In a context of its own, as a request is, so that its hold on the files ends."""
    pi, number = proposal.pi, proposal.id
    with app.app_context():
        return upload_file(pi, number, Purpose.TABLE, "labels.csv", BytesIO(content)).digest
