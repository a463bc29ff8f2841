"""One proposal's random life, with the people who might act on it."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random

from app.demo.funder import add_person, round_settings
from app.errors import Forbidden, NotFound, Refusal
from app.models.review.panel import Verdict
from app.models.rounds import Seat
from app.services.database import db, transaction
from app.workflow.core.access import Right, authorize
from app.workflow.core.warnings import despite_warnings
from app.workflow.inbox.tasks import tasks_of, tasks_on
from app.workflow.rounds import editing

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


class Walk:
    def __init__(self, desk, seed, reached):
        self.chance, self.reached, self.trail = Random(seed), reached, [f"seed {seed}"]
        round_ = editing.copy_round(
            desk.officer, desk.round.id, round_settings(f"Round {seed}"), with_people=True
        )
        self.desk = replace(desk, round=round_)
        staff = (desk.officer, desk.second_officer, desk.finance, desk.stranger)
        self.people = [desk.pi, desk.chair, *desk.panelists, *desk.reviewers, *staff]
        # Some panels lean against the proposal, so that votes come to matter.
        self.usual_verdict = self.pick([Verdict.GO, Verdict.GO, Verdict.NO_GO])
        start = self.pick(["draft", "scored", "preparing", "in_review", "in_review", "recommended"])
        self.proposal = self.desk.proposal_at(start, amount=1000)
        self.number = self.proposal.id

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
        officer = next(each for each in self.people if each.is_officer and each.active)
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
