import pytest

from tests.support.desk import STAGES
from tests.support.routes import proposal_pages


@pytest.mark.parametrize("stage", STAGES)
def test_every_page_of_a_proposal_answers_every_role(app, desk, client_of, stage):
    proposal = desk.proposal_at(stage)
    people = (desk.pi, desk.reviewers[0], desk.panelists[0], desk.chair, desk.officer, desk.auditor)
    for person in (*people, desk.finance):
        client = client_of(person)
        for url in ("/", "/proposals", *proposal_pages(app, proposal)):
            assert client.get(url).status_code in (200, 302, 403, 404, 409), (person.email, url)
    assert client_of(desk.pi).get(f"/proposals/{proposal.id}").status_code == 200
