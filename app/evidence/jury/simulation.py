"""A composition put to a fitted model: its verdicts, and how many of them it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.errors import InputError
from app.evidence.jury.arrays import Floats, Integers, logistic
from app.evidence.jury.counterfactual import nearest_crossing
from app.evidence.jury.drawing import JURIES, draw_implicit, draw_juries
from app.evidence.jury.results import (
    Change,
    Counterfactual,
    Effect,
    Flip,
    JuryReport,
    Outcome,
    SeatedSheet,
    SheetVotes,
    Verdict,
)
from app.evidence.jury.sheets import USUAL_SEATS, Condition, check_size, juries_in, jury_for
from app.evidence.jury.stored import JurorModel
from app.tables.spelling import counted

_FLIPS_LISTED = 20
_LONGEST_LISTED = 400
# Seats' votes are shown in this many steps of the scale.
_VOTE_STEPS = 20
_VOTES_AT_ONCE = 2_000_000
# Where the first juries are this near to unanimous, the median of all sides with them: the odds
# against are over a billion to one.
_FIRST_JURIES, _DOUBTFUL_MINORITY = 63, 7


@dataclass(frozen=True)
class _Jury:
    condition: Condition
    # Positions among the simulation's sheets. None of them for the implicit jury.
    sheets: list[int]
    chosen: Integers
    implicit: Integers


class Simulation:
    def __init__(
        self,
        report: JuryReport,
        model: JurorModel,
        seed: int,
        seats: Sequence[int] | None = None,
        *,
        shows_texts: bool = True,
    ) -> None:
        """`seats` replaces the team's: a number for each of its sheets, then each spare one."""
        self.model, self.scale, self._shows_texts = model, report.scale, shows_texts
        self.jurors_differ = bool(report.model and report.model.beats_blind)
        self.sheets = [*report.sheets, *report.spare_sheets]
        if seats is not None:
            self.sheets = [_reseated(*pair) for pair in zip(self.sheets, seats, strict=True)]
        # A spare sheet takes part, in a counterfactual too, only once it has a seat.
        self.juries = [
            self._draw(
                condition,
                [each for each in sheets if each < len(report.sheets) or self.sheets[each].seats],
                seed,
            )
            for condition, sheets in juries_in(self.sheets).items()
        ]

    def _draw(self, condition: Condition, positions: list[int], seed: int) -> _Jury:
        sheets = [self.sheets[position] for position in positions]
        size = sum(sheet.seats for sheet in sheets)
        check_size(size)
        implicit = draw_implicit(self.model.label_shares, size or USUAL_SEATS, seed)
        if not size:
            return _Jury(condition, [], implicit, implicit)
        chosen = draw_juries(sheets, self.model.members[positions], seed)
        return _Jury(condition, positions, chosen, implicit)

    def effect(self) -> Effect:
        items = len(self.model.items)
        chosen, implicit = np.zeros(items), np.zeros(items)
        heard = {}
        for position, jury in enumerate(self.juries):
            own = self.model.juries == position
            if jury.condition:
                heard[jury.condition.phrase] = int(own.sum())
            if jury.sheets:
                chosen[own] = self._rough_medians(self.model.scores[own], jury.chosen)
                implicit[own] = self._rough_medians(self.model.scores[own], jury.implicit)
        is_above = chosen >= self.scale.threshold
        flipped = np.flatnonzero(is_above != (implicit >= self.scale.threshold))
        by_movement = flipped[np.argsort(-np.abs(chosen - implicit)[flipped], kind="stable")]
        # Each text is listed once, however many items have it.
        one_per_text: dict[str, int] = {}
        for item in by_movement:
            one_per_text.setdefault(self.model.texts[item], int(item))
        flips = self._flips(np.array(list(one_per_text.values())[:_FLIPS_LISTED], dtype=int))
        return Effect(
            items=items,
            changed=len(flipped),
            raised=int(is_above[flipped].sum()),
            flips=sorted(flips, key=lambda flip: -abs(flip.chosen - flip.implicit)),
            heard=heard,
        )

    def verdict_on_item(self, number: int) -> Verdict:
        if not 1 <= number <= len(self.model.items):
            raise InputError(
                f"Items are numbered from 1 to {len(self.model.items):,}.", field="item"
            )
        item = number - 1
        jury = self.juries[self.model.juries[item]]
        name, text = self._quote(item)
        verdict = self._verdict(self.model.scores[item], jury, text)
        return verdict.model_copy(update={"number": number, "item": name})

    def verdict_on_text(self, text: str, vector: Sequence[float] | None) -> Verdict:
        """`vector` is the text's, from the encoder that the model was fitted with, if any."""
        scores = self.model.reader.scores([text], None if vector is None else np.array([vector]))
        conditions = [jury.condition for jury in self.juries]
        return self._verdict(scores[0], self.juries[jury_for(conditions, text)], text)

    def _quote(self, item: int) -> tuple[str, str] | tuple[None, None]:
        return (
            (self.model.items[item], self.model.texts[item]) if self._shows_texts else (None, None)
        )

    def _verdict(self, scores: Floats, jury: _Jury, text: str | None) -> Verdict:
        votes = self._votes(scores[None], self.model.coefficients)[:, 0].astype(float)
        median_jury = jury.chosen[np.argsort(votes[jury.chosen].mean(axis=1))[JURIES // 2]]
        seated = iter(votes[median_jury])
        sheets = [
            self._sheet_votes(
                self.sheets[position].name,
                votes[self.model.members[position]],
                [next(seated) for _ in range(self.sheets[position].seats)],
            )
            for position in jury.sheets
        ]
        compares = self.jurors_differ and bool(jury.sheets)
        return Verdict(
            number=None,
            item=None,
            text=text,
            heard_as=jury.condition.phrase if jury.condition else "",
            chosen=self._outcome(votes, jury.chosen),
            implicit=self._outcome(votes, jury.implicit) if compares else None,
            sheets=sheets or [self._sheet_votes("All annotators", votes, list(seated))],
            counterfactual=self._counterfactual(votes, jury) if compares else None,
        )

    def _outcome(self, votes: Floats, juries: Integers) -> Outcome:
        means = votes[juries].mean(axis=1)
        low, median, high = np.percentile(means, [2.5, 50, 97.5]).tolist()
        return Outcome(
            median=median,
            low=low,
            high=high,
            share_above=float(np.mean(means >= self.scale.threshold)),
            is_above=median >= self.scale.threshold,
        )

    def _sheet_votes(self, name: str, group: Floats, seats: list[float]) -> SheetVotes:
        step = (self.scale.highest - self.scale.lowest) / _VOTE_STEPS

        def rounded(vote: float) -> float:
            steps = round((vote - self.scale.lowest) / step)
            return float(f"{self.scale.lowest + step * steps:.12g}")

        low, high = map(rounded, np.percentile(group, [10, 90]))
        return SheetVotes(
            name=name,
            annotators=len(group),
            seats=sorted(map(rounded, seats)),
            low=low,
            high=high,
            share_above=float(np.mean(group >= self.scale.threshold)),
        )

    def _counterfactual(self, votes: Floats, jury: _Jury) -> Counterfactual:
        sheets = [self.sheets[position] for position in jury.sheets]
        before = [sheet.seats for sheet in sheets]
        means = [float(votes[members].mean()) for members in self.model.members[jury.sheets]]
        limits = [sheet.annotators for sheet in sheets]
        after = nearest_crossing(before, means, limits, self.scale.threshold)
        return Counterfactual(
            expected=float(np.average(means, weights=before)),
            expected_after=float(np.average(means, weights=after)) if after else None,
            changes=[
                Change(name=sheet.name, before=sheet.seats, after=seats)
                for sheet, seats in zip(sheets, after or (), strict=False)
            ],
        )

    def _flips(self, items: Integers) -> Iterator[Flip]:
        for position, jury in enumerate(self.juries):
            own = items[self.model.juries[items] == position]
            implicit, chosen = (
                _median(self._means(self.model.scores[own], drawn)).tolist()
                for drawn in (jury.implicit, jury.chosen)
            )
            for place, item in enumerate(own.tolist()):
                name, text = self._quote(item)
                if text and len(text) > _LONGEST_LISTED:
                    text = text[:_LONGEST_LISTED] + "…"
                yield Flip(
                    number=item + 1,
                    item=name,
                    text=text,
                    implicit=implicit[place],
                    chosen=chosen[place],
                )

    def _rough_medians(self, scores: Floats, juries: Integers) -> Floats:
        """Each item's median jury: exact near the threshold, and on the right side elsewhere."""
        medians = np.empty(len(scores))
        at_once = _VOTES_AT_ONCE // (_FIRST_JURIES * juries.shape[1])
        for start in range(0, len(scores), at_once):
            part = scores[start : start + at_once]
            means = self._means(part, juries[:_FIRST_JURIES])
            above = (means >= self.scale.threshold).sum(axis=0)
            doubtful = np.minimum(above, _FIRST_JURIES - above) >= _DOUBTFUL_MINORITY
            found = _median(means)
            found[doubtful] = _median(self._means(part[doubtful], juries))
            medians[start : start + at_once] = found
        return medians

    def _means(self, scores: Floats, juries: Integers) -> Floats:
        """Juries by items."""
        jurors, places = np.unique(juries, return_inverse=True)
        votes = self._votes(scores, self.model.coefficients[jurors])
        total = np.zeros((len(juries), len(scores)), votes.dtype)
        for seat in places.T:
            total += votes[seat]
        total /= juries.shape[1]
        return total

    def _votes(self, scores: Floats, coefficients: Floats) -> Floats:
        """Annotators by items."""
        span = self.scale.highest - self.scale.lowest
        return self.scale.lowest + span * logistic(coefficients @ scores.T)


def _median(means: Floats) -> Floats:
    """For each item, over an odd number of juries. Sorting rows is quicker than `np.median`."""
    return np.asarray(np.sort(np.ascontiguousarray(means.T))[:, len(means) // 2])


def _reseated(sheet: SeatedSheet, seats: int) -> SeatedSheet:
    if seats > sheet.annotators:
        raise InputError(
            f"The sheet “{sheet.name}” matches {counted(sheet.annotators, 'annotator')}, too few "
            f"for {seats:,} seats.",
            field="seats",
        )
    return sheet.model_copy(update={"seats": seats})
