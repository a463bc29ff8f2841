"""The links that each person has: across the site, and within a round."""

from collections.abc import Collection

from flask import Flask, request, url_for

from app.models.rounds import Round, Seat
from app.web.core.guard import actor
from app.workflow.rounds.members import has_seat, seats_in

# A label, an address, and whether the page is the present one.
Link = tuple[str, str, bool]


def init_app(app: Flask) -> None:
    for links in (main_links, managing_links, round_links):
        app.add_template_global(links)


def main_links() -> list[Link]:
    user, path = actor(), request.path
    is_staff, manages = user.is_officer or user.is_auditor, user.is_officer or user.is_admin
    in_round = path.startswith("/rounds") and request.endpoint != "proposals.start"
    links = (
        ("Home", "home.index", False, True),
        ("Proposals", "listing.index", path.startswith("/proposals"), True),
        ("Reviewing", "declarations.rounds", in_round and not is_staff, has_seat(user)),
        ("Rounds", "rounds.index", in_round, is_staff),
        ("Payments", "awards.index", False, is_staff or user.is_finance),
        ("Auditing", "auditing.index", False, user.is_auditor),
        ("Manage", "people.index", bool(managing_links()), manages),
        ("History", "history.index", False, user.is_auditor and not manages),
    )
    return [
        (label, url_for(endpoint), is_within or endpoint == request.endpoint)
        for label, endpoint, is_within, is_shown in links
        if is_shown
    ]


def managing_links() -> list[Link]:
    """The second row, which shows only on its own pages."""
    user = actor()
    pages = {
        "People": "people.index",
        "Institution": "institution.edit",
        "History": "history.index",
    }
    pages |= {"System": "health.index"} if user.is_admin else {}
    here = [label for label, page in pages.items() if page.startswith(f"{request.blueprint}.")]
    if not (here and (user.is_officer or user.is_admin)):
        return []
    return [(label, url_for(page), label in here) for label, page in pages.items()]


def round_links(round_: Round, tab: str = "", seats: Collection[Seat] | None = None) -> list[Link]:
    user = actor()
    seats = seats_in(user, round_) if seats is None else seats
    is_staff, is_chair = user.is_officer or user.is_auditor, Seat.CHAIR in seats
    pages = (
        ("overview", "Overview", "rounds.show", is_staff),
        ("proposals", "Proposals", "listing.index", True),
        ("declarations", "Conflicts and preferences", "declarations.index", bool(seats)),
        ("merit_reviewer", "Assign merit reviewers", "matching.plan", user.is_officer),
        ("ranking", "Ranking", "rounds.ranking", is_staff),
        # A stand-in chair has no seat, and comes to it from Home or from a proposal.
        ("board", "Board", "board.index", is_chair or user.is_auditor or tab == "board"),
        ("triage", "Triage", "triage.index", is_chair),
        ("reader", "Assign readers", "matching.plan", is_chair),
        ("meetings", "Meetings", "meetings.index", is_staff or is_chair or Seat.PANELIST in seats),
        ("release", "Release", "rounds.release", user.is_officer),
        ("insights", "Insights", "insights.show", is_staff or is_chair),
    )

    def address(key: str, endpoint: str) -> str:
        if key == "proposals":
            return url_for(endpoint, round=round_.id)
        return url_for(
            endpoint, round_id=round_.id, duty=key if endpoint == "matching.plan" else None
        )

    return [(label, address(key, page), key == tab) for key, label, page, shown in pages if shown]
