"""Every kind of event. The values are stored and sealed, so none is ever changed or removed."""

from enum import StrEnum
from typing import Self

from app.models.core import Audience

_UNSIGNED = True


class Tag(StrEnum):
    # Who may know of such an event, unless the operation names another audience.
    audience: Audience
    # The team is shown "The panel" in place of the actor, since the chair may also be a reader.
    is_unsigned: bool

    def __new__(cls, value: str, *_details: object) -> Self:
        tag = str.__new__(cls, value)
        tag._value_ = value
        return tag

    def __init__(self, _value: str, audience: Audience, is_unsigned: bool = False) -> None:
        self.audience, self.is_unsigned = audience, is_unsigned

    ACCOUNT_AUTHENTICATOR_ADDED = "account.authenticator_added", Audience.OFFICERS
    ACCOUNT_AUTHENTICATOR_REMOVED = "account.authenticator_removed", Audience.OFFICERS
    ACCOUNT_AUTHENTICATOR_RESET = "account.authenticator_reset", Audience.OFFICERS
    ACCOUNT_DEACTIVATED = "account.deactivated", Audience.OFFICERS
    ACCOUNT_EMAIL_CHANGED = "account.email_changed", Audience.OFFICERS
    ACCOUNT_INVITED = "account.invited", Audience.OFFICERS
    ACCOUNT_LINK_MAILED = "account.link_mailed", Audience.OFFICERS
    ACCOUNT_LINK_SHOWN = "account.link_shown", Audience.OFFICERS
    ACCOUNT_LINKED = "account.linked", Audience.OFFICERS
    ACCOUNT_PASSWORD_CHANGED = "account.password_changed", Audience.OFFICERS
    ACCOUNT_PASSWORD_CHOSEN = "account.password_chosen", Audience.OFFICERS
    ACCOUNT_POLICY_SET = "account.policy_set", Audience.OFFICERS
    ACCOUNT_PROFILE_CHANGED = "account.profile_changed", Audience.OFFICERS
    ACCOUNT_REACTIVATED = "account.reactivated", Audience.OFFICERS
    ACCOUNT_RECOVERY_CODE_USED = "account.recovery_code_used", Audience.OFFICERS
    ACCOUNT_RECOVERY_CODES_RENEWED = "account.recovery_codes_renewed", Audience.OFFICERS
    ACCOUNT_REQUESTED = "account.requested", Audience.OFFICERS
    ACCOUNT_ROLES_SELF_GRANTED = "account.roles_self_granted", Audience.OFFICERS
    ACCOUNT_ROLES_SET = "account.roles_set", Audience.OFFICERS
    ACCOUNT_TOKEN_MADE = "account.token_made", Audience.OFFICERS
    ACCOUNT_TOKEN_REVOKED = "account.token_revoked", Audience.OFFICERS
    ACCOUNT_UNLINKED = "account.unlinked", Audience.OFFICERS
    ASSIGNMENT_ENDED = "assignment.ended", Audience.CHAIR_AND_OFFICERS
    ASSIGNMENT_MADE = "assignment.made", Audience.CHAIR_AND_OFFICERS
    AWARD_ACCEPTED = "award.accepted", Audience.EVERYONE
    AWARD_CLOSED = "award.closed", Audience.EVERYONE
    AWARD_FULFILLED = "award.fulfilled", Audience.EVERYONE
    AWARD_GO_CONFIRMED = "award.go_confirmed", Audience.CHAIR_AND_OFFICERS
    AWARD_HELD = "award.held", Audience.EVERYONE
    AWARD_HOLD_LIFTED = "award.hold_lifted", Audience.EVERYONE
    AWARD_POSTPONED = "award.postponed", Audience.EVERYONE
    AWARD_REPORT_MOVED = "award.report_moved", Audience.EVERYONE
    AWARD_REPORT_REMOVED = "award.report_removed", Audience.EVERYONE
    AWARD_REPORT_SAVED = "award.report_saved", Audience.TEAM
    AWARD_REPORT_SCHEDULED = "award.report_scheduled", Audience.EVERYONE
    AWARD_REPORTED = "award.reported", Audience.EVERYONE
    AWARD_SPLIT = "award.split", Audience.EVERYONE
    CARD_IMPORTED = "card.imported", Audience.TEAM
    CARD_IMPORTS_DISCARDED = "card.imports_discarded", Audience.TEAM
    CARD_LINKED = "card.linked", Audience.TEAM
    CARD_MEASURED = "card.measured", Audience.TEAM
    CARD_SAVED = "card.saved", Audience.TEAM
    CONFLICT_DECLARED = "conflict.declared", Audience.OFFICERS
    CONFLICT_NONE_DECLARED = "conflict.none_declared", Audience.OFFICERS
    CORRECTION_OFFERED = "correction.offered", Audience.EVERYONE
    CORRECTION_WITHDRAWN = "correction.withdrawn", Audience.EVERYONE
    CYCLE_AMENDMENT_OPENED = "cycle.amendment_opened", Audience.EVERYONE
    CYCLE_APPEAL_OPENED = "cycle.appeal_opened", Audience.EVERYONE
    CYCLE_SENT = "cycle.sent", Audience.EVERYONE
    DEADLINE_EXTENDED = "deadline.extended", Audience.EVERYONE
    DEADLINE_OF_READERS_MOVED = "deadline.of_readers_moved", Audience.CHAIR_AND_OFFICERS
    DEADLINE_SHORTENED = "deadline.shortened", Audience.EVERYONE
    DECISION_MADE = "decision.made", Audience.OFFICERS
    DECISION_RELEASED = "decision.released", Audience.EVERYONE
    DECISION_TAKEN_BACK = "decision.taken_back", Audience.OFFICERS
    DECISION_VOIDED = "decision.voided", Audience.OFFICERS
    DISCUSSION_THREAD_REPLIED = "discussion.thread_replied", Audience.EVERYONE
    DISCUSSION_THREAD_STARTED = "discussion.thread_started", Audience.EVERYONE
    DOWNLOAD_MADE = "download.made", Audience.OFFICERS
    DRAFT_RESTORED = "draft.restored", Audience.TEAM
    DRAFT_SAVED = "draft.saved", Audience.TEAM
    DRAFT_STARTED = "draft.started", Audience.TEAM
    EVIDENCE_ADDED = "evidence.added", Audience.TEAM
    EVIDENCE_CANCELLED = "evidence.cancelled", Audience.TEAM
    EVIDENCE_COMPUTED = "evidence.computed", Audience.TEAM
    EVIDENCE_COMPUTING = "evidence.computing", Audience.TEAM
    EVIDENCE_REMOVED = "evidence.removed", Audience.TEAM
    EVIDENCE_RENAMED = "evidence.renamed", Audience.TEAM
    EVIDENCE_SHARED = "evidence.shared", Audience.TEAM
    EVIDENCE_STATED = "evidence.stated", Audience.TEAM
    EVIDENCE_WRITTEN = "evidence.written", Audience.TEAM
    EXPORT_MADE = "export.made", Audience.OFFICERS
    FILE_PURGED = "file.purged", Audience.EVERYONE
    FILE_UPLOADED = "file.uploaded", Audience.TEAM
    IMPORT_MADE = "import.made", Audience.OFFICERS
    INSTITUTION_CHANGED = "institution.changed", Audience.OFFICERS
    LAPSE_WARNED = "lapse.warned", Audience.EVERYONE
    LETTER_FAILED = "letter.failed", Audience.OFFICERS
    LETTER_REPLACED = "letter.replaced", Audience.EVERYONE
    LETTER_RETRIED = "letter.retried", Audience.OFFICERS
    LETTER_SUPERSEDED = "letter.superseded", Audience.OFFICERS
    LETTER_WRITTEN = "letter.written", Audience.OFFICERS
    MEETING_CALLED = "meeting.called", Audience.OFFICERS
    MEETING_CHANGED = "meeting.changed", Audience.OFFICERS
    MEETING_CLOSED = "meeting.closed", Audience.OFFICERS
    MERIT_FILED = "merit.filed", Audience.OFFICERS
    MERIT_SAVED = "merit.saved", Audience.OFFICERS
    PANEL_AGENDA_ITEM_ADDED = "panel.agenda_item_added", Audience.CHAIR, _UNSIGNED
    PANEL_AGENDA_ITEM_CLOSED = "panel.agenda_item_closed", Audience.CHAIR, _UNSIGNED
    PANEL_AGENDA_ITEM_REMOVED = "panel.agenda_item_removed", Audience.CHAIR, _UNSIGNED
    PANEL_BALLOT_CAST = "panel.ballot_cast", Audience.CHAIR, _UNSIGNED
    PANEL_CONCERN_REWORDED = "panel.concern_reworded", Audience.CHAIR, _UNSIGNED
    PANEL_CONCERN_SETTLED = "panel.concern_settled", Audience.CHAIR, _UNSIGNED
    PANEL_CONCERN_WITHDRAWN = "panel.concern_withdrawn", Audience.CHAIR, _UNSIGNED
    PANEL_CONDITION_ANSWERED = "panel.condition_answered", Audience.EVERYONE, _UNSIGNED
    PANEL_CONVERSATION_NOTED = "panel.conversation_noted", Audience.CHAIR, _UNSIGNED
    PANEL_CORRECTION_ACCEPTED = "panel.correction_accepted", Audience.EVERYONE, _UNSIGNED
    PANEL_CORRECTION_DECLINED = "panel.correction_declined", Audience.EVERYONE, _UNSIGNED
    PANEL_DEFERRED_READ = "panel.deferred_read", Audience.CHAIR, _UNSIGNED
    PANEL_DISSENT_RECORDED = "panel.dissent_recorded", Audience.CHAIR, _UNSIGNED
    PANEL_DISSENT_WITHDRAWN = "panel.dissent_withdrawn", Audience.CHAIR, _UNSIGNED
    PANEL_EVIDENCE_REQUIRED = "panel.evidence_required", Audience.EVERYONE, _UNSIGNED
    PANEL_FEEDBACK_SENT = "panel.feedback_sent", Audience.EVERYONE, _UNSIGNED
    PANEL_MINUTES_SAVED = "panel.minutes_saved", Audience.CHAIR, _UNSIGNED
    PANEL_READER_REMINDED = "panel.reader_reminded", Audience.CHAIR, _UNSIGNED
    PANEL_READERS_REQUIRED = "panel.readers_required", Audience.CHAIR_AND_OFFICERS, _UNSIGNED
    PANEL_RECOMMENDED = "panel.recommended", Audience.CHAIR_AND_OFFICERS, _UNSIGNED
    PANEL_RECUSED = "panel.recused", Audience.CHAIR, _UNSIGNED
    PANEL_REJOINED = "panel.rejoined", Audience.CHAIR, _UNSIGNED
    PANEL_REOPENED = "panel.reopened", Audience.EVERYONE, _UNSIGNED
    PANEL_REOPENING_ASKED = "panel.reopening_asked", Audience.CHAIR_AND_OFFICERS, _UNSIGNED
    PANEL_REVIEW_FILED = "panel.review_filed", Audience.CHAIR, _UNSIGNED
    PANEL_REVIEW_SAVED = "panel.review_saved", Audience.CHAIR, _UNSIGNED
    PANEL_RULED = "panel.ruled", Audience.EVERYONE, _UNSIGNED
    PANEL_SENT_BACK = "panel.sent_back", Audience.CHAIR_AND_OFFICERS, _UNSIGNED
    PANEL_THREAD_REPLIED = "panel.thread_replied", Audience.CHAIR, _UNSIGNED
    PANEL_THREAD_STARTED = "panel.thread_started", Audience.CHAIR, _UNSIGNED
    PANEL_TRIAGED = "panel.triaged", Audience.CHAIR, _UNSIGNED
    PANEL_VOTE_COUNTED = "panel.vote_counted", Audience.CHAIR, _UNSIGNED
    PANEL_VOTE_OPENED = "panel.vote_opened", Audience.CHAIR, _UNSIGNED
    PANEL_VOTE_VOID = "panel.vote_void", Audience.CHAIR, _UNSIGNED
    PANEL_WENT_ON = "panel.went_on", Audience.EVERYONE, _UNSIGNED
    PAYMENT_RELEASED = "payment.released", Audience.EVERYONE
    PAYMENT_REVERSED = "payment.reversed", Audience.EVERYONE
    PROPOSAL_IMPORT_CORRECTED = "proposal.import_corrected", Audience.EVERYONE
    PROPOSAL_IMPORTED = "proposal.imported", Audience.EVERYONE
    PROPOSAL_REINSTATED = "proposal.reinstated", Audience.EVERYONE
    PROPOSAL_RESEALED = "proposal.resealed", Audience.OFFICERS
    PROPOSAL_RESTATED = "proposal.restated", Audience.EVERYONE
    PROPOSAL_RETURNED = "proposal.returned", Audience.EVERYONE
    PROPOSAL_SUBMITTED = "proposal.submitted", Audience.EVERYONE
    PROPOSAL_WITHDRAWN = "proposal.withdrawn", Audience.EVERYONE
    RECORD_RECOMPUTED = "record.recomputed", Audience.OFFICERS
    RECORD_RECOMPUTING = "record.recomputing", Audience.OFFICERS
    ROUND_CHANGED = "round.changed", Audience.OFFICERS
    ROUND_CREATED = "round.created", Audience.OFFICERS
    ROUND_DECLARATIONS_MADE = "round.declarations_made", Audience.OFFICERS
    ROUND_EXTENDED = "round.extended", Audience.OFFICERS
    ROUND_MEMBER_ADDED = "round.member_added", Audience.OFFICERS
    ROUND_MEMBER_DROPPED_OUT = "round.member_dropped_out", Audience.OFFICERS
    ROUND_MEMBER_REMOVED = "round.member_removed", Audience.OFFICERS
    ROUND_SEAT_DECLINED = "round.seat_declined", Audience.OFFICERS
    SURVEY_ANSWERED = "survey.answered", Audience.TEAM
    TEAM_ACCEPTED = "team.accepted", Audience.EVERYONE
    TEAM_ACCOUNT_REFUSED = "team.account_refused", Audience.TEAM
    TEAM_ADDITION_ANSWERED = "team.addition_answered", Audience.EVERYONE
    TEAM_DECLINED = "team.declined", Audience.TEAM
    TEAM_INVITED = "team.invited", Audience.TEAM
    TEAM_PI_REPLACED = "team.pi_replaced", Audience.EVERYONE
    TEAM_REMOVED = "team.removed", Audience.EVERYONE


UNSIGNED = frozenset(tag for tag in Tag if tag.is_unsigned)
