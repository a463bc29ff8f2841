"""Who is told what about an award."""

from collections.abc import Iterator

from app.workflow.awards.record import IS_OVERPAID
from app.workflow.awards.tasks import LACKS_CHAIR, NEEDS_READING
from app.workflow.core.notices import CHAIR, FINANCE, OFFICERS, READERS, TEAM, NoticeRule, notify
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag


def _later_cycles() -> Iterator[NoticeRule]:
    for tag in (Tag.CYCLE_AMENDMENT_OPENED, Tag.CYCLE_APPEAL_OPENED):
        yield from notify(
            (TEAM, CHAIR, OFFICERS), tag, "The PI asks for another review", Page.HISTORY
        )
    everyone = (TEAM, CHAIR, OFFICERS, FINANCE)
    yield from notify(everyone, Tag.PANEL_REOPENED, "The review is reopened", Page.OVERVIEW)
    went_on = "The panel goes on without a new revision"
    yield from notify((TEAM, CHAIR, READERS), Tag.PANEL_WENT_ON, went_on, Page.OVERVIEW)
    asked = "A reader asks to reopen the review"
    yield from notify((CHAIR, OFFICERS), Tag.PANEL_REOPENING_ASKED, asked, Page.HISTORY)


def _calls_to_act() -> Iterator[NoticeRule]:
    sent, words, award = (
        Tag.AWARD_FULFILLED,
        "The team has sent evidence for a condition",
        Page.AWARD,
    )
    yield NoticeRule(sent, CHAIR, words, award, tasks=(Page.READERS, award))
    yield NoticeRule(sent, OFFICERS, words, award, where=LACKS_CHAIR, tasks=(Page.CONFLICTS,))
    yield NoticeRule(
        sent,
        READERS,
        words,
        award,
        facts={"is_deferred": True},
        where=NEEDS_READING,
        tasks=(award,),
    )
    # A conflict sets aside the reading of whoever has it.
    words = "A reading of the deferred evidence was set aside"
    yield NoticeRule(
        Tag.CONFLICT_DECLARED, READERS, words, award, where=NEEDS_READING, tasks=(award,)
    )
    words = "The deferred evidence was read"
    yield NoticeRule(Tag.PANEL_DEFERRED_READ, CHAIR, words, award, tasks=(award,))
    overpaid = "More has been paid than is now awarded"
    for recipients in (OFFICERS, FINANCE):
        yield NoticeRule(
            Tag.DECISION_RELEASED,
            recipients,
            overpaid,
            Page.AWARD,
            where=IS_OVERPAID,
            is_receipt=True,
        )


def _awards() -> Iterator[NoticeRule]:
    for rights, tag, words in (
        ((TEAM, FINANCE), Tag.AWARD_ACCEPTED, "The PI has accepted the conditions"),
        ((TEAM, FINANCE), Tag.PANEL_CONDITION_ANSWERED, "The chair has answered on a condition"),
        ((TEAM, FINANCE), Tag.AWARD_POSTPONED, "A condition is postponed"),
        ((CHAIR,), Tag.AWARD_GO_CONFIRMED, "A late conflict is settled"),
        ((TEAM, FINANCE), Tag.AWARD_HELD, "Payments are held until an officer confirms the go"),
        ((TEAM, FINANCE), Tag.AWARD_HOLD_LIFTED, "A hold on the payments is lifted"),
        ((TEAM, FINANCE), Tag.AWARD_SPLIT, "The schedule of payments has changed"),
        ((TEAM,), Tag.PAYMENT_RELEASED, "A payment was recorded"),
        ((TEAM, OFFICERS), Tag.PAYMENT_REVERSED, "A payment was reversed"),
        ((TEAM,), Tag.AWARD_REPORT_SCHEDULED, "A report was scheduled"),
        ((TEAM,), Tag.AWARD_REPORT_MOVED, "A report has a new date"),
        ((TEAM,), Tag.AWARD_REPORT_REMOVED, "A report is no longer asked for"),
        ((OFFICERS,), Tag.AWARD_REPORTED, "The team has filed a report"),
        ((TEAM, FINANCE), Tag.AWARD_CLOSED, "The award is closed"),
    ):
        yield from notify(rights, tag, words, Page.AWARD)


NOTICES = [*_later_cycles(), *_calls_to_act(), *_awards()]
