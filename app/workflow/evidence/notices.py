"""Who is told what about evidence."""

from collections.abc import Iterator

from app.workflow.core.notices import TEAM, NoticeRule, summary_detail
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag


def _computations() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.EVIDENCE_COMPUTED, TEAM, "A computation ended", Page.EVIDENCE, detail=summary_detail
    )


NOTICES = [*_computations()]
