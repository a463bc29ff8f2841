"""Every kind of evidence, by key."""

from app.evidence.audits import AUDITS
from app.evidence.cards import DATASHEET, MODEL_CARD
from app.evidence.jury import JURY
from app.evidence.kinds import Computed, Kind
from app.evidence.metrics import METRIC_REPORT

ARTIFACTS: tuple[Kind, ...] = (MODEL_CARD, DATASHEET, JURY, METRIC_REPORT)
KINDS: dict[str, Kind] = {kind.key: kind for kind in (*ARTIFACTS, *AUDITS)}
COMPUTED: dict[str, Computed] = {
    key: kind for key, kind in KINDS.items() if isinstance(kind, Computed)
}
