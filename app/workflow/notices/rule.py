"""How a kind of notice is declared."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from app.models.history import Audience
from app.workflow.access import GRANTS, Clause, Right
from app.workflow.history.events import AUDIENCES
from app.workflow.notices.standing import Circle


class Deed(NamedTuple):
    """An event of the history, as far as notices need it."""

    tag: str
    actor_id: int | None
    proposal_id: int | None
    audience: Audience
    summary: str
    facts: Mapping[str, Any]


# A line under the words, and a time that ends it.
Detail = tuple[str, datetime | None]


@dataclass(frozen=True, eq=False)
class Tell:
    """On an event with this tag, whoever has the standing is told, unless it is their deed."""

    tag: str
    standing: Right | Circle
    words: str
    # A page's endpoint, with any anchor.
    place: str
    _: KW_ONLY
    # What the event's facts must hold, and what must be true of the proposal after it.
    facts: Mapping[str, Any] = field(default_factory=dict)
    where: Clause | None = None
    # Finds the one person to tell, in place of everyone with the standing.
    only: Callable[[Deed], int | None] | None = None
    # A further test of each person, by id.
    provided: Callable[[Deed, int], bool] | None = None
    detail: Callable[[Deed], Detail] = lambda deed: ("", None)
    # By each of the page's arguments, other than the proposal's number, the fact that gives it.
    arguments: Mapping[str, str] = field(default_factory=dict)
    # A receipt goes to the actor too.
    is_receipt: bool = False

    def applies_to(self, deed: Deed) -> bool:
        has_facts = all(deed.facts.get(name) == value for name, value in self.facts.items())
        return has_facts and deed.audience in _may_know(self.standing)


@cache
def _may_know(standing: Right | Circle) -> set[Audience]:
    """Whatever a rule says, nobody is told of an event that their history would leave out."""
    if isinstance(standing, Circle):
        return set(Audience)
    # Reviewers and finance read no history, and never hear of a draft.
    submitted = set(Audience) - {Audience.TEAM}
    return set().union(*(AUDIENCES.get(role, submitted) for role in GRANTS[standing]))
