"""Where a gap is mended or a task is done. Each value names a page of the proposal."""

from enum import StrEnum


class Place(StrEnum):
    OVERVIEW = "proposals.overview"
    DETAILS = "proposals.edit_details"
    STATEMENT = "proposals.edit_statement"
    SENDING = "proposals.send"
    TEAM = "proposals.team"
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
