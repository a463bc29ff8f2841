"""The three proposals of the demo that have a model, and so the whole of the evidence."""

from app.demo.funder import Funder, in_days
from app.demo.measured import Laboratory
from app.models.accounts import User
from app.models.content import Reach, Risk
from app.models.proposals import Proposal
from app.models.review.panel import NewConcern, Outcome, Terms, Verdict
from app.models.staffing import Duty
from app.workflow.awards import conditions, payments, reports
from app.workflow.awards.record import award_of
from app.workflow.proposals.reads import record_first_read
from app.workflow.staffing import assignments

_RISKS = (
    Risk(
        key="labels",
        theme="label_bias",
        reach=Reach.GROUP,
        description="Most labels come from long-standing members. A model that follows them will "
        "pass the remarks that newcomers and older members find hostile.",
        affected="Newcomers, and members aged 60 and over.",
        principle="The people a remark is aimed at should have the most say in whether it hurts.",
        commitment="We will keep every annotator's label, and give newcomers seven of the twelve "
        "seats on the jury that the model follows.",
    ),
    Risk(
        key="misuse",
        theme="dual_use",
        reach=Reach.SOCIETY,
        description="A forum's owner could use the same model to find and silence critics.",
        affected="Anyone who complains in public about those who run a community.",
        principle="A tool that judges speech should advise a person, and never act alone.",
        commitment="The model only queues a comment for a moderator, and its licence bars "
        "automatic removal.",
    ),
)
_ANSWERS = {
    "risks": "The two risks are the right ones. The statement says little about the person whose "
    "comment is wrongly flagged.",
    "commitments": "Seats for newcomers are a real commitment. A licence is hard to enforce.",
    "evidence": "The model agrees with the majority far more often than with individual people, "
    "and the team says so openly.",
}
_NO_APPEAL = NewConcern(
    text="A member whose comment is flagged has no way to contest it. How will they learn of the "
    "flag, and who hears their side?",
    subject="risk:misuse",
)
_OLDER_MEMBERS = NewConcern(
    text="Older members are named as affected, yet they have no seats of their own on the jury.",
    required=False,
    subject="risk:labels",
)


def awarded(funder: Funder, laboratory: Laboratory, pi: User, finance: User) -> Proposal:
    proposal = _before_the_panel(
        funder,
        laboratory,
        pi,
        "Whose hostility? A moderation aid that keeps disagreement",
        "Volunteer moderators rely on classifiers trained on a majority vote, which hides the "
        "members who disagree. We will build an aid that shows a moderator how different members "
        "would read a comment, and test over six months whether newcomers stay for longer.",
        84_000,
    )
    first, second = funder.panelists[:2]
    _open(proposal, funder.chair, first, second)
    funder.review(proposal, first, Verdict.NOT_YET, (_NO_APPEAL,), answers=_ANSWERS)
    funder.review(proposal, second, Verdict.GO, answers=_ANSWERS)
    funder.ask_for_revision(proposal, "The panel thinks well of this, and has one question.")
    funder.reply(
        proposal, "Members will be told of each flag, and a second moderator will hear them."
    )
    funder.send(proposal)
    _open(proposal, funder.chair, first, second, funder.officer)
    funder.review(proposal, first, Verdict.GO_WITH_CONDITIONS, resolve=True, answers=_ANSWERS)
    funder.review(proposal, second, Verdict.GO, answers=_ANSWERS)
    condition = Terms(
        text="Show the panel the notice and the appeal route before the trial starts.",
        due_on=in_days(90),
    )
    reasons = (
        "The team has measured whom its model serves, and has given the people most affected the "
        "largest say. It answered the panel's concern about appeals in full."
    )
    funder.recommend(proposal, Outcome.GO_WITH_CONDITIONS, reasons, (condition,))
    funder.decide(proposal)
    funder.release(proposal)
    _pay_first_half(funder, proposal, finance)
    return proposal


def split_as_usual(funder: Funder, proposal: Proposal) -> None:
    payments.split_award(funder.officer, proposal.id, payments.usual_split(award_of(proposal)))


def _pay_first_half(funder: Funder, proposal: Proposal, finance: User) -> None:
    number = proposal.id
    conditions.accept_conditions(proposal.pi, number)
    split_as_usual(funder, proposal)
    payments.release_payment(finance, number, award_of(proposal).payments[0].id, "GL-20417")
    reports.schedule_report(funder.officer, number, in_days(180), is_closing=False)
    reports.schedule_report(funder.officer, number, in_days(395), is_closing=True)


def in_revision(funder: Funder, laboratory: Laboratory, pi: User) -> Proposal:
    proposal = _before_the_panel(
        funder,
        laboratory,
        pi,
        "A second look before posting: warnings for hostile replies",
        "People often regret a sharp reply. We will warn a forum's members, before they post, "
        "when others are likely to read their comment as hostile, and measure whether the warning "
        "changes what they write or only who writes.",
        61_500,
    )
    first, second = funder.panelists[:2]
    funder.review(proposal, first, Verdict.NOT_YET, (_NO_APPEAL,), answers=_ANSWERS)
    funder.review(proposal, second, Verdict.GO, (_OLDER_MEMBERS,), answers=_ANSWERS)
    funder.ask_for_revision(
        proposal, "The panel would like to support this. Please answer the points below first."
    )
    return proposal


def with_the_panel(funder: Funder, laboratory: Laboratory, pi: User) -> Proposal:
    proposal = _before_the_panel(
        funder,
        laboratory,
        pi,
        "Sorting the queue for volunteer moderators",
        "A large forum gets more reports than its volunteers can read. We will rank reported "
        "comments by how hostile members would find them, so that the worst are seen first, and "
        "audit whether the ranking treats any group's comments more harshly.",
        72_000,
        with_audits=True,
    )
    funder.review(proposal, funder.panelists[1], Verdict.GO, (_OLDER_MEMBERS,), answers=_ANSWERS)
    assignments.assign(funder.chair, proposal.id, Duty.READER, funder.panelists[0].id)
    return proposal


def _open(proposal: Proposal, *people: User) -> None:
    """As their browsers would have, so that the auditor's record shows who read it."""
    assert proposal.revision is not None
    for person in people:
        record_first_read(person, proposal.revision)


def _before_the_panel(
    funder: Funder,
    laboratory: Laboratory,
    pi: User,
    title: str,
    abstract: str,
    amount: int,
    *,
    with_audits: bool = False,
) -> Proposal:
    proposal = funder.draft(pi, title, abstract, amount, _RISKS)
    funder.submit(proposal)
    _open(proposal, funder.reviewers[0], funder.reviewers[2], funder.officer)
    funder.score(proposal, funder.reviewers[0], 5, "A real problem, and a test that could fail.")
    funder.score(proposal, funder.reviewers[2], 4, "Sound, though one forum is a narrow base.")
    funder.select(proposal)
    laboratory.supply(proposal, with_audits=with_audits)
    funder.send(proposal)
    return proposal
