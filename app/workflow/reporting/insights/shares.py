"""A share, with its 95% interval."""

from dataclasses import dataclass

lazy from app.evidence.intervals import wilson


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.count, self.total)
