"""From what the chair chose for each concern to the points that the team will read."""

from collections.abc import Mapping

from app.errors import InputError
from app.models.review.panel import Concern
from app.workflow.review.panel.feedback import PointDraft


def merge(wordings: Mapping[int, str], merged_into: Mapping[int, int]) -> list[PointDraft]:
    """One point per wording, by concern id, with every concern that leads to it."""
    carried = {concern_id: [concern_id] for concern_id in wordings}
    for concern_id, target in merged_into.items():
        passed = {concern_id}
        while target in merged_into and target not in passed:
            passed.add(target)
            target = merged_into[target]
        if target not in carried:
            message = "Merge it into a concern that is put to the team."
            raise InputError(message, field=f"fate_{concern_id}")
        carried[target].append(concern_id)
    return [PointDraft(text, tuple(carried[first])) for first, text in wordings.items()]


def merged_before(concerns: list[Concern]) -> dict[int, int]:
    """Concerns that shared a point in earlier feedback, each with the first of them."""
    firsts: dict[int, int] = {}
    return {
        concern.id: first
        for concern in concerns
        if concern.point_id
        and (first := firsts.setdefault(concern.point_id, concern.id)) != concern.id
    }
