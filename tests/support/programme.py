"""A fictional programme in which every form of the app is on some page, for someone."""

from datetime import timedelta
from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import select

from app.demo.audits import fictional_ratings
from app.demo.funder import add_person, in_days, round_settings
from app.demo.measured import Laboratory
from app.evidence.cards.importing import OnClash
from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office
from app.models.base import now
from app.models.core import Job, JobState, Mail, MailPurpose, MailState
from app.models.decisions import Letter
from app.models.proposals import Purpose
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Outcome, Settlement, Terms, Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.services.files import path_of
from app.workflow.accounts import authenticators, invitations, people, totp
from app.workflow.awards import conditions, later_cycles, payments, reports
from app.workflow.awards.record import award_of
from app.workflow.decisions import lapses
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.pipelines import import_card
from app.workflow.evidence.setups import save_setup, saved_setup
from app.workflow.proposals.uploads import upload_file
from app.workflow.review import corrections, discussions, withdrawals
from app.workflow.review.meetings import items, votes
from app.workflow.review.panel import feedback
from app.workflow.rounds import editing
from app.workflow.rounds.invitations import invitation_to
from app.workflow.staffing import teams
from app.workflow.staffing.assignments import assign
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.accounts import Phone, api_status_of
from tests.support.computing import compute
from tests.support.desk import PASSWORD, put_on_team
from tests.support.juries import start_jury
from tests.support.panel import access_of, change_details, make_reader, meet_on

A_CONCERN = NewConcern(text="Who hears an appeal?")
A_CONDITION = Terms(text="Publish the appeal route.", due_on=in_days(60))


class Programme(NamedTuple):
    # The addresses that no page links to.
    unlinked: list
    # Of `desk.guarded`.
    recovery_code: str
    letter: bytes


def build_programme(app, desk):
    laboratory = Laboratory(desk)
    _before_the_panel(desk, laboratory)
    _with_the_panel(desk, laboratory)
    _decided(desk)
    run_waiting_jobs()
    _unfinished_work(desk)
    editing.create_round(desk.officer, round_settings("Next round"))
    api_status_of(app, desk.pi)
    people.deactivate(desk.admin, add_person("gone", "Gil Gone").id)
    desk.seat(add_person("newcomer", "Nia New"), Seat.MERIT_REVIEWER)
    invited = invitations.invite(desk.admin, "invited@example.org", "Ivo Invited")
    letter = next(each for each in db.session.scalars(select(Letter)) if each.was_released)
    unlinked = [urlsplit(invited.link).path, f"/verify/{letter.code}"]
    unlinked.append(f"/decline/{invitation_to(desk.round.members[-1]).token}")
    return Programme(unlinked, _with_authenticator(desk), path_of(letter.digest).read_bytes())


def _before_the_panel(desk, laboratory):
    draft = desk.proposal_at("draft")
    put_on_team(draft, desk.stranger)
    teams.add_collaborator(desk.pi, draft.id, name="Fen Liu", email=desk.finance.email)
    teams.add_collaborator(desk.pi, draft.id, name="Cal Far", email="cal@example.net")
    laboratory.supply(draft)
    card = add_artifact(desk.pi, draft.id, "model_card")
    upload = upload_file(desk.pi, draft.id, Purpose.CARD, "card.md", BytesIO(b"## Licence\nMIT"))
    import_card(desk.pi, draft.id, card.id, upload.id, OnClash.KEEP)
    outdated = compute(desk.pi, add_artifact(desk.pi, draft.id, "annotators"), fictional_ratings())
    changed = saved_setup(access_of(desk.pi, draft), outdated)
    changed.options["threshold"] = 2
    save_setup(desk.pi, draft.id, outdated.id, changed)
    upload_file(desk.pi, draft.id, Purpose.TABLE, "wrong.csv", BytesIO(b"item\nq1"))

    submitted = desk.proposal_at("submitted")
    assign(desk.officer, submitted.id, Duty.MERIT_REVIEWER, desk.reviewers[0].id)
    added = teams.add_collaborator(desk.pi, submitted.id, name="Sam", email=desk.stranger.email)
    teams.answer_invitation(desk.stranger, added.id, accept=True)
    desk.proposal_at("scored")
    withdrawals.withdraw(desk.pi, desk.proposal_at("submitted").id, "")

    overdue = desk.proposal_at("preparing")
    _let_time_run_out(overdue)
    lapses.warn(desk.officer, overdue.id, now() + timedelta(days=1))
    _let_time_run_out(overdue)


def _with_the_panel(desk, laboratory):
    measured = desk.proposal_at("preparing")
    laboratory.supply(measured)
    desk.send(measured)
    make_reader(desk, measured, desk.panelists[0])
    change_details(desk, measured, abstract="Corrected once.")
    corrections.offer_correction(desk.pi, measured.id, "A slip.")
    change_details(desk, measured, abstract="Corrected twice.")

    desk.proposal_at("reviewed")
    concerned, revising = (desk.proposal_at("in_review") for _ in range(2))
    for proposal in (concerned, revising):
        desk.review(proposal, desk.panelists[0], concerns=(A_CONCERN, NewConcern(text="And?")))
    settled = concerned.cycle.concerns[0].id
    feedback.settle_concern(desk.chair, concerned.id, settled, Settlement.SET_ASIDE, "Moot.")
    discussions.start_thread(desk.pi, concerned.id, ThreadAudience.TEAM, "A question", "May we?")
    desk.ask_for_revision(revising)

    tabled, voted_on = (desk.proposal_at("reviewed") for _ in range(2))
    meeting = meet_on(desk, tabled, voted_on)
    items.recuse(desk.panelists[1], tabled.id, meeting.id, "I must leave early.")
    votes.open_vote(desk.chair, voted_on.id, meeting.id)
    for panelist in desk.panelists[:2]:
        votes.cast_ballot(panelist, voted_on.id, meeting.id, Ballot.AGAINST)
    declare_conflict(desk.chair, desk.proposal_at("in_review").id, "My student.")


def _decided(desk):
    desk.proposal_at("recommended")
    desk.proposal_at("decided")
    refused = desk.proposal_at("reviewed")
    desk.recommend(refused, Outcome.NO_GO, "Those at risk have no say.")
    desk.decide(refused, approve=False, reasons="I agree.")
    desk.release(refused)

    conditional = desk.proposal_at("reviewed")
    desk.recommend(conditional, Outcome.GO_WITH_CONDITIONS, conditions=(A_CONDITION,))
    desk.advance(conditional, "recommended", "awarded")
    conditions.fulfil_condition(
        desk.pi, conditional.id, conditional.decisions[-1].conditions[0].id, "Done."
    )
    reports.schedule_report(desk.officer, conditional.id, in_days(30), is_closing=False)

    _cleared, paid, reopened = (desk.proposal_at("awarded") for _ in range(3))
    payments.release_payment(desk.finance, paid.id, award_of(paid).payments[0].id, "GL-1")
    report = reports.schedule_report(desk.officer, paid.id, in_days(30), is_closing=True)
    reports.file_report(desk.pi, paid.id, report.id, {"risk1": "The group met."})
    later_cycles.reopen(desk.officer, reopened.id, "An incident.")
    desk.ask_for_revision(reopened)
    _let_time_run_out(reopened)

    doubted = desk.proposal_at("reviewed")
    desk.review(doubted, desk.panelists[2], Verdict.GO)
    desk.advance(doubted, "reviewed", "awarded")
    declare_conflict(desk.panelists[2], doubted.id, "We share a grant.")


def _unfinished_work(desk):
    """No worker runs from here on."""
    start_jury(desk, desk.proposal_at("draft"))
    desk.proposal_at("decided")
    with transaction():
        letter = db.session.scalars(select(Job).order_by(Job.id.desc())).first()
        letter.state, letter.error, letter.finished_at = JobState.FAILED, "A full disk.", now()
        failed = {"state": MailState.FAILED, "error": "No such user."}
        db.session.add(Mail(purpose=MailPurpose.INVITATION, address="lost@example.org", **failed))


def _with_authenticator(desk):
    desk.guarded = add_person("guarded", "Gus Ward", Office.AUDITOR, password_hash=desk.pi.password)
    secret = totp.new_secret()
    code = Phone(totp.enrolment_of(desk.guarded.email, secret).uri).code()
    return authenticators.set_up(desk.guarded, PASSWORD, secret, code)[0]


def _let_time_run_out(proposal):
    with transaction():
        proposal.cycle.team_due_at = now() - timedelta(minutes=1)
