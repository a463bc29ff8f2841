"""Change each hidden fact, and compare all that those it is hidden from can get from any route."""

import re
from dataclasses import dataclass
from datetime import timedelta
from difflib import unified_diff
from io import BytesIO
from zipfile import ZipFile, is_zipfile

import pytest
from werkzeug.datastructures import Authorization

from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office, Scope, User
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Verdict
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.accounts.tokens import create_token
from app.workflow.decisions import deciding
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.review import discussions
from app.workflow.review.panel import triage
from app.workflow.staffing import assignments
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.declarations import declare_no_conflict
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.client import pdf_text
from tests.support.panel import change_details, hold_vote, make_reader, meet_on
from tests.support.routes import addresses_of, rules_of

SEARCHES = ("?q=zeppelin", "?sort=stage", "?sort=amount", "?stage=recommended", "?stage=decided")
# These differ on every visit.
_TOKENS = re.compile(r'<input[^>]*name="(?:csrf_token|token)"[^>]*>')
_NOT_ABOUT_PROPOSALS = ("security.", "api.description", "api.list_kinds", "health.")


@dataclass
class Watcher:
    user: User
    client: object
    token: Authorization

    def reads(self, url):
        response = self.client.get(url, auth=self.token, follow_redirects=True)
        if response.mimetype == "application/pdf":
            text = pdf_text(response.data)
        elif is_zipfile(BytesIO(response.data)):
            with ZipFile(BytesIO(response.data)) as archive:
                parts = (name for name in archive.namelist() if name.startswith("xl/"))
                text = "\n".join(archive.read(name).decode() for name in parts)
        else:
            text = _TOKENS.sub("", response.text)
        return f"{response.status_code} {response.request.path}\n{text}"


@pytest.fixture
def hidden_from(app, client_of):
    """`hidden_from(people, step)` takes the step, and fails if any of them could tell."""
    urls = [
        url
        for rule in rules_of(app)
        if "GET" in rule.methods and not rule.endpoint.startswith(_NOT_ABOUT_PROPOSALS)
        for url in addresses_of(rule, revision_number=[1, 2])
    ]
    urls += [f"{path}{query}" for path in ("/proposals", "/proposals.csv") for query in SEARCHES]
    urls += [f"/rounds/1/board{end}?sort=-verdicts&show=split" for end in ("", ".csv")]
    # It lists the sweep's own exports, so it is read last before a step and first after.
    urls.sort(key=lambda url: url == "/history")
    watchers = {}

    def watcher(user):
        if user not in watchers:
            secret = create_token(user, "Sweep", set(Scope), timedelta(days=1))
            watchers[user] = Watcher(user, client_of(user), Authorization("bearer", token=secret))
            # A first visit leaves marks: a revision is opened, a token used, a notice read.
            for url in urls:
                watchers[user].reads(url)
        return watchers[user]

    def take(people, step, but_for=()):
        swept = [url for url in urls if url not in but_for]
        visits = [(each, url) for url in swept for each in map(watcher, people)]
        before = [each.reads(url) for each, url in visits]
        step()
        leaks = [
            f"{each.user.email} {url}\n{_difference(earlier, later)}"
            for (each, url), earlier in reversed(list(zip(visits, before, strict=True)))
            if (later := each.reads(url)) != earlier
        ]
        assert not leaks, "\n".join(leaks[:5])

    return take


def _difference(before, after):
    lines = unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    return "\n".join(line[:300] for line in list(lines)[2:12])


def with_every_role(desk, person):
    with transaction():
        person.offices = frozenset(Office)
    for seat in (Seat.MERIT_REVIEWER, Seat.PANELIST):
        desk.seat(person, seat, "History")
    return person


@pytest.fixture
def outsiders(desk):
    """The PI, and the round's chair, who will have a conflict. Both hold every office too."""
    with transaction():
        desk.chair.offices = frozenset(Office)
    return [with_every_role(desk, desk.pi), desk.seat(desk.chair, Seat.MERIT_REVIEWER)]


def submitted(desk):
    proposal = desk.proposal_at("submitted")
    declare_conflict(desk.chair, proposal.id, "A former student.")
    return proposal


def with_the_panel(desk):
    """From here on, the desk's chair is the stand-in."""
    proposal = desk.advance(submitted(desk), "submitted", "in_review")
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.stranger.id)
    desk.chair = desk.stranger
    return proposal


@pytest.mark.full
def test_a_draft_is_the_teams_alone(desk, hidden_from):
    staff = [with_every_role(desk, desk.second_officer)]
    proposals = []
    hidden_from(staff, lambda: proposals.append(desk.draft(desk.pi, "A zeppelin")))
    (proposal,) = proposals
    change_details(desk, proposal, title="A balloon")
    desk.submit(proposal)

    def go_on_writing():
        change_details(desk, proposal, title="A zeppelin", abstract="A zeppelin.")
        add_artifact(desk.pi, proposal.id, "model_card")

    # These show an auditor the head of the chain, which moves with the team's own events too.
    hidden_from(staff, go_on_writing, ("/proposals/1/record", "/proposals/1/record/dossier.pdf"))


@pytest.mark.full
def test_merit_review_is_hidden_until_its_outcome_is_released(desk, outsiders, hidden_from):
    proposal = submitted(desk)
    first, second, third = desk.reviewers
    unconcerned = [*outsiders, desk.panelists[0], desk.finance]

    def assign():
        for reviewer in desk.reviewers:
            assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
            declare_no_conflict(reviewer, proposal.id)

    def score_and_decline():
        for reviewer in (first, second):
            desk.score(proposal, reviewer, 1, "A zeppelin.")
        deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="Vague.")
        run_waiting_jobs()

    hidden_from(unconcerned, assign)
    hidden_from([*unconcerned, third], score_and_decline)


@pytest.mark.full
def test_a_readers_work_is_hidden_from_all_but_the_chair(desk, outsiders, hidden_from):
    proposal = with_the_panel(desk)
    first, second, third = desk.panelists
    unconcerned = [*outsiders, desk.reviewers[0], desk.finance]

    def staff():
        triage.rate_risks(desk.chair, {proposal.id: RiskLevel.HIGH})
        for reader in desk.panelists:
            make_reader(desk, proposal, reader)

    def review():
        concern = NewConcern(text="A zeppelin.", required=False)
        desk.review(proposal, first, Verdict.NO_GO, (concern,))
        desk.review(proposal, second)
        discussions.start_thread(first, proposal.id, ThreadAudience.READERS, "A zeppelin", "Is it?")

    hidden_from(unconcerned, staff)
    hidden_from([*unconcerned, third], review)
    hidden_from(unconcerned, lambda: declare_conflict(first, proposal.id, "A cousin."))


def test_the_outcome_is_hidden_until_it_is_released(desk, outsiders, hidden_from):
    proposal = with_the_panel(desk)
    desk.accept_exceptions(proposal)

    def judge():
        for reader in desk.panelists[:2]:
            desk.review(proposal, reader)
        desk.advance(proposal, "reviewed", "decided")
        run_waiting_jobs()

    hidden_from([*outsiders, desk.finance], judge)


@pytest.mark.full
def test_a_meetings_vote_is_hidden_from_those_who_stay_outside(desk, hidden_from):
    proposal = desk.proposal_at("reviewed")
    declare_conflict(desk.second_officer, proposal.id, "A former student.")
    outsiders = [with_every_role(desk, each) for each in (desk.pi, desk.second_officer)]
    meeting = meet_on(desk, proposal)
    ballots = (Ballot.AGAINST, Ballot.AGAINST, Ballot.FOR)
    hidden_from([*outsiders, desk.finance], lambda: hold_vote(desk, proposal, meeting, *ballots))
