import pytest
from sqlalchemy import select

from app.errors import InputError, NotFound
from app.models.proposals import Proposal
from app.models.staffing import Duty, Preference
from app.services.database import db
from app.workflow.core.access import Right, Undeclared, authorize, visible
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.inbox.tasks import tasks_of
from app.workflow.staffing import assignments, declarations, teams
from tests.support.officers import describe, join_team


def readable_by(user):
    return list(db.session.scalars(select(Proposal.id).where(visible(user, Right.READ))))


def suggestions_for(desk, user):
    return [each.suggestion for each in declarations.sheet_for(user, desk.round.id).entries]


def test_an_assigned_reviewer_reaches_the_full_text_only_after_declaring(desk):
    merit, panel = desk.proposal_at("submitted"), desk.proposal_at("in_review")
    for giver, proposal, duty, user, judging in (
        (desk.officer, merit, Duty.MERIT_REVIEWER, desk.reviewers[2], Right.SCORE),
        (desk.chair, panel, Duty.READER, desk.panelists[0], Right.REVIEW),
    ):
        assignments.assign(giver, proposal.id, duty, user.id)
        for right in (Right.READ, judging):
            with pytest.raises(Undeclared):
                authorize(user, proposal.id, right)
        assert not authorize(user, proposal.id, Right.SEE_ABSTRACT).can(Right.READ)
        assert readable_by(user) == []
        assert proposal.id in [task.number for task in tasks_of(user)[0]]
        declarations.declare_no_conflict(user, proposal.id)
        assert authorize(user, proposal.id, judging).can(Right.READ)
        assert readable_by(user) == [proposal.id]


def test_declaring_gives_nothing_to_someone_who_is_not_assigned(desk):
    proposal, reviewer = desk.proposal_at("submitted"), desk.reviewers[0]
    declarations.declare_no_conflict(reviewer, proposal.id)
    with pytest.raises(NotFound):
        authorize(reviewer, proposal.id, Right.READ)
    with pytest.raises(NotFound):
        declarations.declare_no_conflict(desk.stranger, proposal.id)


def test_a_chair_reads_as_chair_but_declares_before_reviewing(desk):
    proposal = desk.proposal_at("in_review")
    assignments.assign(desk.chair, proposal.id, Duty.READER, desk.chair.id)
    assert authorize(desk.chair, proposal.id, Right.READ).must_declare_for(Right.REVIEW)


def test_reviewers_are_asked_again_when_the_team_gains_someone(desk):
    proposal, reviewer = desk.proposal_at("scored"), desk.reviewers[0]
    desk.submit(proposal)
    assert readable_by(reviewer) == [proposal.id]
    teams.add_collaborator(desk.pi, proposal.id, name="Sam", email=desk.stranger.email)
    desk.submit(proposal)
    assert readable_by(reviewer) == []


def test_a_rounds_sheet_takes_preferences_and_conflicts_together(desk):
    liked, known, left = (desk.proposal_at("submitted") for _ in range(3))
    draft, reviewer = desk.proposal_at("draft"), desk.reviewers[0]
    keen = {liked.id: Preference.KEEN, draft.id: Preference.KEEN}
    with pytest.raises(InputError, match="reason for your conflict with ESR-0002"):
        declarations.declare_for_round(reviewer, desk.round.id, keen, {known.id: " "})
    declarations.declare_for_round(reviewer, desk.round.id, keen, {known.id: "My student."})
    sheet = declarations.sheet_for(reviewer, desk.round.id)
    answers = {each.proposal: each.preference for each in sheet.entries}
    assert (answers, sheet.answered) == ({liked: Preference.KEEN, left: None}, 1)
    assert reviewer.id in conflicted_ids(known)


def test_shared_departments_and_teams_suggest_a_conflict_until_it_is_answered(desk):
    colleague, partner, other = desk.reviewers
    describe(desk.pi, department="Urban Studies")
    describe(colleague, department=" urban  studies")
    shared = desk.proposal_at("draft")
    join_team(shared, partner)
    proposal = desk.proposal_at("submitted")
    assert suggestions_for(desk, partner) == ["On another team with Ines Duarte"]
    assert suggestions_for(desk, colleague) == ["In the same department as Ines Duarte"]
    assert suggestions_for(desk, other) == [None]

    def known_to_officer():
        access = authorize(desk.officer, proposal.id, Right.DECIDE)
        return set(assignments.roster_for(access, Duty.MERIT_REVIEWER).suggestions)

    # The team that they share is a draft's, which is nobody else's to know of.
    assert known_to_officer() == {colleague.id}
    desk.submit(shared)
    declarations.declare_no_conflict(colleague, proposal.id)
    assert known_to_officer() == {partner.id}
