"""The words by which a report calls the outcome that a model looks for."""

from collections.abc import Sequence

from app.evidence.report import Figures

_MOST_NAMED = 5


class OutcomeWords(Figures):
    """Each is ready to stand in a sentence, with its quotation marks."""

    yes: str
    no: str

    def of(self, side: str) -> str:
        """For "positive" or "negative"."""
        return self.yes if side == "positive" else self.no


# For results that have no one outcome, or are older than its name.
UNNAMED = OutcomeWords(yes="positive", no="negative")


def outcome_words(
    name: str | None, positive: Sequence[str], negative: Sequence[str]
) -> OutcomeWords:
    """By the team's name for it, or else by the labels as its table spells them."""
    if name:
        return OutcomeWords(yes=f"“{name}”", no=f"“not {name}”")
    if not positive:
        return UNNAMED
    yes = " or ".join(f"“{label}”" for label in positive[:_MOST_NAMED])
    yes += " or the like" * (len(positive) > _MOST_NAMED)
    return OutcomeWords(yes=yes, no=f"“{negative[0]}”" if len(negative) == 1 else f"not {yes}")


def is_word(label: str) -> bool:
    """Whether a label says what it means, as "toxic" does and "1", "y" and "true" do not."""
    return sum(map(str.isalpha, label)) > 1 and label not in ("yes", "no", "true", "false")
