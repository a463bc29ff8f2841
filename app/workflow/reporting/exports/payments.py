"""The export with a row for each payment."""

from app.models.accounts import User
from app.services.templating import words
from app.workflow.awards.payments import Listed
from app.workflow.reporting.exports.sheet import Sheet, stamp
from app.workflow.reporting.payments import View, in_full, queue_for

_HEADER = [
    *("Reference", "Title", "PI", "Round", "Imported as", "Due", "Amount", "Currency"),
    *("Status", "Why not cleared", "Released", "Released by", "Ledger reference"),
]


def payments(actor: User, view: View, search: str) -> Sheet:
    return Sheet(
        _HEADER, [_row(each) for each in in_full(actor, queue_for(actor, search).of(view))]
    )


def _row(listed: Listed) -> list[object]:
    proposal, clearance = listed.award.proposal, listed.clearance
    round_, payment, entry = proposal.round, clearance.payment, clearance.payment.release
    return [
        *(proposal.reference, proposal.title, proposal.pi.name, round_.name, proposal.external_id),
        *(payment.due_on, payment.amount, round_.currency),
        *(words(clearance.status), " ".join(clearance.holds) or None),
        entry and stamp(entry.created_at, round_.time_zone),
        entry and entry.created_by.name,
        entry and entry.reference,
    ]
