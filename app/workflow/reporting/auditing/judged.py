"""A revision as it was put before its judges, with all that they made of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from app.evidence.report import Evidence
from app.models.accounts import User
from app.models.content import EvidenceEntry
from app.models.decisions import Decision
from app.models.proposals import FirstRead, Revision
from app.models.review.cycles import Cycle
from app.models.review.merit import MeritReview
from app.models.review.panel import Feedback, Recommendation, Ruling
from app.services.database import db
from app.workflow.core.access import Access, Right
from app.workflow.decisions.letters.wording import outcome_of
from app.workflow.evidence.exceptions import basis_of
from app.workflow.proposals.revisions import frozen_evidence, revision_for, revisions_of
from app.workflow.review.meetings.votes import tallies_of
from app.workflow.review.panel.packets import PanelWork
from app.workflow.review.panel.reviews import subjects_in


@dataclass(frozen=True)
class Judged:
    revision: Revision
    evidence: list[tuple[EvidenceEntry, Evidence]]
    merit_reviews: list[MeritReview]
    # Each with its outcome in words.
    decisions: list[tuple[str, Decision]]
    first_reads: list[FirstRead]
    # The rest is the panel's, and is empty for a revision that was made for merit review.
    cycle: Cycle | None
    work: PanelWork | None
    rulings: dict[str, Ruling]
    feedback: list[Feedback]
    recommendations: list[Recommendation]


def judged_revision(access: Access, number: int) -> Judged:
    """Unlike the panel's own pages, this keeps the reviews of people since found in conflict."""
    access.require(Right.AUDIT)
    revision, proposal = revision_for(access, number), access.proposal
    later = [each for each in reversed(revisions_of(access)) if each.number > number]
    cycle = db.session.scalar(
        sa.select(Cycle).filter_by(proposal_id=proposal.id, number=revision.cycle_number)
    )
    scored = sa.select(MeritReview).filter_by(revision_id=revision.id).order_by(MeritReview.id)
    opened = sa.select(FirstRead).filter_by(revision_id=revision.id).order_by(FirstRead.created_at)
    entries = revision.content.evidence
    return Judged(
        revision=revision,
        evidence=[(entry, frozen_evidence(proposal.id, entry)) for entry in entries],
        merit_reviews=list(db.session.scalars(scored)),
        decisions=[(outcome_of(each), each) for each in _on(revision, proposal.decisions)],
        first_reads=list(db.session.scalars(opened)),
        cycle=cycle,
        work=_work(cycle, revision, later) if cycle else None,
        rulings=_rulings(cycle, revision, later) if cycle else {},
        feedback=_on(revision, cycle.feedback) if cycle else [],
        recommendations=_on(revision, cycle.recommendations) if cycle else [],
    )


def name_of(user_id: int | None) -> str:
    return db.session.get_one(User, user_id).name if user_id else "ESR Desk"


def _on(revision: Revision, rows: Iterable[Any]) -> list[Any]:
    return [row for row in rows if row.revision_id == revision.id]


def _work(cycle: Cycle, revision: Revision, later: list[Revision]) -> PanelWork:
    concerns = _on(revision, cycle.concerns)
    answering = [each for each in later if each.cycle_number == cycle.number]
    return PanelWork(
        reviews=[review for review in _on(revision, cycle.reviews) if review.filed_at],
        earlier_reviews=[],
        concerns=concerns,
        open_concerns=[concern for concern in concerns if concern.settlement is None],
        replies=answering[0].content.replies if answering else {},
        subjects=subjects_in(revision.content),
        tallies=tallies_of(cycle, _on(revision, cycle.votes)),
        dissents=[dissent for dissent in _on(revision, cycle.dissents) if dissent.text],
    )


def _rulings(cycle: Cycle, revision: Revision, later: list[Revision]) -> dict[str, Ruling]:
    """By kind, the last word on each exception while this revision was the latest."""
    made = (each for each in cycle.rulings if not later or each.created_at < later[0].created_at)
    return {
        kind: ruling
        for kind, ruling in {each.kind: each for each in made}.items()
        if ruling.basis == basis_of(revision.content, kind, ruling.status, ruling.accepted)
    }
