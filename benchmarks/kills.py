"""50 times `kill -9`, at random, while PIs submit, an officer decides and letters are written."""

import random
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import sqlalchemy as sa

from app.models.core import Job, JobState, Worker
from app.models.decisions import Decision, Letter
from app.models.proposals import Proposal
from app.services.database import db
from benchmarks.measuring import Figure
from benchmarks.serving import Server, count, lost, open_desk, verify_exit_code
from benchmarks.visiting import Receipt, Visitor, apply
from tests.support.client import agreement_to, hidden_fields
from tests.support.desk import PASSWORD
from tests.support.server import eventually

KILLS = 50
DECISIONS_PER_KILL = 2
PIS = 3
LONGEST_LIFE_SECONDS = 3


class Crowd:
    """People who work flat out while a kill is coming, and rest while the server restarts."""

    def __init__(self, address: str, pi: str, officer: str, round_id: int) -> None:
        self.pis = [Visitor([address], pi, PASSWORD) for _ in range(PIS)]
        self.officer = Visitor([address], officer, PASSWORD)
        self.round_id = round_id
        self.at_work, self.is_over = threading.Event(), False
        self.may_decide = threading.Semaphore(0)

    def keep_applying(self, pi: Visitor) -> list[Receipt]:
        receipts = []
        while not self.is_over:
            receipts.append(apply(pi, self.round_id, saves=1, pause=self.at_work.wait))
        return receipts

    def decide(self, numbers: list[int]) -> None:
        unreleased: list[int] = []
        for number in numbers:
            self.may_decide.acquire()
            page = f"/proposals/{number}/decision"
            self.officer.expect(303, page, self.officer.form_at(page) | {"outcome": "go"})
            unreleased.append(number)
            # A letter that was cut off waits for a takeover, so each gets only a glance for now.
            if len(unreleased) > DECISIONS_PER_KILL and not self._release(
                first := unreleased.pop(0)
            ):
                unreleased.append(first)
        for number in unreleased:
            eventually(partial(self._release, number), seconds=300)

    def _release(self, number: int) -> bool:
        page = self.officer.expect(200, f"/proposals/{number}/decision").text
        if button := re.search(r'<form[^>]*action="([^"]*/release)".*?</form>', page, re.S):
            form = hidden_fields(f"<main>{button[0]}")
            asked = self.officer.expect(200, button[1], form).text
            self.officer.expect(303, button[1], form | agreement_to(asked))
        return bool(button)


def run() -> Iterator[Figure]:
    with open_desk() as desk:
        waiting = [
            desk.proposal_at("recommended", amount=1000).id
            for _ in range(KILLS * DECISIONS_PER_KILL)
        ]
        with Server() as server, ThreadPoolExecutor(PIS + 1) as threads:
            crowd = Crowd(server.address, desk.pi.email, desk.officer.email, desk.round.id)
            applying = [threads.submit(crowd.keep_applying, pi) for pi in crowd.pis]
            deciding = threads.submit(crowd.decide, waiting)
            try:
                _keep_killing(server, crowd)
            finally:
                crowd.is_over = True
                crowd.at_work.set()
                crowd.may_decide.release(len(waiting))
            receipts = [receipt for each in applying for receipt in each.result()]
            deciding.result()
            eventually(lambda: not count(Job, Job.state == JobState.WAITING))
        yield from _figures(crowd, receipts, waiting)


def _keep_killing(server: Server, crowd: Crowd) -> None:
    chance, known = random.Random(0), set()
    for kill in range(KILLS):
        newcomers = sa.select(Worker.id).where(Worker.id.not_in(known))
        known.add(newest := eventually(partial(db.session.scalar, newcomers)))
        crowd.at_work.set()
        crowd.may_decide.release(DECISIONS_PER_KILL)
        # Every other kill is aimed at a job that is under way.
        end = time.monotonic() + chance.uniform(0, LONGEST_LIFE_SECONDS)
        while time.monotonic() < end and not (kill % 2 and count(Job, Job.worker_id == newest)):
            time.sleep(0.01)
        # The server with its worker, as in a power cut. Or one of them alone.
        web = server.process
        (worker,) = (each for each in web.children() if "worker" in each.cmdline())
        victims = chance.choice([[web, worker], [web, worker], [web], [worker]])
        for victim in victims:
            victim.kill()
        crowd.at_work.clear()
        if web in victims:
            web.wait()
            server.start()


def _figures(crowd: Crowd, receipts: list[Receipt], decided: list[int]) -> Iterator[Figure]:
    cut_off = sum(person.cut_off for person in (*crowd.pis, crowd.officer))
    yield Figure("Kills", KILLS, "")
    yield Figure("Requests cut off", cut_off, "")
    yield Figure("Jobs cut off", count(Job, Job.crashes > 0), "", 1, at_least=True)
    yield Figure("Submissions", len(receipts), "")
    yield Figure("Submissions lost or changed", lost(receipts), "", 0)
    yield Figure("Stray proposals", count(Proposal) - len(receipts) - len(decided), "", 0)

    def is_whole(number: int) -> bool:
        final = (Decision.proposal_id == number, Decision.cycle_id.is_not(None))
        letters = Letter.decision_id.in_(sa.select(Decision.id).where(*final))
        awarded = (Proposal.id == number, Proposal.state == "awarded")
        return count(Decision, *final) == count(Letter, letters) == count(Proposal, *awarded) == 1

    broken = sum(not is_whole(number) for number in decided)
    yield Figure(f"Of {len(decided)} decisions, lost, doubled or half made", broken, "", 0)
    yield Figure("Failed jobs", count(Job, Job.state == JobState.FAILED), "", 0)
    yield Figure("Exit code of esr verify", verify_exit_code(), "", 0)
