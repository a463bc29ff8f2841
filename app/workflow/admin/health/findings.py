"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Grade(StrEnum):
    OK = auto()
    WARNING = auto()
    FAULT = auto()


@dataclass(frozen=True)
class Finding:
    grade: Grade
    message: str


def ok(message: str) -> Finding:
    return Finding(Grade.OK, message)


def warning(message: str) -> Finding:
    return Finding(Grade.WARNING, message)


def fault(message: str) -> Finding:
    return Finding(Grade.FAULT, message)
