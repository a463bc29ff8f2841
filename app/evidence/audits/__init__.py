"""Further computed evidence, which a team offers or the panel asks for."""

from app.evidence.kinds import Computed

AUDITS: tuple[Computed, ...] = ()
