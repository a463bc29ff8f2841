"""What a team writes, as it stands in its draft and is frozen in a revision."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum, auto
from operator import not_
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from app.evidence.report import Flaw

MAX_LINE_LENGTH = 300
MAX_TEXT_LENGTH = 20_000
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


@dataclass(frozen=True)
class ProposalField:
    """How one value is asked for, shown, compared, required and searched."""

    label: str
    control: Literal["line", "text", "money", "pdf", "theme", "reach"] = "text"
    # What the form asks, where that is not the label.
    question: str = ""
    help: str = ""
    # What it is called while it is missing. Empty if it may be left out.
    needed_as: str = ""
    # What a correction is said to change. Empty if a change is only editorial.
    substantive_as: str = ""
    # The column of the search index that takes it from the proposal's column of the same name.
    search_column: Literal["heading", "abstract"] | None = None


class Section(Value):
    # By the name of each value, in the order in which they are asked for.
    FIELDS: ClassVar[dict[str, ProposalField]]

    def missing(self) -> list[str]:
        return [
            field.needed_as
            for name, field in self.FIELDS.items()
            if field.needed_as and not str(getattr(self, name) or "").strip()
        ]


class FileReference(Value):
    upload_id: int
    name: str
    digest: str


class Answer(Value):
    """An answer to one of the round's own questions, with the wording that it answered."""

    key: str
    question: str
    text: Text


class Details(Section):
    title: Text = ""
    abstract: Text = ""
    amount: Decimal | None = None
    document: FileReference | None = None
    answers: list[Answer] = []

    FIELDS = {
        "title": ProposalField("Title", "line", needed_as="a title", search_column="heading"),
        "abstract": ProposalField(
            "Abstract",
            help="What you will do and why, for any reader.",
            needed_as="an abstract",
            search_column="abstract",
        ),
        "amount": ProposalField(
            "Amount", "money", needed_as="an amount", substantive_as="the amount"
        ),
        "document": ProposalField(
            "Full proposal", "pdf", question="The full proposal", help="A PDF of up to 25 MB."
        ),
    }


class Reach(StrEnum):
    SOCIETY = auto()
    GROUP = auto()
    GLOBAL = auto()


class Risk(Section):
    # Stays the same across revisions, so that concerns and reports can point at it.
    key: str
    theme: str = ""
    reach: Reach | None = None
    description: Text = ""
    affected: Text = ""
    principle: Text = ""
    commitment: Text = ""

    FIELDS = {
        "theme": ProposalField("Theme", "theme", needed_as="a theme"),
        "description": ProposalField(
            "What could go wrong", question="What could go wrong?", needed_as="what could go wrong"
        ),
        "affected": ProposalField(
            "Who is affected", question="Who is affected?", needed_as="who is affected"
        ),
        "reach": ProposalField(
            "Reach", "reach", question="How far would it reach?", needed_as="its reach"
        ),
        "principle": ProposalField(
            "Principle",
            question="Guiding principle",
            help="The rule that anyone in your field should follow here.",
            needed_as="a guiding principle",
        ),
        "commitment": ProposalField(
            "Commitment",
            question="Your commitment",
            help="What you will do in this project. The letter quotes it.",
            needed_as="a commitment",
            substantive_as="the commitments",
        ),
    }


class Statement(Section):
    risks: list[Risk] = []
    why_no_risks: Text = ""

    FIELDS = {
        "why_no_risks": ProposalField(
            "Why there is no risk", question="If you see no risk at all, say why"
        )
    }


class Screening(Value):
    """A few answers that tell which evidence applies. None is a question not yet answered."""

    has_model: bool | None = None
    has_data: bool | None = None
    has_labels: bool | None = None
    is_built: bool | None = None
    about_people: bool | None = None
    judges_people: bool | None = None
    generates_content: bool | None = None


class EvidenceStatus(StrEnum):
    SUPPLIED = auto()
    ATTESTED = auto()
    DEFERRED = auto()
    WAIVED = auto()


class ExceptionRequest(Value):
    status: EvidenceStatus
    reason: Text = ""
    # When a deferred artifact will be supplied.
    due_on: date | None = None

    @property
    def lacks(self) -> str | None:
        """What it needs before the chair can rule on it."""
        if not self.reason.strip():
            return "a reason"
        return "a date" if self.status == EvidenceStatus.DEFERRED and not self.due_on else None


class Writing(Value):
    """Each field is a part of the draft, with a form of its own."""

    details: Details = Details()
    statement: Statement = Statement()
    screening: Screening = Screening()
    # By kind of evidence.
    exceptions: dict[str, ExceptionRequest] = {}
    # By the id of the point of feedback that each one answers.
    replies: dict[int, Text] = {}


class TeamMember(Value):
    name: str
    email: str
    is_pi: bool = False
    has_joined: bool = True


class EvidenceEntry(Value):
    artifact_id: int
    kind: str
    title: str
    supplied: bool
    summary: str
    # Of the snapshot that holds the whole evidence.
    digest: str
    # Not written while there is none, so that older revisions keep their text.
    flaw: Flaw | None = Field(default=None, exclude_if=not_)


class Content(Writing):
    """All that a revision holds."""

    team: list[TeamMember] = []
    evidence: list[EvidenceEntry] = []

    def substance(self) -> dict[str, object]:
        """What an editorial correction must leave alone, under the words that name a change."""
        risks, digests = self.statement.risks, {e.artifact_id: e.digest for e in self.evidence}
        return {
            **{
                field.substantive_as: getattr(section, name)
                for section in (self.details, self.statement)
                for name, field in section.FIELDS.items()
                if field.substantive_as
            },
            "the team": {(each.email, each.is_pi, each.has_joined) for each in self.team},
            **{
                field.substantive_as: {risk.key: getattr(risk, name) for risk in risks}
                for name, field in Risk.FIELDS.items()
                if field.substantive_as
            },
            # Exceptions stand in for evidence, and rest on the screening answers.
            "the evidence": (digests, self.exceptions, self.screening),
        }
