"""Who the annotators are, without their ids: enough to count those who match a sheet."""

from collections import Counter
from functools import cached_property

from pydantic import BaseModel

from app.errors import InputError
from app.evidence.jury.sheets import Sheet
from app.tables.spelling import counted, label_key, listed, name_key

# Below this many annotators, a sheet is marked as thin.
THIN_SHEET = 20


class Profile(BaseModel):
    """The annotators who are alike in every attribute."""

    values: list[str]
    annotators: int
    # Their share of an item's annotators, averaged over items.
    share: float


class Group(BaseModel):
    name: str
    annotators: int
    share: float


class Roster(BaseModel):
    """This is for the team alone: a profile may be one person."""

    # For each attribute, the name under which each value may be shown: its own, or the pool's.
    attributes: dict[str, dict[str, str]]
    profiles: list[Profile]
    smallest_group: int
    categories: list[str] = []

    @cached_property
    def _having(self) -> dict[tuple[str, str], set[int]]:
        having: dict[tuple[str, str], set[int]] = {}
        for column, (attribute, shown) in enumerate(self.attributes.items()):
            by_value: dict[str, set[int]] = {}
            for position, profile in enumerate(self.profiles):
                by_value.setdefault(profile.values[column], set()).add(position)
            for value, positions in by_value.items():
                for name in (value, shown[value]):
                    key = name_key(attribute), label_key(name)
                    having.setdefault(key, set()).update(positions)
        return having

    def matching(self, sheet: Sheet) -> list[int]:
        """The positions of the profiles that fit a sheet."""
        everyone = set(range(len(self.profiles)))
        return sorted(everyone.intersection(*(self._having.get(term, ()) for term in sheet.key)))

    def group_of(self, sheet: Sheet) -> Group:
        profiles = [self.profiles[position] for position in self.matching(sheet)]
        return Group(
            name=sheet.name,
            annotators=sum(profile.annotators for profile in profiles),
            share=sum(profile.share for profile in profiles),
        )

    def groups(self, attribute: str, *, pooled: bool = True) -> list[Group]:
        """The groups under one attribute, those with the most say first."""
        column = list(self.attributes).index(attribute)
        annotators: Counter[str] = Counter()
        shares: dict[str, float] = {}
        for profile in self.profiles:
            name = profile.values[column]
            name = self.attributes[attribute][name] if pooled else name
            annotators[name] += profile.annotators
            shares[name] = shares.get(name, 0) + profile.share
        ordered = sorted(shares, key=lambda name: (-shares[name], name))
        return [
            Group(name=name, annotators=annotators[name], share=shares[name]) for name in ordered
        ]

    def spelt_as_here(self, sheet: Sheet) -> Sheet:
        attributes = {name_key(attribute): attribute for attribute in self.attributes}
        spelt = {}
        for typed_attribute, typed in sheet.attributes.items():
            attribute = attributes.get(name_key(typed_attribute), typed_attribute)
            known = self.attributes.get(attribute, {})
            alike = (
                name for name in (*known, *known.values()) if label_key(name) == label_key(typed)
            )
            spelt[attribute] = next(alike, typed)
        return sheet.model_copy(update={"attributes": spelt})

    def problem_with(self, sheet: Sheet) -> str | None:
        """Why a sheet cannot be filled, in words that follow its name."""
        for attribute, value in sheet.attributes.items():
            if attribute not in self.attributes:
                return f"names “{attribute}”, which is not one of the annotators' groups"
            if (name_key(attribute), label_key(value)) not in self._having:
                present = [group.name for group in self.groups(attribute)]
                return f"matches nobody. The groups under “{attribute}” are {listed(present)}"
        matched = self.group_of(sheet).annotators
        matches = f"matches {counted(matched, 'annotator')}"
        if matched < self.smallest_group:
            return (
                f"{matches}. It needs at least {self.smallest_group}, so that no juror can be "
                "recognised"
            )
        if matched < sheet.seats:
            return f"{matches}, too few for its {sheet.seats} seats"
        category = sheet.condition.category
        if category and label_key(category) not in map(label_key, self.categories):
            present_ones = f"The categories are {listed(self.categories)}"
            advice = present_ones if self.categories else "Name the column of categories first"
            return f"is for the category “{category}”, which no item has. {advice}"
        return None

    def checked(self, sheet: Sheet) -> Sheet:
        sheet = self.spelt_as_here(sheet)
        if problem := self.problem_with(sheet):
            raise InputError(f"The sheet “{sheet.name}” {problem}.", field="seats")
        return sheet
