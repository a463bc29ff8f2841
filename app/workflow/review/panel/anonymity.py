"""Keeping readers' names out of what the panel writes to the team."""

import re

from app.errors import InputError
from app.models.proposals import Proposal
from app.models.staffing import Duty


def require_no_reader_named(proposal: Proposal, text: str, field: str | None = None) -> None:
    """Refuse a reader's full name or address, unless someone on the team has the same name."""
    team = {proposal.pi.name, *(member.name for member in proposal.collaborators)}
    for reader in (each.user for each in proposal.assignments if each.duty == Duty.READER):
        for name in sorted({reader.name, reader.email} - team - {""}):
            pattern = r"\s+".join(map(re.escape, name.split()))
            # Only Latin letters make a longer word: Chinese and Thai put no space around a name.
            if re.search(rf"(?<![a-z]){pattern}(?![a-z])", text, re.IGNORECASE):
                message = f"“{name}” is a reader, and the team reads this. Leave the name out."
                raise InputError(message, field=field)
