"""A proposal's evidence at a glance: what is required, what is there, and what to look at first."""

from dataclasses import dataclass

from app.evidence.kinds import Kind
from app.evidence.registry import ARTIFACTS, KINDS
from app.evidence.report import Flaw
from app.models.content import Content, EvidenceEntry, EvidenceStatus, ExceptionRequest
from app.models.proposals import Revision
from app.models.review.panel import Ruling
from app.workflow.core.access import Access, Right
from app.workflow.evidence.artifacts import Shown, can_raise_concerns, evidence_for
from app.workflow.evidence.audits import possible_audits, screened_audits, suggested_audits
from app.workflow.evidence.claims import claim_check
from app.workflow.evidence.exceptions import ruling_in_force
from app.workflow.evidence.flags import Flag, result_flags
from app.workflow.evidence.metrics import shortfalls
from app.workflow.proposals.drafts import required_kinds
from app.workflow.proposals.revisions import content_for
from app.workflow.proposals.screening import answered


@dataclass(frozen=True)
class KindOverview:
    kind: Kind
    is_required: bool
    entries: list[EvidenceEntry]
    # Neither matters once the kind is supplied.
    request: ExceptionRequest | None
    ruling: Ruling | None

    @property
    def status(self) -> EvidenceStatus | None:
        if any(entry.supplied for entry in self.entries):
            return EvidenceStatus.SUPPLIED
        return self.ruling.status if self.ruling and self.ruling.accepted else None

    @property
    def is_out_of_date(self) -> bool:
        return any(entry.flaw == Flaw.OUT_OF_DATE for entry in self.entries)

    @property
    def is_excepted(self) -> bool:
        """Whether an exception is granted, or is fit for the chair to rule on."""
        if self.status or self.ruling:
            return self.status not in (None, EvidenceStatus.SUPPLIED)
        return self.request is not None and not self.request.lacks

    @property
    def is_left_out(self) -> bool:
        asked = self.ruling or self.request
        return self.is_excepted and asked is not None and asked.status == EvidenceStatus.WAIVED

    @property
    def is_owed(self) -> bool:
        return self.is_out_of_date or (self.is_required and not (self.status or self.is_excepted))


@dataclass(frozen=True)
class EvidenceOverview:
    content: Content
    revision: Revision | None
    kinds: list[KindOverview]
    # What the team could add, with any reason to: the audits that screening suggests, and the rest.
    suggested: dict[str, str]
    optional: dict[str, str]
    shown: list[Shown]
    flags: list[Flag]
    is_for_team: bool
    can_raise_concerns: bool

    @property
    def screening_answers(self) -> dict[str, bool]:
        return answered(self.content.screening)


def evidence_overview(access: Access, revision_number: int | None = None) -> EvidenceOverview:
    content, revision = content_for(access, revision_number)
    required = required_kinds(access.proposal)
    cycle = access.proposal.cycle if access.can(Right.SEE_FEEDBACK) else None
    present = {*required, *(entry.kind for entry in content.evidence)}
    kinds = [
        KindOverview(
            kind,
            is_required=key in required,
            entries=[entry for entry in content.evidence if entry.kind == key],
            request=content.exceptions.get(key),
            ruling=ruling_in_force(cycle, content, key) if cycle else None,
        )
        for key, kind in KINDS.items()
        if key in present
    ]
    possible = [*(kind.key for kind in ARTIFACTS), *possible_audits(content.screening)]
    further = [key for key in possible if key not in present and revision is None]
    reasons, screened = suggested_audits(content), screened_audits(content.screening)
    shown = evidence_for(access, revision_number)
    return EvidenceOverview(
        content,
        revision,
        kinds,
        {key: reasons[key] for key in further if key in screened},
        {key: reasons.get(key, "") for key in further if key not in screened},
        shown,
        flags_in(access, shown, content),
        access.on_team,
        can_raise_concerns(access, revision),
    )


def flags_in(access: Access, shown: list[Shown], content: Content) -> list[Flag]:
    """Whether a figure can be trusted comes before whether it is high enough, or as claimed."""
    found = [flag for each in shown for flag in result_flags(each)]
    short = [
        Flag.about(each, text)
        for each in shown
        for text in shortfalls(access.proposal.round.policy, each.evidence)
    ]
    return found + short + claim_check(access, shown, content)
