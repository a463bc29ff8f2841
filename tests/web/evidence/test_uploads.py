"""Removing a wrong upload."""

from io import BytesIO

import pytest

from app.jobs.running import run_waiting_jobs
from app.models.proposals import Purpose
from app.services import files
from app.workflow.evidence.artifacts import add_artifact, remove_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.verification import proposal_faults
from tests.support.client import hidden_fields, text_of

LABELS = "item,annotator,label\n" + "".join(
    f"q{item},a{person},{int(item % 5 > person)}\n" for item in range(40) for person in range(3)
)


class Table:
    def __init__(self, desk):
        self.desk, self.proposal = desk, desk.proposal_at("preparing")
        self.artifact = add_artifact(desk.pi, self.proposal.id, "metric_report")
        self.upload = self.uploaded_as("wrong.csv")
        self.path = files.path_of(self.upload.digest)
        self.page = f"/proposals/{self.proposal.id}/uploads"
        self.api = f"/proposals/{self.proposal.id}/uploads/{self.upload.id}"

    def uploaded_as(self, name):
        stream = BytesIO(LABELS.encode())
        upload = upload_file(self.desk.pi, self.proposal.id, Purpose.TABLE, name, stream)
        # As the end of a request would.
        files.unlock()
        return upload

    def start(self):
        inputs = {"labels": Chosen(self.upload.id)}
        start_computation(self.desk.pi, self.proposal.id, self.artifact.id, inputs, {})


@pytest.fixture
def table(desk):
    return Table(desk)


def test_a_wrong_table_is_gone_once_the_team_has_been_asked(desk, client_of, table):
    table.uploaded_as("copy.csv")
    client, url = client_of(desk.pi), f"{table.page}/{table.upload.id}/remove"
    question = client.post(url, data=hidden_fields(client.get(table.page).text))
    assert "Remove copy.csv and wrong.csv?" in text_of(question)
    assert table.path.exists()

    client.press(url, table.page)
    assert not table.path.exists()
    assert "holds no files" in text_of(client.get(table.page))
    history = f"/proposals/{table.proposal.id}/history"
    assert "Removed copy.csv and wrong.csv" in text_of(client.get(history))
    assert "wrong.csv" not in client_of(desk.officer).get(history).text
    assert proposal_faults(table.proposal.id, with_files=True) == []


@pytest.mark.full
def test_a_table_stays_while_a_result_rests_on_it(desk, client_of, api_of, table):
    api = api_of(desk.pi)
    table.start()
    assert "is being computed from it" in api.delete(table.api).text
    run_waiting_jobs()
    assert "Metric report was computed from it" in text_of(client_of(desk.pi).get(table.page))
    assert (api.delete(table.api).status_code, table.path.exists()) == (409, True)

    remove_artifact(desk.pi, table.proposal.id, table.artifact.id)
    assert (api.delete(table.api).status_code, table.path.exists()) == (204, False)
    assert proposal_faults(table.proposal.id, with_files=True) == []


@pytest.mark.full
def test_a_table_behind_sent_evidence_stays(desk, api_of, table):
    table.start()
    run_waiting_jobs()
    desk.screen_out(table.proposal)
    desk.send(table.proposal)
    remove_artifact(desk.pi, table.proposal.id, table.artifact.id)
    assert "that you have sent" in api_of(desk.pi).delete(table.api).text
    assert table.path.exists()


@pytest.mark.full
def test_another_proposal_keeps_its_own_copy(desk, api_of, table):
    other = Table(desk)
    assert api_of(desk.stranger).delete(table.api).status_code == 404
    assert api_of(desk.pi).delete(table.api).status_code == 204
    assert proposal_faults(other.proposal.id, with_files=True) == []
