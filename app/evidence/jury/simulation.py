"""A composition put to a fitted model: its verdicts, and how many of them it changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.errors import InputError
from app.evidence.jury.arrays import Flags, Floats, logistic
from app.evidence.jury.averages import IMPLICIT, Averages
from app.evidence.jury.counterfactual import nearest_crossing
from app.evidence.jury.drawing import JURIES, draw_implicit, draw_juries
from app.evidence.jury.effect import against_chance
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
from app.evidence.jury.seated import Jury
from app.evidence.jury.sheets import USUAL_SEATS, Condition, check_size, juries_in, jury_for
from app.evidence.jury.stored import JurorModel
from app.tables.spelling import counted

_FLIPS_LISTED = 50
_LONGEST_LISTED = 400
# Seats' votes are shown in this many steps of the scale.
_VOTE_STEPS = 20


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
        self._seed, self._teams_sheets = seed, len(report.sheets)
        self.jurors_differ = bool(report.model and report.model.beats_blind)
        self.sheets = [*report.sheets, *report.spare_sheets]
        if seats is not None:
            self.sheets = [_reseated(*pair) for pair in zip(self.sheets, seats, strict=True)]
        self.juries = [self._seat(*each) for each in juries_in(self.sheets).items()]

    def _seat(self, condition: Condition, rows: list[int]) -> Jury:
        sheets = [self.sheets[row] for row in rows]
        seats = np.array([sheet.seats for sheet in sheets], dtype=int)
        check_size(int(seats.sum()))
        if not seats.any():
            return self._implicit(condition, USUAL_SEATS)
        drawn = draw_juries(sheets, self.model.members[rows], self._seed)
        return Jury(self.scale, condition, rows, seats, drawn)

    def _implicit(self, condition: Condition, seats: int) -> Jury:
        drawn = draw_implicit(self.model.label_shares, seats, self._seed)
        return Jury(self.scale, condition, [IMPLICIT], np.array([seats]), drawn)

    def effect(self) -> Effect:
        model, doubt = self.model, self.model.doubt
        implicit = self.scale.vote(model.averages.means[IMPLICIT])
        chosen = np.choose(model.juries, [jury.votes(model.averages) for jury in self.juries])
        is_above = self.scale.reaches(chosen)
        is_flipped = is_above != self.scale.reaches(implicit)
        is_close = np.zeros_like(is_flipped)
        heard = {}
        for position, jury in enumerate(self.juries):
            own = model.juries == position
            if jury.condition:
                heard[jury.condition.phrase] = int(own.sum())
            if doubt and len(flipped := np.flatnonzero(own & is_flipped)):
                is_close[flipped] = jury.bands(model.averages.on(flipped), doubt)[2]
        changed = int(is_flipped.sum())
        flips = [
            Flip(
                **self._quoted(item, _LONGEST_LISTED),
                implicit=implicit[item],
                chosen=chosen[item],
                is_close=bool(is_close[item]) if doubt else None,
            )
            for item in self._furthest(is_flipped, np.abs(chosen - implicit))
        ]
        return Effect(
            items=len(chosen),
            changed=changed,
            raised=int(is_above[is_flipped].sum()),
            flips=flips,
            heard=heard,
            close=int(is_close.sum()) if doubt else None,
            chance=doubt and against_chance(model, doubt, self.juries, changed, self._seed),
        )

    def _furthest(self, is_flipped: Flags, moves: Floats) -> list[int]:
        flipped = np.flatnonzero(is_flipped)
        by_movement: list[int] = flipped[np.argsort(-moves[flipped], kind="stable")].tolist()
        if len(by_movement) <= _FLIPS_LISTED:
            return by_movement
        # A list that must be cut has no room for the same text twice.
        one_per_text: dict[str, int] = {}
        for item in by_movement:
            one_per_text.setdefault(self.model.texts[item], item)
        return list(one_per_text.values())[:_FLIPS_LISTED]

    def _quoted(self, item: int, longest: int | None = None) -> dict[str, Any]:
        if not self._shows_texts:
            return {"number": item + 1, "item": None, "text": None}
        text = self.model.texts[item]
        if longest and len(text) > longest:
            text = text[:longest] + "…"
        return {"number": item + 1, "item": self.model.items[item], "text": text}

    def verdict_on_item(self, number: int) -> Verdict:
        model, item = self.model, number - 1
        if not 0 <= item < len(model.items):
            raise InputError(f"Items are numbered from 1 to {len(model.items):,}.", field="item")
        jury, averages = self.juries[model.juries[item]], model.averages.on(np.array([item]))
        return self._verdict(model.scores[item], averages, jury, self._quoted(item))

    def verdict_on_text(self, text: str, vector: Sequence[float] | None) -> Verdict:
        """`vector` is the text's, from the encoder that the model was fitted with, if any."""
        typed: dict[str, Any] = {"number": None, "item": None, "text": text}
        if self.model.familiarity.is_unlike([text])[0]:
            return Verdict(**typed)
        scores = self.model.reader.scores([text], None if vector is None else np.array([vector]))
        jury = self.juries[jury_for([jury.condition for jury in self.juries], text)]
        return self._verdict(scores[0], self.model.averages_on(scores), jury, typed)

    def _verdict(
        self, scores: Floats, averages: Averages, jury: Jury, quoted: dict[str, Any]
    ) -> Verdict:
        votes = self.scale.vote(logistic(self.model.coefficients @ scores).astype(float))
        seated = votes[jury.drawn[np.argsort(votes[jury.drawn].mean(axis=1))[JURIES // 2]]]
        verdict = Verdict(
            **quoted,
            heard_as=jury.condition.phrase if jury.condition else "",
            chosen=self._outcome(votes, averages, jury),
        )
        if jury.rows == [IMPLICIT]:
            verdict.sheets = [self._sheet_votes("All annotators", votes, seated)]
            return verdict
        verdict.sheets = [
            self._sheet_votes(self.sheets[row].name, votes[self.model.members[row]], seats)
            for row, seats in zip(jury.rows, np.split(seated, jury.seats.cumsum()), strict=False)
            if len(seats) or row < self._teams_sheets
        ]
        if self.jurors_differ:
            implicit = self._implicit(jury.condition, len(seated))
            verdict.implicit = self._outcome(votes, averages, implicit)
            verdict.counterfactual = self._counterfactual(averages, jury)
        return verdict

    def _outcome(self, votes: Floats, averages: Averages, jury: Jury) -> Outcome:
        expected, drawn = jury.votes(averages).item(), votes[jury.drawn].mean(axis=1)
        fewest, median, most = np.percentile(drawn, [2.5, 50, 97.5]).tolist()
        low, high, is_close = fewest, most, None
        if self.model.doubt:
            low, high, is_close = (each.item() for each in jury.bands(averages, self.model.doubt))
        return Outcome(
            expected=expected,
            is_above=self.scale.reaches(expected),
            low=low,
            high=high,
            is_close=is_close,
            median=median,
            drawn=(fewest, most),
            share_above=float(self.scale.reaches(drawn).mean()),
        )

    def _sheet_votes(self, name: str, group: Floats, seats: Floats) -> SheetVotes:
        def rounded(votes: Floats) -> list[float]:
            step = self.scale.span / _VOTE_STEPS
            return sorted(
                self.scale.rounded(vote, step, self.scale.lowest) for vote in votes.tolist()
            )

        low, high = rounded(np.percentile(group, [10, 90]))
        return SheetVotes(
            name=name,
            annotators=len(group),
            seats=rounded(seats),
            low=low,
            high=high,
            share_above=float(self.scale.reaches(group).mean()),
        )

    def _counterfactual(self, averages: Averages, jury: Jury) -> Counterfactual:
        """Over every sheet to which a reader could move a seat."""
        sheets = [self.sheets[row] for row in jury.rows]
        votes = self.scale.vote(averages.means[jury.rows, 0]).tolist()
        limits = [sheet.annotators for sheet in sheets]
        after = nearest_crossing(jury.seats.tolist(), votes, limits, self.scale)
        return Counterfactual(
            expected=jury.votes(averages).item(),
            expected_after=float(np.average(votes, weights=after)) if after else None,
            changes=[
                Change(name=sheet.name, before=sheet.seats, after=seats)
                for sheet, seats in zip(sheets, after or (), strict=False)
                if sheet.seats or seats
            ],
        )


def _reseated(sheet: SeatedSheet, seats: int) -> SeatedSheet:
    if seats > sheet.annotators:
        raise InputError(
            f"The sheet “{sheet.name}” matches {counted(sheet.annotators, 'annotator')}, too few "
            f"for {seats:,} seats.",
            field="seats",
        )
    return sheet.model_copy(update={"seats": seats})
