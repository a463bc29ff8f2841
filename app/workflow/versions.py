"""Protection against saving over what someone has not seen."""

from app.errors import Refusal, Stale


def next_version(current: int, seen: int, saved: object, new: object) -> int:
    """The version after a save. Saving what is already there is never stale."""
    if new == saved:
        return current
    if seen != current:
        raise Stale(current, saved)
    return current + 1


def require_unchanged(current: int | None, seen: int, what: str) -> None:
    """Refuse a judgement on something that was replaced after the page was loaded."""
    if current != seen:
        raise Refusal(f"The {what} changed after you opened this page. Look again, then try again.")
