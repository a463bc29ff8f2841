"""What is written in each of the demo's proposals, as the files in `proposals/` have it."""

import tomllib
from enum import StrEnum, auto
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict

from app.models.content import Risk
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.panel import NewConcern, Outcome, Verdict


class Milestone(StrEnum):
    SUBMITTED = auto()
    SCORED = auto()
    DECLINED = auto()
    SELECTED = auto()
    SENT = auto()
    REVIEWED = auto()
    REVISING = auto()
    RECOMMENDED = auto()
    DECIDED = auto()
    RELEASED = auto()
    PAID = auto()
    REOPENED = auto()


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Score(_Written):
    """People go by their family names. With no score, the reviewer has only been assigned."""

    by: str
    score: int | None = None
    comment: str = ""


class Reading(_Written):
    """With no verdict, the reader has only been assigned."""

    by: str
    verdict: Verdict | None = None
    risks: str = ""
    commitments: str = ""
    evidence: str = ""
    concerns: tuple[NewConcern, ...] = ()


class Thread(_Written):
    audience: ThreadAudience
    title: str
    # Who wrote each, and what.
    posts: list[tuple[str, str]]


class Case(_Written):
    # How many working days ago the draft was begun, how many it took, and how far it has come.
    started: int
    drafting: int = 3
    until: Milestone

    title: str
    pi: str
    amount: int
    abstract: str
    risks: tuple[Risk, ...]
    merit: list[Score] = []
    evidence: Literal["waived", "measured", "audited"] = "waived"
    # Why a project that has data needs no datasheet.
    waiver: str = ""

    level: RiskLevel | None = None
    reviews: list[Reading] = []
    feedback: str = ""
    threads: list[Thread] = []
    conversation: str = ""
    reply: str = ""
    # Of the revision, or of the reopened award.
    second_reviews: list[Reading] = []
    # On the agenda of the meeting to come. One with minutes has had a meeting of its own.
    is_tabled: bool = False
    minutes: str = ""
    dissent: str = ""

    outcome: Outcome = Outcome.GO
    reasons: str = ""
    condition: str = ""
    ledger: str = ""
    reopened: str = ""


def read_cases() -> list[Case]:
    """Those with measured evidence come first."""
    paths = sorted((files("app.demo") / "proposals").iterdir(), key=lambda path: path.name)
    tables = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    return [Case(**each) for table in tables for each in table["proposals"]]
