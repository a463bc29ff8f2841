"""Who is calling, and the proposals that they may see."""

from datetime import datetime
from decimal import Decimal

from app.api.records import DecisionAnswer, describe_decision
from app.api.routes import actor, call, token
from app.api.shapes import Answer, Id, Line, Request
from app.models.accounts import Office, Scope
from app.models.content import Statement, TeamMember
from app.workflow.core.access import Right, authorize
from app.workflow.core.stages import Stage, stage_of
from app.workflow.decisions.deciding import decisions_for
from app.workflow.proposals.revisions import content_for
from app.workflow.reporting import listing
from app.workflow.reporting.filters import Filters


class Caller(Answer):
    name: str
    email: str
    roles: list[Office]
    token: str
    """The token's name."""
    scopes: list[Scope]
    expires_at: datetime


class ProposalQuery(Request):
    q: Line = ""
    """Words to search for, or a reference."""
    round_id: Id | None = None
    stage: Stage | None = None
    page: Id = 1


class ProposalSummary(Answer):
    number: int
    reference: str
    title: str
    pi: str
    round: str
    stage: Stage
    amount: Decimal | None
    currency: str


class ProposalPage(Answer):
    items: list[ProposalSummary]
    total: int
    next_page: int | None


class FullText(Answer):
    """The team reads its draft, and anyone else the latest revision that they may."""

    revision: int | None
    digest: str | None
    abstract: str
    team: list[TeamMember]
    statement: Statement


class ProposalAnswer(ProposalSummary):
    round_id: int
    text: FullText | None
    """Null for those who may not read it."""
    decisions: list[DecisionAnswer]


@call("GET /me", answer=Caller)
def get_caller() -> Caller:
    """Whose token this is, and what it may do."""
    return Caller(
        name=actor().name,
        email=actor().email,
        roles=sorted(actor().offices),
        token=token().name,
        scopes=list(map(Scope, token().scopes)),
        expires_at=token().expires_at,
    )


@call("GET /proposals", Scope.READ, answer=ProposalPage)
def list_proposals(query: ProposalQuery) -> ProposalPage:
    """Page through proposals, fifty at a time, lowest number first."""
    filters = Filters(query.q, query.round_id, query.stage, descending=False)
    found = listing.list_proposals(actor(), filters, query.page)
    # A person is shown the last page in place of one past it. A program must not get it twice.
    rows = found.rows if found.page == query.page else []
    return ProposalPage(
        items=[ProposalSummary.model_validate(row) for row in rows],
        total=found.total,
        next_page=found.page + 1 if found.has_more else None,
    )


@call("GET /proposals/<int:number>", Scope.READ, answer=ProposalAnswer)
def get_proposal(number: int) -> ProposalAnswer:
    """One proposal, with its statement and decisions."""
    access = authorize(actor(), number, Right.SEE_TITLE)
    proposal, text = access.proposal, None
    if access.can(Right.READ):
        content, revision = content_for(access)
        text = FullText(
            revision=revision.number if revision else None,
            digest=revision.digest if revision else None,
            abstract=content.details.abstract,
            team=content.team,
            statement=content.statement,
        )
    return ProposalAnswer(
        number=number,
        reference=proposal.reference,
        title=proposal.title,
        pi=proposal.pi.name,
        round=proposal.round.name,
        round_id=proposal.round_id,
        stage=stage_of(access),
        amount=proposal.amount if access.can(Right.SEE_AMOUNT) else None,
        currency=proposal.round.currency,
        text=text,
        decisions=[describe_decision(access, each) for each in decisions_for(access)],
    )
