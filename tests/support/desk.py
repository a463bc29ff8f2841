from dataclasses import dataclass

from app.demo.funder import Funder, add_person, round_settings
from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Collaborator
from app.models.rounds import Seat
from app.services.database import transaction
from app.workflow.rounds import editing

PASSWORD = "a long test password"
STAGES = (
    "draft",
    "submitted",
    "scored",
    "preparing",
    "in_review",
    "reviewed",
    "recommended",
    "decided",
    "awarded",
)


@dataclass
class Desk(Funder):
    """A funder with one person in every role, all of them fictional."""

    pi: User
    stranger: User
    second_officer: User
    finance: User
    auditor: User
    admin: User

    def proposal_at(self, stage, pi=None, **details):
        """A proposal with no AI in it, whose four artifacts are waived, taken to a stage."""
        return self.advance(self.draft(pi or self.pi, **details), "draft", stage)

    def advance(self, proposal, start, stage):
        steps = {
            "submitted": lambda: self.submit(proposal),
            "scored": lambda: [self.score(proposal, each) for each in self.reviewers[:2]],
            "preparing": lambda: self.select(proposal),
            "in_review": lambda: (self.screen_out(proposal), self.send(proposal)),
            "reviewed": lambda: (
                self.accept_exceptions(proposal),
                [self.review(proposal, each) for each in self.panelists[:2]],
            ),
            "recommended": lambda: self.recommend(proposal),
            "decided": lambda: self.decide(proposal),
            "awarded": lambda: self.release(proposal),
        }
        for name in STAGES[STAGES.index(start) + 1 : STAGES.index(stage) + 1]:
            steps[name]()
        return proposal


def build_desk(password_hash):
    def person(login, name, *offices):
        return add_person(login, name, *offices, password_hash=password_hash)

    officer = person("officer", "Olga Varga", Office.OFFICER)
    desk = Desk(
        round=editing.create_round(officer, round_settings("Test round")),
        officer=officer,
        chair=person("chair", "Chidi Nwosu"),
        reviewers=[
            person("reviewer", "Rhea Mistry"),
            person("reviewer2", "Rolf Eggers"),
            person("reviewer3", "Rina Sato"),
        ],
        panelists=[
            person("panelist", "Phaedra Quill"),
            person("panelist2", "Pavel Zelenka"),
            person("panelist3", "Petra Yilmaz"),
        ],
        pi=person("pi", "Ines Duarte"),
        stranger=person("stranger", "Sam Okoro"),
        second_officer=person("officer2", "Omar Haddad", Office.OFFICER),
        finance=person("finance", "Fen Liu", Office.FINANCE),
        auditor=person("auditor", "Aud Berge", Office.AUDITOR),
        admin=person("admin", "Ade Cole", Office.ADMIN),
    )
    desk.seat(desk.chair, Seat.CHAIR, "Law")
    for reviewer in desk.reviewers:
        desk.seat(reviewer, Seat.MERIT_REVIEWER)
    # The third shares the first's discipline.
    for panelist, discipline in zip(
        desk.panelists, ("Philosophy", "Computer science", "philosophy"), strict=True
    ):
        desk.seat(panelist, Seat.PANELIST, discipline)
    return desk


def put_on_team(proposal, user):
    with transaction():
        joined = Collaborator(name=user.name, email=user.email, user_id=user.id, joined_at=now())
        proposal.collaborators.append(joined)
    return user
