"""Building the demo: its written proposals over the past weeks, and any more at once."""

from datetime import timedelta
from decimal import Decimal
from random import Random

from app.demo import panel_work
from app.demo.cases import read_cases
from app.demo.cast import assemble
from app.demo.funder import A_RISK, Funder, add_person, round_settings
from app.demo.measured import Laboratory
from app.demo.past import play
from app.demo.prose import TOPICS, abstract_on, person_name, title_on
from app.demo.stories import Story
from app.jobs.running import run_waiting_jobs
from app.models.accounts import User
from app.models.base import now, turned_back
from app.services.database import transaction
from app.workflow.inbox import notices
from app.workflow.inbox.reminders import remind

USUAL_PROPOSALS = 30
# Those with measured evidence.
FEWEST_PROPOSALS = 3
_BUDGET_PER_PROPOSAL = Decimal(52_000)
_AGE = timedelta(weeks=13)


def build_demo(password_hash: str, submitted: int) -> None:
    settings = round_settings(
        "Technology and society (fictional)",
        description="Grants of one year for research whose effects reach beyond the lab. "
        "Proposals are reviewed as they arrive.",
        budget=_BUDGET_PER_PROPOSAL * max(submitted, USUAL_PROPOSALS),
        opens_at=(now() - _AGE).replace(hour=9, minute=0, second=0, microsecond=0),
    )
    with turned_back.set(_AGE + timedelta(days=1)), transaction():
        cast = assemble(password_hash, settings)
    funder, laboratory = cast.funder, Laboratory(cast.funder)
    stories = [Story(case, cast, laboratory) for case in read_cases()[:submitted]]
    play(story.timeline() for story in stories)
    panel_work.plan_meeting(funder, [each.proposal for each in stories if each.case.is_tabled])
    funder.draft(cast.accounts["pi"])

    chance = Random(0)
    for position in range(len(stories), submitted):
        with transaction():
            _add_generated(funder, position, chance)
    # The worker would give these at once, and they would all be news.
    remind()
    run_waiting_jobs()
    for person in cast.accounts.values():
        _read_older_notices(person)


def _read_older_notices(person: User) -> None:
    """As if they had kept up, so that only the newest is news."""
    for entry in notices.entries_of(person, skip=1, limit=1):
        notices.mark_read(person, entry.notice.key)


def _add_generated(funder: Funder, position: int, chance: Random) -> None:
    """A submitted proposal in generated words. One in three is scored."""
    pi, topic = add_person(f"applicant{position}", person_name(chance)), chance.choice(TOPICS)
    risk = A_RISK.model_copy(
        update={
            "theme": topic.theme,
            "description": f"Findings about {topic.subject} could be used against {topic.people}.",
            "affected": f"{topic.people.capitalize()}.",
            "commitment": f"A group of {topic.people} reviews each finding before we publish it.",
        }
    )
    title, abstract = title_on(topic, chance), abstract_on(topic, chance)
    proposal = funder.draft(pi, title, abstract, chance.randint(30, 180) * 500, (risk,))
    funder.submit(proposal)
    if position % 3 == 0:
        for reviewer in chance.sample(funder.reviewers, 2):
            score = chance.randint(3, 5)
            comment = "A clear question and a sound plan." if score > 3 else "The plan is vague."
            funder.score(proposal, reviewer, score, comment)
