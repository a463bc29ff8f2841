"""Where a gap is mended or a task is done."""

from enum import Enum, StrEnum


class Page(StrEnum):
    """A page of one proposal."""

    OVERVIEW = "proposals.overview"
    DETAILS = "proposals.edit_details"
    STATEMENT = "proposals.edit_statement"
    SENDING = "proposals.send"
    HISTORY = "proposals.history"
    TEAM = "proposals.team"
    NEW_PI = "proposals.replace_pi"
    EVIDENCE = "evidence.index"
    EXCEPTIONS = "evidence.edit_exceptions"
    REPLIES = "panel.feedback"
    MERIT = "merit.index"
    SCORING = "merit.score"
    REVIEW = "panel.review"
    PANEL = "panel.index"
    READERS = "panel.index#readers"
    CONCERNS = "panel.index#concerns"
    RULINGS = "panel.rule"
    RECOMMENDATION = "panel.recommend"
    DECISION = "decisions.index"
    AWARD = "awards.show"
    CORRECTION = "corrections.answer"
    DISCUSSION = "discussions.index"
    MEETING = "meetings.latest_item"
    LETTERS = "letters.index"
    SURVEY = "surveys.answer"
    CONFLICTS = "conflicts.index"


class RoundPage(Enum):
    """A page of a round, on which one task is done for many proposals."""

    DECLARATIONS = ("declarations.index",)
    MERIT_MATCHING = ("matching.plan", "merit_reviewer")
    RANKING = ("rounds.ranking",)
    TRIAGE = ("triage.index",)
    READER_MATCHING = ("matching.plan", "reader")
    BOARD = ("board.index",)
    MEETINGS = ("meetings.index",)
    RELEASE = ("rounds.release",)

    def __init__(self, endpoint: str, duty: str | None = None) -> None:
        self.endpoint, self.duty = endpoint, duty
