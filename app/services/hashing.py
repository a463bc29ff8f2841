"""Argon2, as the functions that a child process calls."""

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerifyMismatchError


def hash_of(secret: bytes, cost: dict[str, int]) -> str:
    return PasswordHasher(**cost).hash(secret)  # type: ignore[arg-type]


def matches(secret: bytes, stored: str) -> bool:
    try:
        return PasswordHasher().verify(stored, secret)
    except VerifyMismatchError, InvalidHashError:
        return False
