"""A letter's code: 100 random bits, in characters that survive being read aloud or retyped."""

import secrets
from textwrap import wrap

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LENGTH = 20
_LOOKALIKES = str.maketrans("OIL", "011")


def new_code() -> str:
    return tidy_code("".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH)))


def tidy_code(typed: str) -> str:
    """The code as it is printed, however it was typed. It may also be pasted as its link."""
    last_part = typed.strip().rstrip("/").rpartition("/")[2]
    characters = (each for each in last_part.upper().translate(_LOOKALIKES) if each in _ALPHABET)
    return "-".join(wrap("".join(characters)[: 2 * _LENGTH], 4))
