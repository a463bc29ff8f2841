"""What a computed kind of evidence asks of its user. Forms and commands are built from these."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.errors import InputError
from app.text import clean_line

LONGEST_WORDING = 40


@dataclass(frozen=True, kw_only=True)
class Input:
    """A file. On the command line a required one is an argument, and any other an option."""

    name: str
    label: str
    help: str
    # A few fictional rows, offered to the user as a template file.
    example: str
    required: bool = True
    is_table: bool = True
    # Whether it may come with a column per annotator or per item.
    may_be_wide: bool = False


@dataclass(frozen=True, kw_only=True)
class Option:
    """A setting given as text. Subclasses check it, and tell the form which control to draw."""

    name: str
    label: str
    help: str = ""
    default: Any = None
    required: bool = False
    repeatable: bool = False
    # Never shown outside the team.
    secret: bool = False
    # Whether the report lists it with its inputs. Not where the kind's template shows it better.
    listed: bool = True
    # Whether the setup page asks for it. Not where the kind's next step does.
    drawn: bool = True

    @property
    def is_from_table(self) -> bool:
        return isinstance(self, Column | Values)

    def parse(self, given: Any) -> Any:
        """The value to store, as plain JSON. Given a stored value, it returns it unchanged."""
        return str(given).strip()

    def settle(self, given: Any) -> Any:
        if self.repeatable:
            values = given if isinstance(given, list | tuple) else [given]
            settled = [self.parse(value) for value in values if value not in (None, "")]
        else:
            settled = self.default if given in (None, "") else self.parse(given)
        if self.required and settled in (None, []):
            raise self.error("is needed")
        return settled

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.label} {problem}.", field=self.name)


@dataclass(frozen=True, kw_only=True)
class Column(Option):
    """A column's name. Left out, it is the option's own name; given as "", there is none."""

    # The inputs in which it may stand, the likeliest first.
    tables: tuple[str, ...]
    # Other names that such a column often has, for proposing it.
    synonyms: tuple[str, ...] = ()
    # The only values that it may hold, if those are fixed.
    allowed: tuple[str, ...] = ()

    def settle(self, given: Any) -> Any:
        if self.repeatable:
            return None if given is None else super().settle(given)
        if given == "" and not self.required:
            return ""
        return super().settle(self.name if given is None and self.required else given)


@dataclass(frozen=True, kw_only=True)
class Values(Option):
    """Values that occur in the column which the option `column` names."""

    column: str
    # Whether the page offers only NA and the like, and so is silent where there are none.
    only_missing: bool = False
    repeatable: bool = True


@dataclass(frozen=True, kw_only=True)
class Number(Option):
    minimum: float = -math.inf
    maximum: float = math.inf
    whole: bool = False

    def parse(self, given: Any) -> float | int:
        try:
            number = int(str(given)) if self.whole else float(str(given).replace(",", "."))
        except ValueError:
            wanted = "a whole number" if self.whole else "a number"
            raise self.error(f"must be {wanted}, not “{given}”") from None
        if isinstance(number, float) and not math.isfinite(number):
            raise self.error(f"must be a number, not “{given}”")
        if number < self.minimum:
            raise self.error(f"must be at least {self.minimum:g}")
        if number > self.maximum:
            raise self.error(f"must be at most {self.maximum:g}")
        return number


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    # Each value, with the words that the form shows for it.
    choices: Mapping[str, str]

    def parse(self, given: Any) -> str:
        value = str(given).strip().casefold()
        if value not in self.choices:
            raise self.error(f"must be one of {', '.join(self.choices)}, not “{given}”")
        return value


@dataclass(frozen=True, kw_only=True)
class Wording(Option):
    """A few words for the report to use. They change no figure."""

    def parse(self, given: Any) -> str | None:
        words = clean_line(str(given)).strip('"“” ')
        if len(words) > LONGEST_WORDING:
            raise self.error(f"must be at most {LONGEST_WORDING} characters")
        return words or None


@dataclass(frozen=True, kw_only=True)
class Model(Option):
    """A pretrained model. A server accepts only those that its admin has listed."""


# Kinds that have a positive class take this, and word it with `outcomes.outcome_words`.
OUTCOME = Wording(
    name="outcome",
    label="Name of the outcome",
    help="What a yes, or the high end of the scale, means in a word or two, such as “offensive”. "
    "The report takes up a new name when it is next computed.",
)
# Kinds that read annotators' labels take this, and read them with `labels.usable_labels`.
KEEP_LABEL = Values(
    name="keep_label",
    label="Labels to keep",
    help="NA, N/A, NaN and null mean that no label was given, unless you name them here.",
    column="label",
    only_missing=True,
)
# And this, as the way through when `doubts.py` is wrong about a table.
CONFIRM = Choice(
    name="confirm",
    label="What you confirm",
    help="Only where a refusal was mistaken. The report says what you confirmed.",
    choices={
        "annotators": "Annotators: every cell of this wide table is one person's label",
        "labels": "Labels: one that holds a comma is a single label, not a list of tags",
        "repeats": "Repeats: an annotator's rows on one item all answer the same question",
    },
    repeatable=True,
    listed=False,
)
