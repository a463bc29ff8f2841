"""The compositions that a team can start from."""

from collections.abc import Sequence

from app.errors import InputError
from app.evidence.jury.roster import Group
from app.evidence.jury.sheets import Sheet


def like_the_labels(attribute: str, groups: Sequence[Group], seats: int) -> list[Sheet]:
    given = apportion([group.share for group in groups], seats)
    reasons = [f"This group has {group.share:.0%} of the say in our labels." for group in groups]
    return _sheets(attribute, groups, given, reasons)


def equal_seats(attribute: str, groups: Sequence[Group], seats: int) -> list[Sheet]:
    """The total moves to the nearest that can be shared equally."""
    each = max(round(seats / len(groups)), 1)
    reasons = ["Every group has the same say."] * len(groups)
    return _sheets(attribute, groups, [each] * len(groups), reasons)


def by_shares(
    attribute: str, groups: Sequence[Group], seats: int, shares: Sequence[float]
) -> list[Sheet]:
    """The shares may be percentages or head counts."""
    if not any(shares):
        raise InputError(f"Type a share for at least one of the groups under “{attribute}”.")
    reasons = [
        f"This group is {share / sum(shares):.0%} of the population that we follow."
        for share in shares
    ]
    return _sheets(attribute, groups, apportion(shares, seats), reasons)


def apportion(shares: Sequence[float], seats: int) -> list[int]:
    """Whole seats in proportion to the shares. What is left goes to the largest remainders."""
    quotas = [seats * share / sum(shares) for share in shares]
    given = [int(quota) for quota in quotas]
    by_remainder = sorted(range(len(quotas)), key=lambda each: given[each] - quotas[each])
    for position in by_remainder[: seats - sum(given)]:
        given[position] += 1
    return given


def _sheets(
    attribute: str, groups: Sequence[Group], seats: Sequence[int], reasons: Sequence[str]
) -> list[Sheet]:
    return [
        Sheet(attributes={attribute: group.name}, seats=given, reason=reason)
        for group, given, reason in zip(groups, seats, reasons, strict=True)
        if given
    ]
