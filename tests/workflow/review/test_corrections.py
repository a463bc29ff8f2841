from decimal import Decimal

import pytest

from app.errors import Forbidden, InputError, Refusal
from app.models.content import Screening
from app.models.review.corrections import CorrectionAnswer
from app.models.review.meetings import Ballot
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.gate.panel import filed_reviews
from app.workflow.gate.rules import check_gate
from app.workflow.gate.votes import latest_vote, result_of
from app.workflow.inbox.tasks import tasks_on
from app.workflow.review import corrections
from app.workflow.review.meetings.votes import tallies_of
from app.workflow.review.panel import recommendations, requirements
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.teams import add_collaborator
from tests.support.panel import access_of, change_details, change_risk, hold_vote, meet_on


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("reviewed")


def offer(desk, proposal, abstract="We will map who can reach a clinic by tram."):
    change_details(desk, proposal, abstract=abstract)
    return corrections.offer_correction(desk.pi, proposal.id, "A slip of the pen.")


def answer(desk, proposal, correction, given=CorrectionAnswer.EDITORIAL, note=""):
    corrections.answer_correction(desk.chair, proposal.id, correction.id, given, note)


def test_reviews_and_votes_carry_over_an_editorial_correction(desk, proposal):
    hold_vote(desk, proposal, meet_on(desk, proposal), Ballot.AGAINST, Ballot.AGAINST, Ballot.FOR)
    answer(desk, proposal, offer(desk, proposal))
    cycle = proposal.cycle
    assert (cycle.revision.number, cycle.revision.created_by_id) == (3, desk.pi.id)
    assert proposal.abstract.endswith("by tram.")
    assert [each.revision_id for each in check_gate(proposal).reviews] == [cycle.revision_id] * 2
    assert (result_of(cycle, latest_vote(cycle)), len(tallies_of(cycle))) == ("against", 1)


def test_readers_confirm_any_other_correction(desk, proposal):
    answer(desk, proposal, offer(desk, proposal), CorrectionAnswer.SUBSTANTIVE)
    assert (proposal.cycle.revision.number, filed_reviews(proposal.cycle)) == (3, [])
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader)
    desk.advance(proposal, "reviewed", "awarded")
    assert proposal.decisions[-1].revision.number == 3


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda desk, it: change_details(desk, it, amount=Decimal(30_000)), "the amount"),
        (lambda desk, it: change_risk(desk, it, commitment="We will try."), "the commitments"),
        (lambda desk, it: add_artifact(desk.pi, it.id, "datasheet"), "the evidence"),
        (
            lambda desk, it: desk.write(
                it, "screening", Screening(has_model=False, has_data=False, about_people=True)
            ),
            "the evidence",
        ),
        (
            lambda desk, it: add_collaborator(desk.pi, it.id, email="n@example.org", name="N"),
            "the team",
        ),
    ],
)
def test_a_change_of_substance_is_never_editorial(desk, proposal, change, named):
    change(desk, proposal)
    correction = offer(desk, proposal)
    with pytest.raises(InputError, match=f"It changes {named}, so"):
        answer(desk, proposal, correction)
    assert proposal.revision.number == 2


def test_the_chair_accepts_what_was_offered_whatever_the_draft_became(desk, proposal):
    correction = offer(desk, proposal)
    change_risk(desk, proposal, commitment="None.")
    answer(desk, proposal, correction)
    assert proposal.revision.content.statement.risks[0].commitment.startswith("A residents' group")


def test_an_unanswered_offer_leaves_the_decision_on_the_panel_s_revision(desk, proposal):
    offer(desk, proposal)
    desk.advance(proposal, "reviewed", "awarded")
    assert proposal.decisions[-1].revision.number == 2
    assert corrections.waiting_correction(proposal.cycle) is None


def test_a_recommendation_is_sent_back_before_a_correction_is_accepted(desk, proposal):
    desk.recommend(proposal)
    correction = offer(desk, proposal)
    with pytest.raises(Refusal, match="Send it back"):
        answer(desk, proposal, correction)
    recommendations.send_back(desk.chair, proposal.id, "To take the correction.")
    answer(desk, proposal, correction)
    desk.advance(proposal, "reviewed", "awarded")
    assert proposal.decisions[-1].revision.number == 3


def test_an_offer_that_was_replaced_or_overtaken_cannot_be_answered(desk, proposal):
    first, second = offer(desk, proposal), offer(desk, proposal, "By ferry.")
    assert first.answer == CorrectionAnswer.WITHDRAWN
    with pytest.raises(Refusal, match="replaced"):
        answer(desk, proposal, first)
    desk.ask_for_revision(proposal)
    desk.send(proposal)
    with pytest.raises(Refusal, match="replaced"):
        answer(desk, proposal, second)


def test_declining_needs_a_reason_and_changes_nothing(desk, proposal):
    correction = offer(desk, proposal)
    with pytest.raises(InputError, match="Give a reason"):
        answer(desk, proposal, correction, CorrectionAnswer.DECLINED)
    with pytest.raises(Forbidden):
        corrections.answer_correction(
            desk.pi, proposal.id, correction.id, CorrectionAnswer.EDITORIAL
        )
    answer(desk, proposal, correction, CorrectionAnswer.DECLINED, "It is clear as it is.")
    assert (proposal.revision.number, len(filed_reviews(proposal.cycle))) == (2, 2)


def test_an_offer_may_leave_a_gap_but_not_make_one(desk, proposal):
    with pytest.raises(Refusal, match="same as the revision"):
        corrections.offer_correction(desk.pi, proposal.id, "Nothing.")
    requirements.require_evidence(desk.chair, proposal.id, "groups", "It ranks people.")
    assert offer(desk, proposal)
    change_details(desk, proposal, amount=Decimal(50_000))
    with pytest.raises(Refusal, match="The amount cannot rise"):
        offer(desk, proposal)


def test_each_side_is_told_when_it_is_its_turn(desk, proposal):
    def tasks(person):
        return {task.label for task in tasks_on(access_of(person, proposal))}

    requirements.require_evidence(desk.chair, proposal.id, "groups", "It ranks people.")
    assert tasks(desk.pi) == {"Supply the evidence that the panel asked for"}
    assert "Answer the PI's correction" not in tasks(desk.chair)
    offer(desk, proposal)
    assert tasks(desk.pi) == set()
    assert "Answer the PI's correction" in tasks(desk.chair)


def test_a_conflicted_chair_s_word_carries_nothing_over(desk, proposal):
    hold_vote(desk, proposal, meet_on(desk, proposal), Ballot.FOR, Ballot.FOR)
    answer(desk, proposal, offer(desk, proposal))
    declare_conflict(desk.chair, proposal.id, "We share a grant.")
    assert (filed_reviews(proposal.cycle), latest_vote(proposal.cycle)) == ([], None)
    desk.review(proposal, desk.panelists[0])
    assert len(filed_reviews(proposal.cycle)) == 1


def test_evidence_is_still_owed_after_a_correction_that_lacks_it(desk, proposal):
    requirements.require_evidence(desk.chair, proposal.id, "groups", "It ranks people.")
    answer(desk, proposal, offer(desk, proposal))
    [task] = tasks_on(access_of(desk.pi, proposal))
    assert task.label == "Supply the evidence that the panel asked for"
