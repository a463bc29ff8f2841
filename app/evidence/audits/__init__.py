"""Further computed evidence, which a team offers or the panel asks for.

Each audit is a package whose `__init__` declares it. Those are imported at start-up, so the
numerical libraries belong in its other modules.
"""

from app.evidence.audits.amplification import AMPLIFICATION
from app.evidence.audits.annotators import ANNOTATORS
from app.evidence.audits.association import ASSOCIATION
from app.evidence.audits.groups import GROUPS
from app.evidence.audits.pairs import PAIRS
from app.evidence.audits.summaries import SUMMARIES
from app.evidence.audits.texts import TEXTS
from app.evidence.audits.watermark import WATERMARK
from app.evidence.kinds import Computed

AUDITS: tuple[Computed, ...] = (
    GROUPS,
    PAIRS,
    ANNOTATORS,
    ASSOCIATION,
    AMPLIFICATION,
    SUMMARIES,
    TEXTS,
    WATERMARK,
)
