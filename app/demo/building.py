"""Building the demo: three proposals told in full, and plainer ones at the other stages."""

from collections.abc import Callable
from decimal import Decimal
from random import Random

from app.demo import panel_work, stories
from app.demo.cast import add_extra, assemble
from app.demo.funder import A_RISK, Funder, add_person
from app.demo.measured import Laboratory
from app.demo.prose import STUDIES, TOPICS, Study, abstract_on, person_name, title_on
from app.jobs.running import run_waiting_jobs
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.panel import Outcome, Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.decisions import deciding
from app.workflow.inbox import notices
from app.workflow.staffing import assignments

_STORIES = 3
_STAGES = (
    "assigned",
    "preparing",
    "reviewed",
    "recommended",
    "decided",
    "declined",
    "refused",
    "scored",
    "submitted",
    "awarded",
)
USUAL_PROPOSALS = _STORIES + len(_STAGES)
FEWEST_PROPOSALS = _STORIES
_BUDGET_PER_PROPOSAL = Decimal(52_000)


def build_demo(password_hash: str, submitted: int) -> None:
    with transaction():
        funder, people = assemble(password_hash, _BUDGET_PER_PROPOSAL * max(submitted, 15))
    laboratory = Laboratory(funder)
    stories.awarded(funder, laboratory, people["pi"], people["finance"])
    revised = stories.in_revision(funder, laboratory, people["pi"])
    another_pi = add_extra("Wanjiru Kamau", password_hash)
    in_review = stories.with_the_panel(funder, laboratory, another_pi)
    funder.draft(people["pi"])

    chance = Random(0)
    for position in range(submitted - _STORIES):
        with transaction():
            pi = add_person(f"applicant{position + 1}", person_name(chance))
            proposal = _submit_plain(funder, pi, _study_at(position, chance), chance)
            if position >= len(_STAGES) and position % 3 == 0:
                _score(funder, proposal, chance)
        if position < len(_STAGES):
            _take_to(_STAGES[position], funder, proposal, chance)
    panel_work.discuss(funder, revised)
    panel_work.plan_meeting(funder, in_review)
    panel_work.triage(funder)
    run_waiting_jobs()
    for person in people.values():
        _read_older_notices(person)


def _read_older_notices(person: User) -> None:
    """As if they had kept up, so that only the newest is news."""
    for entry in notices.entries_of(person, skip=1, limit=1):
        notices.mark_read(person, entry.notice.key)


def _study_at(position: int, chance: Random) -> Study:
    if position < len(STUDIES):
        return STUDIES[position]
    topic = TOPICS[position % len(TOPICS)]
    return Study(title_on(topic, chance), abstract_on(topic, chance), topic)


def _submit_plain(funder: Funder, pi: User, study: Study, chance: Random) -> Proposal:
    topic = study.topic
    risk = A_RISK.model_copy(
        update={
            "theme": topic.theme,
            "description": f"Findings about {topic.subject} could be used against {topic.people}.",
            "affected": f"{topic.people.capitalize()}.",
            "commitment": f"A group of {topic.people} reviews each finding before we publish it.",
        }
    )
    proposal = funder.draft(pi, study.title, study.abstract, chance.randint(30, 180) * 500, (risk,))
    funder.submit(proposal)
    return proposal


def _score(funder: Funder, proposal: Proposal, chance: Random, best: int = 5) -> None:
    for turn in (proposal.id, proposal.id + 1):
        reviewer = funder.reviewers[turn % len(funder.reviewers)]
        score = chance.randint(best - 2, best)
        comment = "A clear question and a sound plan." if score > 3 else "The plan is still vague."
        funder.score(proposal, reviewer, score, comment)


def _take_to(stage: str, funder: Funder, proposal: Proposal, chance: Random) -> None:
    if stage == "assigned":
        for reviewer in funder.reviewers[:2]:
            assignments.assign(funder.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    elif stage == "declined":
        _score(funder, proposal, chance, best=3)
        reasons = "The reviewers found the question worthwhile, but the plan too vague to judge."
        deciding.decide_on_merit(funder.officer, proposal.id, select_it=False, reasons=reasons)
        funder.release(proposal)
    elif stage != "submitted":
        _score(funder, proposal, chance)
        _through_the_panel(stage, funder, proposal)


def _through_the_panel(stage: str, funder: Funder, proposal: Proposal) -> None:
    is_go = stage != "refused"
    reasons = "The commitments meet the risks." if is_go else "Those at risk would have no say."

    def have_reviewed() -> None:
        funder.screen_out(proposal)
        funder.send(proposal)
        funder.accept_exceptions(proposal)
        for reader in funder.panelists[2:4]:
            funder.review(proposal, reader, Verdict.GO if is_go else Verdict.NO_GO)
        if stage == "recommended":
            panel_work.hold_meeting(funder, proposal)

    outcome = Outcome.GO if is_go else Outcome.NO_GO
    steps: dict[str, Callable[[], object]] = {
        "scored": lambda: None,
        "preparing": lambda: funder.select(proposal),
        "reviewed": have_reviewed,
        "recommended": lambda: funder.recommend(proposal, outcome, reasons),
        "decided": lambda: funder.decide(proposal, is_go, reasons="I agree with the panel."),
        "refused": lambda: funder.release(proposal),
        "awarded": lambda: stories.split_as_usual(funder, proposal),
    }
    for reached, step in steps.items():
        step()
        if reached == stage:
            return
