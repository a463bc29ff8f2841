import pytest

from app.demo.funder import A_RISK
from app.errors import Forbidden, NotFound
from app.models.content import Reach
from app.models.review.cycles import RiskLevel
from app.workflow.review.panel.triage import rate_risks, triage_of
from app.workflow.staffing.conflicts import declare_conflict


def test_unrated_proposals_come_first_and_then_the_riskiest(desk):
    low, high, unrated, conflicted = (desk.proposal_at("preparing") for _ in range(4))
    desk.proposal_at("submitted")
    rate_risks(desk.chair, {low.id: RiskLevel.LOW, high.id: RiskLevel.HIGH})
    declare_conflict(desk.chair, conflicted.id, "My department.")
    triage = triage_of(desk.chair, desk.round.id)
    assert [glance.proposal for glance in triage.glances] == [unrated, high, low]
    assert triage.counts == {None: 1, RiskLevel.LOW: 1, RiskLevel.HIGH: 1}


def test_each_theme_is_shown_with_its_widest_reach(desk):
    risks = [("privacy", Reach.SOCIETY), ("dual_use", Reach.GLOBAL), ("privacy", Reach.GROUP)]
    desk.proposal_at(
        "reviewed",
        risks=[
            A_RISK.model_copy(update={"key": f"{theme}{reach}", "theme": theme, "reach": reach})
            for theme, reach in risks
        ],
    )
    [glance] = triage_of(desk.chair, desk.round.id).glances
    assert [(theme.key, reach) for theme, reach in glance.themes.items()] == risks[1::-1]
    assert glance.readers == 2


def test_triage_is_the_chair_s_alone(desk):
    proposal = desk.proposal_at("preparing")
    for person in (desk.pi, desk.panelists[0], desk.officer):
        with pytest.raises(NotFound):
            triage_of(person, desk.round.id)
        with pytest.raises(Forbidden):
            rate_risks(person, {proposal.id: RiskLevel.LOW})
