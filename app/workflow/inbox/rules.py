"""The tasks and notices that each subject declares."""

from app.workflow.accounts.notices import NOTICES as ACCOUNTS_NOTICES
from app.workflow.awards.notices import NOTICES as AWARDS_NOTICES
from app.workflow.awards.tasks import award_rules
from app.workflow.decisions.notices import NOTICES as DECISIONS_NOTICES
from app.workflow.decisions.tasks import decision_rules
from app.workflow.evidence.notices import NOTICES as EVIDENCE_NOTICES
from app.workflow.review.notices import NOTICES as REVIEW_NOTICES
from app.workflow.review.tasks import review_rules
from app.workflow.rounds.notices import NOTICES as ROUNDS_NOTICES
from app.workflow.staffing.notices import NOTICES as STAFFING_NOTICES
from app.workflow.staffing.tasks import round_rules

NOTICE_RULES = (
    *ACCOUNTS_NOTICES,
    *ROUNDS_NOTICES,
    *EVIDENCE_NOTICES,
    *STAFFING_NOTICES,
    *REVIEW_NOTICES,
    # Word of an overpayment takes the place of the usual notice of an outcome.
    *AWARDS_NOTICES,
    *DECISIONS_NOTICES,
)
TASK_RULES = (*review_rules(), *decision_rules(), *award_rules(), *round_rules())
