"""Comparing two revisions, or for the team a revision and its draft."""

from flask import Blueprint, get_template_attribute

from app.models.content import Content
from app.web.core.arguments import number_asked
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core.access import Access, Right, authorize
from app.workflow.proposals.comparisons import Difference, compare
from app.workflow.proposals.revisions import content_for, revision_for, revisions_of

blueprint = Blueprint("comparisons", __name__)


def differences_between(access: Access, before: Content, after: Content) -> list[Difference]:
    # On paper, evidence has no links or forms, and none of the texts behind a content notice.
    draw = get_template_attribute("evidence/_evidence.html", "evidence_body")
    return compare(access, before, after, lambda evidence: str(draw(evidence, on_paper=True)))


@blueprint.get("/proposals/<int:number>/comparison")
def show(number: int) -> str:
    """With no `to`, the team gets its draft and anyone else the latest revision."""
    access = authorize(actor(), number, Right.READ)
    revisions = revisions_of(access)
    if not revisions:
        return render_proposal(access, "proposals/comparisons/show.html", revisions=revisions)
    content, after = content_for(access, number_asked("to"))
    earlier = [each.number for each in revisions if after is None or each.number < after.number]
    default = earlier[0] if earlier else revisions[-1].number
    before = revision_for(access, number_asked("from") or default)
    return render_proposal(
        access,
        "proposals/comparisons/show.html",
        revisions=revisions,
        before=before,
        after=after,
        differences=differences_between(access, before.content, content),
    )
