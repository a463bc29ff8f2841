"""Freezing the team's draft, and which revisions each person may read."""

from functools import partial

from sqlalchemy import Select, select, update
from sqlalchemy.orm.attributes import set_committed_value

from app.errors import NotFound
from app.evidence.cards import MODEL_CARD
from app.evidence.cards.measured import with_measured
from app.evidence.registry import COMPUTED, KINDS
from app.evidence.report import Evidence
from app.models.accounts import User
from app.models.content import Content, EvidenceEntry, TeamMember
from app.models.evidence import Artifact, Computation, Snapshot
from app.models.proposals import Proposal, Revision
from app.models.staffing import Declaration
from app.services.arrival import arrived_at
from app.services.database import db
from app.services.digests import digest_of
from app.workflow.core.access import Access, Right
from app.workflow.proposals.earlier_runs import earlier_runs
from app.workflow.proposals.reads import record_first_reads, was_read_by


def live_artifacts(proposal: Proposal) -> list[Artifact]:
    return [artifact for artifact in proposal.artifacts if artifact.removed_at is None]


def draft_content(proposal: Proposal) -> Content:
    """What a revision would hold if it were made now."""
    team = [TeamMember(name=proposal.pi.name, email=proposal.pi.email, is_pi=True)] + [
        TeamMember(name=each.name, email=each.email, has_joined=each.joined_at is not None)
        for each in proposal.collaborators
    ]
    evidence = [
        EvidenceEntry(
            artifact_id=artifact.id,
            kind=artifact.kind,
            title=artifact.title,
            supplied=artifact.supplied,
            summary=artifact.summary,
            digest=artifact.digest,
            flaw=artifact.flaw,
        )
        for artifact in live_artifacts(proposal)
    ]
    return Content(**dict(proposal.draft.writing), team=team, evidence=evidence)


def evidence_in(artifact: Artifact) -> Evidence:
    """An artifact as a revision would freeze it, and so with no result that is out of date."""
    return evidence_with(artifact, artifact.current)


def evidence_with(artifact: Artifact, computation: Computation | None) -> Evidence:
    """An artifact with the result of one run, less what is for the team alone."""
    evidence = Evidence(
        kind=artifact.kind,
        title=artifact.title,
        content=artifact.content,
        result=artifact.claimed_result,
        earlier_runs=earlier_runs(artifact, besides=computation),
    )
    if computation:
        evidence.result = KINDS[artifact.kind].without_texts(computation.result)
        evidence.provenance = computation.provenance.without(COMPUTED[artifact.kind].secrets)
        evidence.outputs = computation.outputs
    if artifact.kind == MODEL_CARD.key:
        evidence.content = with_measured(artifact.content, partial(_supplied_beside, artifact))
    return evidence


def _supplied_beside(artifact: Artifact, other_id: int) -> Evidence | None:
    supplied = (each for each in live_artifacts(artifact.proposal) if each.supplied)
    return next((evidence_in(each) for each in supplied if each.id == other_id), None)


def freeze_draft(proposal: Proposal) -> Content:
    """What a revision would hold, with its evidence stored so that it can no longer change."""
    for artifact in live_artifacts(proposal):
        evidence = evidence_in(artifact)
        artifact.digest = digest_for(artifact, evidence)
        if db.session.get(Snapshot, (proposal.id, artifact.digest)) is None:
            text = evidence.model_dump_json()
            db.session.add(Snapshot(proposal_id=proposal.id, digest=artifact.digest, text=text))
    return draft_content(proposal)


def digest_for(artifact: Artifact, evidence: Evidence) -> str:
    """What is unchanged keeps its digest, even if an earlier release wrote it differently."""
    sealed = db.session.get(Snapshot, (artifact.proposal_id, artifact.digest))
    if sealed and evidence_of(sealed.text) == evidence:
        return artifact.digest
    return digest_of(evidence.model_dump_json())


def make_revision(actor: User, proposal: Proposal, content: Content | None = None) -> Revision:
    """From content that was frozen earlier, or else from the draft as it is now."""
    revision = add_revision(actor, proposal, content or freeze_draft(proposal))
    db.session.flush()
    return revision


def add_revision(
    actor: User, proposal: Proposal, content: Content, *, as_selected: bool = False
) -> Revision:
    """It has no id until the next flush.

    `as_selected` restates what was selected on merit, and so belongs to no cycle.
    """
    _ask_again_if_team_grew(proposal, content)
    revision = Revision(
        proposal_id=proposal.id,
        number=(proposal.revision_number or 0) + 1,
        cycle_number=None if as_selected else proposal.cycle_number,
        created_by_id=actor.id,
        # A receipt must not read as late because the server kept it waiting.
        created_at=arrived_at(),
        **as_stored(content),
    )
    db.session.add(revision)
    proposal.revision_number = revision.number
    set_committed_value(proposal, "revision", revision)
    restate_proposal(proposal)
    return revision


def as_stored(content: Content) -> dict[str, str]:
    text = content.model_dump_json()
    return {"text": text, "digest": digest_of(text)}


def awarded_revision(proposal: Proposal) -> Revision | None:
    goes = [each for each in proposal.decisions if each.is_released and each.outcome.is_go]
    return goes[-1].revision if goes else None


def restate_proposal(proposal: Proposal) -> None:
    """Its title, abstract and amount are those of its award, or until then of its last revision."""
    standing = awarded_revision(proposal) or proposal.revision
    assert standing is not None
    details = standing.content.details
    proposal.title, proposal.abstract = details.title, details.abstract
    proposal.amount = details.amount


def _ask_again_if_team_grew(proposal: Proposal, content: Content) -> None:
    """Whoever said that they had no conflict said it of the team that they were shown."""
    shown = {each.email for each in proposal.revision.content.team} if proposal.revision else None
    if shown and any(member.email not in shown for member in content.team):
        said = update(Declaration).filter_by(proposal_id=proposal.id)
        db.session.execute(said.values(declared_at=None))


def revisions_of(access: Access) -> list[Revision]:
    return list(db.session.scalars(_readable(access)))


def revision_for(access: Access, number: int | None = None) -> Revision:
    """One revision by its number, or else the latest that this person may read.

    Whatever shows a revision gets it here, which records that the person has opened it.
    """
    query = _readable(access) if number is None else _readable(access).filter_by(number=number)
    row = db.session.execute(query.add_columns(was_read_by(access.actor)).limit(1)).first()
    if row is None:
        raise NotFound
    revision: Revision = row[0]
    if not row.was_read and not access.on_team:
        record_first_reads(access.actor, [revision.id])
    return revision


def content_for(access: Access, number: int | None = None) -> tuple[Content, Revision | None]:
    """What this person reads as the proposal: the team its draft, and anyone else a revision."""
    if access.on_team and number is None:
        return draft_content(access.proposal), None
    revision = revision_for(access, number)
    return revision.content, revision


def frozen_evidence(proposal_id: int, entry: EvidenceEntry) -> Evidence:
    return evidence_of(db.session.get_one(Snapshot, (proposal_id, entry.digest)).text)


def evidence_of(snapshot_text: str) -> Evidence:
    """Every snapshot is read here, because 0.1.0 sealed the items' texts into some."""
    evidence = Evidence.model_validate_json(snapshot_text)
    evidence.result = KINDS[evidence.kind].without_texts(evidence.result)
    return evidence


def _readable(access: Access) -> Select[Revision]:
    access.require(Right.READ)
    query = select(Revision).filter_by(proposal_id=access.proposal.id)
    if not access.can(Right.SEE_FEEDBACK):
        # Later revisions answer the panel, whose feedback is not for merit reviewers.
        query = query.filter_by(cycle_number=None)
    return query.order_by(Revision.number.desc())


def artifact_of(access: Access, artifact_id: int) -> Artifact:
    """A working copy, which only the team can reach."""
    artifact = db.session.get(Artifact, artifact_id) if access.on_team else None
    if artifact is None or artifact.proposal_id != access.proposal.id or artifact.removed_at:
        raise NotFound
    return artifact
