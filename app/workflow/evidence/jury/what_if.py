"""Trying other seats, or any text, on a fitted model. The team's artifact is never changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from app.errors import InputError, NotFound, Refusal
from app.evidence.jury import JURY
from app.evidence.jury.queries import Query
from app.evidence.jury.results import Effect, JuryReport, SeatedSheet, Verdict
from app.evidence.jury.wording import effect_in_words
from app.evidence.report import Provenance
from app.models.review.panel import NewConcern
from app.services import files
from app.tables.spelling import counted
from app.workflow.core.access import Access, Right
from app.workflow.evidence.artifacts import Shown, can_raise_concerns, show_evidence
from app.workflow.evidence.audits import allowed_models
from app.workflow.evidence.jury.queries import answer_to
from app.workflow.evidence.purged import require_unpurged
lazy from app.evidence.jury.simulation import Simulation
lazy from app.evidence.jury.stored import MODEL_FILE, JurorModel

_ITEMS_FOUND = 10
# A dataclass evaluates its annotations, which would import NumPy. An alias stays unevaluated.
type _Model = JurorModel


@dataclass(frozen=True)
class FittedJury:
    shown: Shown
    report: JuryReport
    provenance: Provenance
    model: _Model

    @property
    def sheets(self) -> list[SeatedSheet]:
        """All that can be given seats. Nobody can add to them, so nobody can be singled out."""
        return [*self.report.sheets, *self.report.spare_sheets]

    @property
    def withheld(self) -> list[str]:
        """The attributes that the report describes, but that no sheet has."""
        offered = {attribute for sheet in self.sheets for attribute in sheet.attributes}
        return [attribute for attribute in self.report.group_sizes if attribute not in offered]

    def simulation(self, seats: Sequence[int]) -> Simulation:
        seed, shows_texts = self.provenance.seed, self.shown.shows_texts
        return Simulation(self.report, self.model, seed, seats, shows_texts=shows_texts)

    def teams_effect(self) -> Effect | None:
        """The first version of the method counted by another rule, so its count is made again."""
        if self.model.doubt:
            return self.report.effect
        return self.simulation([sheet.seats for sheet in self.sheets]).effect()

    def verdict_on_text(self, simulation: Simulation, text: str) -> Verdict:
        """With an encoder this takes some seconds. Call it outside any transaction."""
        if not (encoder := self.provenance.options["encoder"]):
            return simulation.verdict_on_text(text, None)
        if encoder not in allowed_models():
            raise InputError(
                "A typed text needs the sentence encoder that this model was fitted with, which "
                "this server no longer offers. The table's own items still work.",
                field="text",
            )
        try:
            vector = answer_to(Query(options={"encoder": encoder}, text=text)).vector
        except Refusal as refusal:
            raise InputError(str(refusal), field="text") from refusal
        return simulation.verdict_on_text(text, vector)

    def find_items(self, wanted: str) -> list[tuple[int, str]]:
        """The number and text of the item with this id, or else of the first with these words."""
        if not self.shown.shows_texts:
            return []
        items, texts = self.model.items, self.model.texts
        if wanted in items:
            return [(items.index(wanted) + 1, texts[items.index(wanted)])]
        words = wanted.casefold().split()
        found = (
            (number, text)
            for number, text in enumerate(texts, start=1)
            if all(word in text.casefold() for word in words)
        )
        return list(islice(found, _ITEMS_FOUND))


def fitted_jury(access: Access, artifact_id: int, revision_number: int | None) -> FittedJury:
    access.require(Right.READ)
    shown = show_evidence(access, artifact_id, revision_number)
    evidence = shown.evidence
    if evidence.kind != JURY.key or MODEL_FILE not in evidence.outputs or not evidence.provenance:
        raise NotFound
    require_unpurged(access.proposal, evidence)
    model = _load(files.path_of(evidence.outputs[MODEL_FILE]))
    return FittedJury(shown, JuryReport.model_validate(evidence.result), evidence.provenance, model)


@lru_cache(maxsize=4)
def _load(path: Path) -> JurorModel:
    return JurorModel.load(path)


def concern_about(access: Access, jury: FittedJury, seats: Sequence[int], url: str) -> NewConcern:
    """A concern for the reader to reword, with the jury at `url` attached."""
    if not can_raise_concerns(access, jury.shown.revision):
        raise Refusal("A jury can be attached only to your review of the revision under review.")
    simulation = jury.simulation(seats)
    seated = [
        f"{sheet.seats} for {sheet.name}"
        + (f", on {sheet.condition.phrase}" if sheet.condition else "")
        for sheet in simulation.sheets
        if sheet.seats
    ]
    text = f"Consider a jury with these seats: {'; '.join(seated) or 'those of the implicit jury'}."
    if simulation.jurors_differ:
        text += " " + effect_in_words(simulation.effect(), jury.report.scale)
    main = sum(sheet.seats for sheet in simulation.sheets if not sheet.condition)
    title = f"Another jury, of {counted(main, 'seat')}" if main else "The implicit jury"
    return NewConcern(
        text=text,
        subject=f"evidence:{jury.shown.entry.artifact_id}",
        attachment={"title": title, "url": url, "seats": list(seats)},
    )
