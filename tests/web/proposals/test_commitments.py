import pytest

from app.demo.funder import A_RISK
from app.workflow.proposals.commitments import seems_vague
from app.workflow.proposals.themes import THEMES

HINT = "Could someone check this commitment?"


@pytest.mark.parametrize(
    ("commitment", "is_hinted"),
    [
        ("We will be careful", True),
        ("We take the privacy of our users very seriously.", True),
        ("We will try to re-identify people before we share the data.", False),
        ("", False),
        ("我们将在每次发布前由居民小组审查结果。", False),
    ],
)
def test_good_intentions_with_no_number_or_time_seem_vague(commitment, is_hinted):
    assert seems_vague(commitment) == is_hinted


def test_no_example_that_we_give_gets_a_hint():
    assert [theme.key for theme in THEMES.values() if seems_vague(theme.example)] == []


def test_a_vague_commitment_is_hinted_at_to_the_team_and_can_be_sent(desk, client_of):
    vague = A_RISK.model_copy(update={"key": "vague", "commitment": "We will be careful."})
    proposal, pi = desk.draft(desk.pi, risks=(A_RISK, vague)), client_of(desk.pi)
    home = f"/proposals/{proposal.id}"
    assert [pi.get(f"{home}/{page}").text.count(HINT) for page in ("statement", "send")] == [1, 1]
    pi.submit(f"{home}/send")
    assert proposal.state == "submitted"
    assert HINT not in client_of(desk.officer).get(f"{home}/text").text
