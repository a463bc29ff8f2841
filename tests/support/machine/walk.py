"""One proposal's random life, with the people who might act on it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from random import Random

from app.demo.funder import add_person, round_settings
from app.errors import Forbidden, NotFound, Refusal
from app.models.base import now
from app.models.review.panel import Verdict
from app.models.rounds import Seat
from app.services.database import db, transaction
from app.workflow.awards import later_cycles
from app.workflow.core.access import Right, authorize
from app.workflow.core.warnings import despite_warnings
from app.workflow.decisions import lapses
from app.workflow.inbox.tasks import tasks_of, tasks_on
from app.workflow.rounds import editing
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.awards import YESTERDAY, pass_amendment, with_condition_due_today, with_deferred
from tests.support.officers import pass_the_date

# Each with the stage from which it is set up.
_CORNERS = {
    "opposed": "in_review",
    "conditional": "reviewed",
    "undecidable": "reviewed",
    "warned": "preparing",
    "reopened": "awarded",
}
STARTS = (*_CORNERS, "deferred", "draft", "submitted", "scored", "in_review", "decided", "awarded")
_NAMES = count()
# Nothing waits for these.
OPTIONAL_TASKS = {
    "Triage by risk",
    "Declare conflicts and preferences",
    "Answer two questions about the review",
    "Prepare for the meeting",
    "Join the meeting",
}


class NothingToPick(Exception):
    """The step needs something, such as a payment, that is not there."""


class _Undone(Exception):
    pass


REFUSALS = (Refusal, Forbidden, NotFound, NothingToPick)


def _proposal_at(desk, start):
    """A stage, or a corner that chance would seldom reach."""
    if start == "deferred":
        return with_deferred(desk, "datasheet")
    proposal = desk.proposal_at(_CORNERS.get(start, start), amount=1000)
    if start == "opposed":
        desk.accept_exceptions(proposal)
        for reader in desk.panelists[:2]:
            desk.review(proposal, reader, Verdict.NO_GO)
    elif start == "warned":
        pass_the_date(proposal)
        lapses.warn(desk.officer, proposal.id, now() + timedelta(days=1))
        pass_the_date(proposal)
    elif start == "reopened":
        # A new amount leaves the payments to be split again.
        pass_amendment(desk, proposal, 400)
        later_cycles.reopen(desk.chair, proposal.id, "The data leaked.")
        desk.ask_for_revision(proposal)
        pass_the_date(proposal)
    elif start == "conditional":
        with_condition_due_today(desk, proposal)
    elif start == "undecidable":
        desk.review(proposal, desk.panelists[2])
        desk.recommend(proposal)
        for officer in (desk.officer, desk.second_officer):
            declare_conflict(officer, proposal.id, "We share a lab.")
    return proposal


class Walk:
    def __init__(self, desk, seed, reached):
        self.chance, self.reached, self.trail = Random(seed), reached, [f"seed {seed}"]
        self._done, self.last_actors = [], []
        settings = replace(round_settings(f"Round {seed}"), time_zone=YESTERDAY)
        round_ = editing.copy_round(desk.officer, desk.round.id, settings, with_people=True)
        self.desk = replace(desk, round=round_)
        staff = (desk.officer, desk.second_officer, desk.finance, desk.stranger)
        self.people = [desk.pi, desk.chair, *desk.panelists, *desk.reviewers, *staff]
        self.start = start = STARTS[seed % len(STARTS)]
        self.usual_verdict = Verdict.NO_GO if start == "opposed" else Verdict.GO
        self.proposal = _proposal_at(self.desk, start)
        self.number, self.writing = self.proposal.id, self.proposal.draft.writing

    @property
    def cycle(self):
        return self.require(self.proposal.cycle)

    def require(self, needed):
        if not needed:
            raise NothingToPick
        return needed

    def pick(self, choices):
        return self.chance.choice(self.require(list(choices)))

    def sometimes(self, chance=0.5):
        return self.chance.random() < chance

    def access(self, person, right=Right.SEE_TITLE):
        with suppress(NotFound, Forbidden):
            return authorize(person, self.number, right)
        return None

    def holders(self, right):
        return [each for each in self.people if (it := self.access(each)) and it.can(right)]

    def someone(self, right):
        """Mostly a person who holds the right, and now and then anyone."""
        return self.pick(self.people if self.sometimes(0.1) else self.holders(right))

    def as_a(self, right):
        return self.access(self.pick(self.holders(right)))

    def tasks(self):
        """Each person's tasks on the proposal's page, and for one of them those on Home too."""
        seeing = filter(None, map(self.access, self.people))
        found = [(each.actor, task.label) for each in seeing for task in tasks_on(each)]
        if (person := self.pick(self.people)).active:
            own = {False: self.number, True: self.desk.round.id}
            home = (each for each in tasks_of(person)[0] if each.number == own[each.is_for_round])
            found += [(person, task.label) for task in home]
        return list(dict.fromkeys(found))

    def end(self):
        """Leave the funder's people as they were."""
        with transaction():
            for person in self.people:
                person.active = not person.name.startswith("Newcomer")

    def newcomer(self, *offices):
        number = next(_NAMES)
        person = add_person(f"new{number}", f"Newcomer{number}", *offices)
        self.people.append(person)
        return person

    def seat_newcomer(self, seat):
        """A round's people are the business of any officer, whatever their conflicts."""
        officer = self.pick(each for each in self.people if each.is_officer and each.active)
        person = self.newcomer()
        discipline = "" if seat == Seat.MERIT_REVIEWER else f"Field of {person.name}"
        return replace(self.desk, officer=officer).seat(person, seat, discipline)

    def do(self, operation, *arguments, **options):
        result = operation(*arguments, **options)
        self._done.append((operation, arguments))
        return result

    def attempt(self, step):
        """Whether it was carried out. If it is refused, none of it is."""
        self._done, people = [], list(self.people)
        try:
            with despite_warnings():
                step()
        except REFUSALS:
            self.people = people
            return False
        for operation, arguments in self._done:
            self.reached[operation] += 1
            shown = (getattr(each, "email", each) for each in arguments)
            self.trail.append(f"{operation.__name__}({', '.join(map(str, shown))[:120]})")
        firsts = (arguments[0] for _, arguments in self._done)
        self.last_actors = [each for each in firsts if each in self.people]
        db.session.expire_all()
        return True

    def rehearse(self, step):
        """Carry it out, with its refusals raised, and then undo it."""
        self._done, people = [], list(self.people)
        try:
            with suppress(_Undone), transaction():
                step()
                raise _Undone
        finally:
            self.people = people
