"""A fictional funder that takes a proposal to any stage, for the demo, tests and benchmarks."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office, User
from app.models.base import now
from app.models.content import Details, Reach, Risk, Screening, Statement
from app.models.decisions import Decision
from app.models.proposals import Proposal
from app.models.review.merit import Scoring
from app.models.review.panel import Assessment, NewConcern, Outcome, Terms, Verdict
from app.models.rounds import Criterion, Policy, Round, Seat
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.accounts import invitations
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import deciding
from app.workflow.proposals import drafts
from app.workflow.review import cycles, merit, submission
from app.workflow.review.panel import feedback, recommendations, reviews, rulings
from app.workflow.rounds import editing, members
from app.workflow.staffing import assignments
from app.workflow.staffing.declarations import declare_no_conflict

A_RISK = Risk(
    key="risk1",
    theme="group_harm",
    reach=Reach.GROUP,
    description="The results could be used to cut services where they are needed most.",
    affected="Residents of the poorest districts.",
    principle="Those who bear a risk should have a say in it.",
    commitment="A residents' group reviews every finding before we publish it.",
)


def in_days(days: int) -> date:
    return (now() + timedelta(days=days)).date()


def round_settings(name: str, **changes: Any) -> editing.RoundSettings:
    evening = now().replace(hour=17, minute=0, second=0, microsecond=0)
    criteria = [
        Criterion(key="matters", name="Significance", description="Would the result matter?"),
        Criterion(key="approach", name="Approach", description="Is the plan sound?"),
    ]
    settings = editing.RoundSettings(
        name=name,
        description="Grants of one year for research whose effects reach beyond the lab.",
        time_zone="Europe/London",
        currency="GBP",
        budget=Decimal(900_000),
        opens_at=evening - timedelta(days=30),
        proposals_due_at=evening + timedelta(days=14),
        merit_due_at=evening + timedelta(days=28),
        evidence_due_at=evening + timedelta(days=49),
        reviews_due_at=evening + timedelta(days=70),
        merit_reviews_needed=2,
        policy=Policy(criteria=criteria),
    )
    return replace(settings, **changes)


def add_person(login: str, name: str, *offices: Office, password_hash: str | None = None) -> User:
    with transaction():
        invited = invitations.invite(None, f"{login}@example.org", name, frozenset(offices))
        if password_hash and invited.link:
            token = invited.link.rpartition("/")[2]
            invitations.accept_invitation(token, name=name, password_hash=password_hash)
    return invited.user


@dataclass
class Funder:
    """One round with its people. Each method takes one step, as the person whose step it is."""

    round: Round
    officer: User
    chair: User
    reviewers: list[User]
    panelists: list[User]

    def seat(self, user: User, seat: Seat, discipline: str = "") -> User:
        members.add_member(
            self.officer, self.round.id, email=user.email, name="", seat=seat, discipline=discipline
        )
        return user

    def draft(
        self,
        pi: User,
        title: str = "Where the buses stop",
        abstract: str = "We will map who can reach a clinic by bus, and who cannot.",
        amount: int = 40_000,
        risks: tuple[Risk, ...] = (A_RISK,),
    ) -> Proposal:
        proposal = drafts.start_proposal(pi, self.round.id, title)
        details = Details(title=title, abstract=abstract, amount=Decimal(amount))
        self.write(proposal, "details", details)
        self.write(proposal, "statement", Statement(risks=list(risks)))
        return proposal

    def write(self, proposal: Proposal, part: str, value: object) -> None:
        drafts.save_draft(proposal.pi, proposal.id, part, value)

    def submit(self, proposal: Proposal) -> None:
        submission.submit_proposal(proposal.pi, proposal.id)

    def score(
        self,
        proposal: Proposal,
        reviewer: User,
        score: int = 4,
        comment: str = "A sound plan.",
        **differing: int,
    ) -> None:
        """Each criterion gets `score`, unless its key is given another."""
        if reviewer.id not in _holders(proposal, Duty.MERIT_REVIEWER):
            assignments.assign(self.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
        declare_no_conflict(reviewer, proposal.id)
        scores = {criterion.key: score for criterion in self.round.policy.criteria}
        scoring = Scoring(scores=scores | differing, comment=comment)
        merit.file_merit_review(reviewer, proposal.id, scoring)

    def select(self, proposal: Proposal) -> None:
        deciding.decide_on_merit(self.officer, proposal.id, select_it=True, reasons="")
        self.release(proposal)

    def screen_out(self, proposal: Proposal) -> None:
        """Answer as a project with no model and no data, which asks to waive all four artifacts."""
        self.write(proposal, "screening", Screening(has_model=False, has_data=False))

    def send(self, proposal: Proposal) -> None:
        cycles.send_to_panel(proposal.pi, proposal.id)

    def accept_exceptions(self, proposal: Proposal) -> None:
        assert proposal.cycle is not None
        if accepted := dict.fromkeys(rulings.requests_before_chair(proposal.cycle), True):
            rulings.rule_on_exceptions(self.chair, proposal.id, accepted, "")

    def review(
        self,
        proposal: Proposal,
        reader: User,
        verdict: Verdict = Verdict.GO,
        concerns: tuple[NewConcern, ...] = (),
        resolve: bool = False,
        answers: dict[str, str] | None = None,
    ) -> None:
        if reader.id not in _holders(proposal, Duty.READER):
            assignments.assign(self.chair, proposal.id, Duty.READER, reader.id)
        declare_no_conflict(reader, proposal.id)
        access = authorize(reader, proposal.id, Right.REVIEW)
        assert proposal.cycle is not None
        earlier = reviews.own_concerns(access, proposal.cycle) if resolve else []
        assessment = Assessment(
            answers=answers or dict.fromkeys(reviews.REVIEW_PARTS, "I have weighed this."),
            new_concerns=list(concerns),
            resolved_ids=[concern.id for concern in earlier],
            verdict=verdict,
        )
        reviews.file_review(reader, proposal.id, assessment)

    def ask_for_revision(self, proposal: Proposal, message: str = "Please answer these.") -> None:
        assert proposal.cycle is not None
        concerns = feedback.concerns_to_carry(proposal.cycle)
        points = [feedback.PointDraft(concern.text, (concern.id,)) for concern in concerns]
        feedback.ask_for_revision(self.chair, proposal.id, message, points, in_days(14))

    def reply(self, proposal: Proposal, text: str = "We have changed the plan.") -> None:
        assert proposal.cycle is not None
        replies = {point.id: text for point in proposal.cycle.points_to_answer}
        drafts.save_replies(proposal.pi, proposal.id, replies)

    def recommend(
        self,
        proposal: Proposal,
        outcome: Outcome = Outcome.GO,
        reasons: str = "The commitments meet the risks.",
        conditions: tuple[Terms, ...] = (),
    ) -> None:
        recommendations.recommend(
            self.chair,
            proposal.id,
            outcome,
            reasons=reasons,
            conditions=conditions,
        )

    def decide(self, proposal: Proposal, approve: bool = True, **more: Any) -> Decision:
        return deciding.decide(self.officer, proposal.id, approve=approve, **more)

    def release(self, proposal: Proposal) -> None:
        decision = proposal.pending_decision
        assert decision is not None
        if decision.needs_letter:
            run_waiting_jobs()
        deciding.release(self.officer, proposal.id, decision.id)


def _holders(proposal: Proposal, duty: Duty) -> list[int]:
    return [assignment.user_id for assignment in assignments.assignments_of(proposal, duty)]
