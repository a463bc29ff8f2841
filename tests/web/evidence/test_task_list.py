import re

from app.models.content import Screening
from app.workflow.evidence.artifacts import add_artifact
from tests.support.client import text_of


def offered(html):
    return re.findall(r'name="kind" value="(\w+)"', html)


def test_what_is_owed_comes_first_and_a_waiver_takes_a_line(desk, client_of):
    proposal, pi = desk.proposal_at("preparing"), client_of(desk.pi)
    desk.write(proposal, "screening", Screening(has_model=False, has_data=True))
    page = pi.get(f"/proposals/{proposal.id}/evidence")
    assert "Evidence To do Datasheet Required" in text_of(page)
    lines = re.findall(r"<summary>([^<]*)<span[^>]*>(.*?)</span>", page.text)
    assert [(title.strip(), status) for title, status in lines] == [
        (title, "Waiver asked for") for title in ("Model card", "Jury composition", "Metric report")
    ]


def test_a_request_that_lacks_its_date_is_still_to_do(desk, client_of):
    proposal, pi = desk.proposal_at("preparing"), client_of(desk.pi)
    desk.write(proposal, "screening", Screening(has_model=True, is_built=False))
    text = text_of(pi.get(f"/proposals/{proposal.id}/evidence"))
    assert (text.count("Needs a date"), text.count("Give a date")) == (2, 2)
    assert "Exceptions" not in text


def test_only_the_audits_that_screening_calls_for_are_in_sight(desk, client_of):
    proposal, pi = desk.proposal_at("preparing"), client_of(desk.pi)
    desk.write(proposal, "screening", Screening(has_model=True, judges_people=True))
    add_artifact(desk.pi, proposal.id, "amplification")
    page = pi.get(f"/proposals/{proposal.id}/evidence").text
    own, _, offers = page.partition("Audits that your screening answers suggest")
    in_sight, _, folded = offers.partition("<details>")
    assert offered(in_sight) == ["groups", "pairs"]
    assert "annotators" in offered(folded)
    assert "amplification" in set(offered(own)) - set(offered(offers))
