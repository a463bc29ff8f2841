"""Hand the next few of a batch's jobs to the workers."""

from app.services.backlog import hand_over


def run() -> None:
    hand_over()
