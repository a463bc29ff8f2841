"""Steps of the panel's work that several test modules take."""

import re
from datetime import timedelta

from app.models.base import now
from app.models.content import Statement
from app.models.staffing import Duty
from app.workflow.core.access import Right, authorize
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.warnings import despite_warnings
from app.workflow.review.meetings import agenda, scheduling, votes
from app.workflow.staffing import assignments
from app.workflow.staffing.declarations import declare_no_conflict


def access_of(person, proposal):
    return authorize(person, proposal.id, Right.SEE_TITLE)


def make_reader(desk, proposal, person):
    assignments.assign(desk.chair, proposal.id, Duty.READER, person.id)
    declare_no_conflict(person, proposal.id)


def change_details(desk, proposal, **changes):
    desk.write(proposal, "details", proposal.draft.writing.details.model_copy(update=changes))


def change_risk(desk, proposal, **changes):
    first, *others = proposal.draft.writing.statement.risks
    desk.write(proposal, "statement", Statement(risks=[first.model_copy(update=changes), *others]))


def meet_on(desk, *proposals):
    """A meeting on these proposals, with which nobody on the panel has a conflict to declare."""
    plan = scheduling.Plan("Spring meeting", now() + timedelta(days=3), "Room 4")
    meeting = scheduling.call_meeting(desk.chair, desk.round.id, plan)
    agenda.add_items(desk.chair, desk.round.id, meeting.id, [each.id for each in proposals])
    for proposal in proposals:
        for person in (desk.chair, *desk.panelists):
            if person.id not in conflicted_ids(proposal):
                declare_no_conflict(person, proposal.id)
    return meeting


def hold_vote(desk, proposal, meeting, *ballots):
    """The panelists cast these ballots, in their order."""
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    for panelist, ballot in zip(desk.panelists, ballots, strict=False):
        votes.cast_ballot(panelist, proposal.id, meeting.id, ballot)
    with despite_warnings():
        return votes.count_vote(desk.chair, proposal.id, meeting.id)


def seen_by(client, *urls):
    """Each answer's status and markup, without the tokens that differ on every visit."""
    answers = [client.get(url, follow_redirects=True) for url in urls]
    tokens = r'<input[^>]*name="(?:csrf_)?token"[^>]*>'
    return [(each.status_code, re.sub(tokens, "", each.text)) for each in answers]
