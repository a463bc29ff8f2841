"""Short work for the jury's pages, done in a child process so that the server stays small."""

from functools import lru_cache

from app.evidence.jury.queries import Answer, Query
from app.services.application import current_settings
from app.services.processes import Limits, run_for_page

_SECONDS = 120


def answer_to(query: Query) -> Answer:
    """Call this outside any transaction. Stored files never change, so answers are cached."""
    return _answer_to(query.model_dump_json())


@lru_cache(maxsize=32)
def _answer_to(query: str) -> Answer:
    advice = "Try again, and tell the admin if it happens twice."
    answer: Answer = run_for_page(
        "app.evidence.jury.queries:carry_out",
        Query.model_validate_json(query),
        limits=Limits(_SECONDS, current_settings().computation_megabytes, advice),
    )
    return answer
