"""Random people try every operation, and tests/support/machine/checks.py judges each step."""

import sys
from collections import Counter
from datetime import timedelta
from functools import partial
from unittest.mock import patch

import pytest
from flask import current_app

from app.jobs.running import run_waiting_jobs
from app.models.accounts import Office, Scope
from app.workflow.accounts.offices import set_offices
from app.workflow.accounts.tokens import create_token
from app.workflow.decisions.letters.writing import record_failure
from app.workflow.inbox.rules import TASK_RULES
from app.workflow.reporting.verification import verify_everything
from app.workflow.review import withdrawals
from app.workflow.review.panel.reviews import raise_finding
from tests.support.client import ApiClient
from tests.support.machine.checks import Checks
from tests.support.machine.moves import MOVES, hold_vote, undermine
from tests.support.machine.tasks import DOERS, name_stand_in
from tests.support.machine.walk import OPTIONAL_TASKS, STARTS, Walk

SUBJECTS = ("rounds", "proposals", "staffing", "review", "decisions", "awards")


@pytest.fixture
def wander(app, desk, client_of):
    # People with two hats are the likeliest way round a rule.
    for person in (desk.panelists[2], desk.officer):
        set_offices(desk.admin, person.id, frozenset({Office.OFFICER, Office.FINANCE}))
    api = ApiClient(app, create_token(desk.auditor, "Checks", set(Scope), timedelta(days=1)))

    reached = Counter()

    def run(seeds, steps, seeks=False):
        for seed in seeds:
            walk = Walk(desk, seed, reached)
            try:
                _take_steps(walk, Checks(walk, client_of(desk.auditor), api), steps, seeks)
                assert verify_everything().faults == []
            except Exception as failure:
                failure.add_note("\n".join(walk.trail))
                raise
            walk.end()
        return reached

    return run


def _take_steps(walk, checks, steps, seeks):
    """A walk that seeks first tries each move that no walk has made yet."""
    run_waiting_jobs()
    if walk.start == "opposed":
        walk.attempt(partial(hold_vote, walk))
    for _ in range(steps):
        tasks, needs = checks.run()
        untried = [move for _, move in MOVES if seeks and not walk.reached[move]]
        if not _make_one(walk, untried):
            _take_step(walk, tasks, needs)
        _run_jobs(walk)
    checks.run()


def _take_step(walk, tasks, needs):
    """Half the time someone does a task, which keeps the proposal moving."""
    urgent = [each for each in tasks if each[1] not in OPTIONAL_TASKS]
    if walk.sometimes(0.12) and walk.attempt(partial(undermine, walk)):
        return
    if needs:
        walk.attempt(partial(name_stand_in(needs[0].duty), walk, walk.desk.admin))
    elif urgent and walk.sometimes():
        person, label = walk.pick(urgent)
        walk.attempt(partial(DOERS[label], walk, person))
    else:
        weights, moves = zip(*MOVES, strict=True)
        _make_one(walk, walk.chance.choices(moves, weights, k=200))


def _make_one(walk, moves):
    made = next((move for move in moves if walk.attempt(partial(move, walk))), None)
    walk.reached[made] += 1
    return made


def _run_jobs(walk):
    """Now and then the signing certificate is missing, and a letter fails."""
    settings = current_app.config["SETTINGS"]
    broken = {"signing_certificate": settings.data_dir / "missing"} if walk.sometimes(0.15) else {}
    with patch.dict(current_app.config, SETTINGS=settings.model_copy(update=broken)):
        run_waiting_jobs()


def operations():
    return {
        function
        for name, module in list(sys.modules.items())
        if name.startswith(tuple(f"app.workflow.{subject}." for subject in SUBJECTS))
        for function in vars(module).values()
        if getattr(function, "__module__", None) == name
        and getattr(getattr(function, "__code__", None), "co_name", "") == "in_transaction"
    }


def test_short_walks_keep_every_rule(wander):
    # These all start against two no-go verdicts, where only a vote can help.
    wander(range(0, 10 * len(STARTS), len(STARTS)), steps=1)
    wander(range(1, 4), steps=25)
    reached = wander(range(STARTS.index("decided"), 3 * len(STARTS), len(STARTS)), steps=4)
    assert reached["go"] >= 2
    assert reached["payment"] >= 1


@pytest.mark.full
def test_long_walks_take_every_operation_and_meet_every_task(wander):
    # The worker takes the first, and another operation the second. The third is `draft_concern`.
    indirect = {record_failure, withdrawals.reinstate, raise_finding}
    wanted = operations() - indirect | {rule.label for rule in TASK_RULES}
    reached = wander(range(100, 112), steps=50)
    for seed in range(200, 260):
        if wanted <= reached.keys():
            break
        wander([seed], steps=25, seeks=True)
    assert wanted - reached.keys() == set()
