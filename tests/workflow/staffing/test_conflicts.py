"""Late conflicts, and those who take a conflicted person's place: stand-ins and guests."""

import pytest

from app.demo.funder import add_person
from app.errors import Forbidden, InputError, NotFound, Refusal
from app.models.staffing import Duty
from app.workflow.core.access import Right, Role, authorize
from app.workflow.core.history.institution import record_download
from app.workflow.decisions import deciding
from app.workflow.gate.panel import counted_reviews
from app.workflow.proposals.revisions import revision_for
from app.workflow.review.panel import rulings
from app.workflow.staffing import assignments, conflicts, guests, stand_ins
from app.workflow.staffing.conflict_reports import conflict_reports


def reports_for(user, proposal):
    return conflict_reports(authorize(user, proposal.id, Right.SEE_GATE))


def needs_of(user):
    return [(need.duty, need.title) for need in stand_ins.needs_for(user)]


def invite(actor, proposal, email, discipline="Medicine"):
    return guests.invite_guest(actor, proposal.id, email=email, name="Gil", discipline=discipline)


def test_a_late_conflict_ends_access_shows_what_was_opened_and_reopens_the_gate(desk):
    proposal, reader = desk.proposal_at("reviewed"), desk.panelists[0]
    revision_for(authorize(reader, proposal.id, Right.READ))
    record_download(reader, "plan.pdf", proposal.id)
    desk.advance(proposal, "reviewed", "decided")
    conflicts.declare_conflict(desk.chair, proposal.id, "Her former student.", reader.id)
    with pytest.raises(NotFound):
        authorize(reader, proposal.id, Right.SEE_TITLE)
    assert (proposal.cycle.state, proposal.pending_decision) == ("in_review", None)
    assert [each.assignment.user for each in counted_reviews(proposal.cycle)] == [desk.panelists[1]]
    (report,) = reports_for(desk.chair, proposal)
    assert [each.revision.number for each in report.first_reads] == [2]
    assert [each.summary for each in report.downloads] == ["Downloaded from ESR-0001: plan.pdf"]
    assert (report.conflict.is_late, report.judged) == (True, ["their review"])
    desk.review(proposal, desk.panelists[2])
    assert desk.advance(proposal, "reviewed", "awarded").state == "awarded"


def test_a_late_conflict_that_leaves_the_quorum_leaves_the_recommendation(desk):
    proposal = desk.proposal_at("reviewed")
    desk.review(proposal, desk.panelists[2])
    desk.recommend(proposal)
    conflicts.declare_conflict(desk.panelists[0], proposal.id, "A friend.")
    assert proposal.cycle.state == "recommended"


def test_a_merit_reviewers_conflict_undoes_a_selection_and_is_kept_from_the_chair(desk):
    proposal, reviewer = desk.proposal_at("scored"), desk.reviewers[0]
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=True, reasons="")
    conflicts.declare_conflict(reviewer, proposal.id, "We share a grant.")
    assert proposal.pending_decision is None
    desk.score(proposal, desk.reviewers[2])
    desk.select(proposal)
    assert [each.judged for each in reports_for(desk.officer, proposal)] == [["their merit review"]]
    assert reports_for(desk.chair, proposal) == []


def test_only_those_who_oversee_record_anothers_conflict(desk):
    proposal = desk.proposal_at("reviewed")
    for actor in (desk.panelists[0], desk.pi, desk.auditor):
        with pytest.raises(Forbidden):
            conflicts.declare_conflict(actor, proposal.id, "Too harsh.", desk.panelists[1].id)


def test_a_stand_in_repeats_a_conflicted_chairs_rulings(desk):
    proposal, other = desk.proposal_at("recommended"), desk.proposal_at("in_review")
    deputy = desk.panelists[2]
    with pytest.raises(Refusal, match="only for when the chair cannot act"):
        stand_ins.name_stand_in(desk.officer, proposal.id, Duty.CHAIR, deputy.id)
    conflicts.declare_conflict(desk.chair, proposal.id, "My colleague.")
    assert (proposal.cycle.state, rulings.ruled(proposal.cycle)) == ("in_review", {})
    assert needs_of(desk.officer) == [(Duty.CHAIR, proposal.title)]
    assert needs_of(desk.admin) == []
    for unfit in (desk.pi, desk.chair, desk.officer):
        with pytest.raises(InputError):
            stand_ins.name_stand_in(desk.officer, proposal.id, Duty.CHAIR, unfit.id)
    stand_ins.name_stand_in(desk.officer, proposal.id, Duty.CHAIR, deputy.id)
    assert needs_of(desk.officer) == []
    assert Role.CHAIR not in authorize(deputy, other.id, Right.SEE_TITLE).roles
    desk.chair = deputy
    desk.accept_exceptions(proposal)
    assert desk.advance(proposal, "reviewed", "awarded").state == "awarded"


def test_the_admin_names_a_stand_in_only_when_no_officer_can_and_learns_no_title(desk):
    proposal = desk.proposal_at("recommended")
    conflicts.declare_conflict(desk.officer, proposal.id, "My sister.")
    for actor in (desk.admin, desk.officer):
        with pytest.raises(NotFound):
            stand_ins.name_stand_in(actor, proposal.id, Duty.OFFICER, desk.stranger.id)
    conflicts.declare_conflict(desk.second_officer, proposal.id, "Mine too.")
    assert needs_of(desk.admin) == [(Duty.OFFICER, None)]
    for unfit in (desk.admin, desk.chair, desk.panelists[0]):
        with pytest.raises(InputError):
            stand_ins.name_stand_in(desk.admin, proposal.id, Duty.OFFICER, unfit.id)
    stand_ins.name_stand_in(desk.admin, proposal.id, Duty.OFFICER, desk.stranger.id)
    desk.officer = desk.stranger
    assert desk.advance(proposal, "recommended", "awarded").state == "awarded"


def test_a_guest_reads_one_proposal_and_counts_towards_its_quorum(desk):
    proposal, other = desk.proposal_at("in_review"), desk.proposal_at("in_review")
    with pytest.raises(InputError, match="Ask an officer"):
        invite(desk.chair, proposal, "gil@example.org")
    for unfit, why in ((desk.pi, "in conflict"), (desk.panelists[0], "is on the panel")):
        with pytest.raises(InputError, match=why):
            invite(desk.chair, proposal, unfit.email)
    guest = invite(desk.officer, proposal, "gil@example.org").user
    assert invite(desk.chair, proposal, guest.email).link is None
    with pytest.raises(NotFound):
        authorize(guest, other.id, Right.SEE_TITLE)
    desk.accept_exceptions(proposal)
    for reader in (guest, desk.panelists[0]):
        desk.review(proposal, reader)
    assert desk.advance(proposal, "reviewed", "awarded").state == "awarded"


def test_a_reader_can_be_added_after_the_award_but_not_while_the_officer_decides(desk):
    proposal, reader = desk.proposal_at("recommended"), desk.panelists[2]
    with pytest.raises(Refusal):
        assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    desk.advance(proposal, "recommended", "awarded")
    assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    guest = invite(desk.chair, proposal, add_person("gil", "Gil").email).user
    for each in (reader, guest):
        assert Role.READER in authorize(each, proposal.id, Right.SEE_TITLE).roles
