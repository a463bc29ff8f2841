"""The answers that can be ticked on consent and on ethics review."""

from enum import StrEnum, auto


class Choice(StrEnum):
    ALL_AGREED = auto()
    SOME_AGREED = auto()
    NONE_AGREED = auto()
    CONSENT_UNKNOWN = auto()
    APPROVED = auto()
    EXEMPT = auto()
    REVIEW_PENDING = auto()
    NOT_APPROVED = auto()
    NOT_REVIEWED = auto()
    REVIEW_UNKNOWN = auto()

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


# Exports carry a choice as its sentence, so rewording one loses the choice in older files.
_SENTENCES = {
    Choice.ALL_AGREED: "All of them agreed.",
    Choice.SOME_AGREED: "Only some of them agreed.",
    Choice.NONE_AGREED: "They were not asked, or did not agree.",
    Choice.CONSENT_UNKNOWN: "We do not know whether they agreed.",
    Choice.APPROVED: "A board approved it.",
    Choice.EXEMPT: "A board found it exempt.",
    Choice.REVIEW_PENDING: "A review is planned or under way.",
    Choice.NOT_APPROVED: "A board did not approve it.",
    Choice.NOT_REVIEWED: "No board reviewed it.",
    Choice.REVIEW_UNKNOWN: "We do not know whether a board reviewed it.",
}
