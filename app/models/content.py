"""What a team writes, as it stands in its draft and is frozen in a revision."""

from datetime import date
from decimal import Decimal
from enum import StrEnum, auto
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_LINE_LENGTH = 300
MAX_TEXT_LENGTH = 20_000
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class FileReference(Value):
    upload_id: int
    name: str
    digest: str


class Answer(Value):
    """An answer to one of the round's own questions, with the wording that it answered."""

    key: str
    question: str
    text: Text


class Details(Value):
    title: Text = ""
    abstract: Text = ""
    amount: Decimal | None = None
    document: FileReference | None = None
    answers: list[Answer] = []


class Reach(StrEnum):
    SOCIETY = auto()
    GROUP = auto()
    GLOBAL = auto()


class Risk(Value):
    # Stays the same across revisions, so that concerns and reports can point at it.
    key: str
    theme: str = ""
    reach: Reach | None = None
    description: Text = ""
    affected: Text = ""
    principle: Text = ""
    commitment: Text = ""


class Statement(Value):
    risks: list[Risk] = []
    why_no_risks: Text = ""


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


class Content(Writing):
    """All that a revision holds."""

    team: list[TeamMember] = []
    evidence: list[EvidenceEntry] = []
