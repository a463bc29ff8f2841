"""A jury's composition: sheets that describe jurors, each with its seats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from app.errors import InputError
from app.evidence.options import Option
from app.tables.spelling import label_key, name_key, shortened

USUAL_SEATS = 12
MAX_SEATS = 100
MAX_SHEETS = 40

_WRITTEN = re.compile(
    r"(?:if\s+(?P<test>words|category)\s*=(?P<wanted>.+?)\sthen\s)?(?P<terms>.+):\s*(?P<seats>\d{1,9})",
    re.IGNORECASE | re.DOTALL,
)
# An ampersand inside a value, as in "Arts & Crafts", starts no new attribute.
_BETWEEN_TERMS = re.compile(r"&(?=[^&=]+=)")
# A letter of a script that puts spaces between its words.
_SPACED_LETTER = "[^\\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"


class Condition(BaseModel):
    """Which items a jury hears. With neither part, it hears all that no other jury does."""

    model_config = ConfigDict(frozen=True)

    words: tuple[str, ...] = ()
    category: str = ""

    def __bool__(self) -> bool:
        return bool(self.words or self.category)

    @property
    def phrase(self) -> str:
        words = " or ".join(f"“{word}”" for word in self.words)
        category = f" in the category “{self.category}”" if self.category else ""
        return f"items{category}" + (f" that contain {words}" if words else "")

    def holds_for(self, text: str, category: str | None) -> bool:
        if self.category and label_key(self.category) != label_key(category or ""):
            return False
        any_word = "|".join(map(re.escape, self.words))
        whole_word = f"(?<!{_SPACED_LETTER})(?:{any_word})(?!{_SPACED_LETTER})"
        return not self.words or re.search(whole_word, name_key(text)) is not None


def words_in(typed: str) -> tuple[str, ...]:
    return tuple(sorted({name_key(word) for word in typed.split(",")} - {""}))


class Sheet(BaseModel):
    # What a juror must be. With none, any annotator will do.
    attributes: dict[str, str] = {}
    seats: int = Field(ge=0)
    reason: str = ""
    condition: Condition = Condition()

    @property
    def name(self) -> str:
        described = (f"{value} ({attribute})" for attribute, value in self.attributes.items())
        return " and ".join(described) or "Anyone"

    @property
    def key(self) -> frozenset[tuple[str, str]]:
        """Equal for sheets that describe the same jurors."""
        return frozenset(
            (name_key(attribute), label_key(value)) for attribute, value in self.attributes.items()
        )


@dataclass(frozen=True, kw_only=True)
class Seats(Option):
    """A sheet, written as on the command line or given as the fields of a `Sheet`."""

    def parse(self, given: Any) -> dict[str, Any]:
        try:
            sheet = self._read(given) if isinstance(given, str) else Sheet.model_validate(given)
        except ValidationError:
            raise self.error("must each have attributes and a whole number of seats") from None
        return sheet.model_dump(mode="json")

    def settle(self, given: Any) -> Any:
        settled = super().settle(given)
        check_composition([Sheet.model_validate(each) for each in settled])
        return settled

    def _read(self, written: str) -> Sheet:
        example = "'race=Asian&gender=Woman:3'"
        unreadable = self.error(f"must be written like {example}, not “{shortened(written)}”")
        if (parts := _WRITTEN.fullmatch(written.strip())) is None:
            raise unreadable
        attributes: dict[str, str] = {}
        is_anyone = name_key(parts["terms"]) == "anyone"
        for term in [] if is_anyone else _BETWEEN_TERMS.split(parts["terms"]):
            attribute, _, value = map(str.strip, term.partition("="))
            if not (attribute and value):
                raise unreadable
            if name_key(attribute) in map(name_key, attributes):
                raise self.error(f"name “{attribute}” twice in one sheet. Give each its own")
            attributes[attribute] = value
        condition = Condition()
        if parts["test"]:
            is_words = parts["test"].lower() == "words"
            wanted = parts["wanted"].strip()
            condition = (
                Condition(words=words_in(wanted)) if is_words else Condition(category=wanted)
            )
            if not condition:
                raise unreadable
        return Sheet(attributes=attributes, seats=int(parts["seats"]), condition=condition)


def juries_in(sheets: Sequence[Sheet]) -> dict[Condition, list[int]]:
    """Each jury's sheets, by position. The main jury is last, and is implicit if it has none."""
    juries: dict[Condition, list[int]] = {}
    for position, sheet in enumerate(sheets):
        juries.setdefault(sheet.condition, []).append(position)
    main = juries.pop(Condition(), [])
    return {**juries, Condition(): main}


def jury_for(conditions: Sequence[Condition], text: str, category: str | None = None) -> int:
    """The first jury whose condition holds, as `juries_in` orders them."""
    return next(
        position
        for position, condition in enumerate(conditions)
        if not condition or condition.holds_for(text, category)
    )


def check_composition(sheets: Sequence[Sheet]) -> None:
    if len(sheets) > MAX_SHEETS:
        raise InputError(f"A composition can have at most {MAX_SHEETS} sheets.", field="seats")
    for condition, positions in juries_in(sheets).items():
        jury = [sheets[position] for position in positions]
        if jury and not any(sheet.seats for sheet in jury):
            which = f" for {condition.phrase}" if condition else ""
            raise InputError(f"The jury{which} needs at least one seat.", field="seats")
        check_size(sum(sheet.seats for sheet in jury))
        for position, sheet in enumerate(jury):
            if any(sheet.key == earlier.key for earlier in jury[:position]):
                raise InputError(
                    f"The sheet “{sheet.name}” is there twice. Put its seats together.",
                    field="seats",
                )


def check_size(seats: int) -> None:
    if seats > MAX_SEATS:
        raise InputError(
            f"A jury can have at most {MAX_SEATS} seats, and this one has {seats:,}.", field="seats"
        )
