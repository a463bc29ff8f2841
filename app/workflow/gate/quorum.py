"""The quorum, which is the same for readers' verdicts and for a meeting's ballots."""

from collections.abc import Collection, Iterable

from app.models.review.cycles import Cycle
from app.services.templating import counted
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page


def distinct_disciplines(disciplines: Iterable[str]) -> set[str]:
    return {each.casefold() for each in disciplines} - {""}


def quorum_gaps(cycle: Cycle, disciplines: Collection[str]) -> list[Gap]:
    """`disciplines` has one entry for each person whose verdict or ballot counts."""
    if len(disciplines) < cycle.quorum_readers:
        text = f"{len(disciplines)} of the {cycle.quorum_readers} verdicts needed are in."
    elif (found := len(distinct_disciplines(disciplines))) < cycle.quorum_disciplines:
        text = (
            f"The verdicts come from {counted(found, 'discipline')}, "
            f"and {cycle.quorum_disciplines} are needed."
        )
    else:
        return []
    return [Gap(text, Page.READERS)]
