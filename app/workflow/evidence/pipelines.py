"""Supplying evidence in one step, as a program does, with no page on which to look it over."""

from collections.abc import Collection, Mapping
from typing import Any

from app.errors import InputError, Refusal
from app.evidence.cards.importing import OnClash, clashes
from app.evidence.jury import JURY
from app.models.accounts import User
from app.services.database import operation
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.cards.imports import apply_import, read_upload
from app.workflow.evidence.cards.working_copy import open_card
from app.workflow.evidence.computations import Chosen, computed_kind, start_computation
from app.workflow.evidence.jury.authoring import Composition, compute_jury
from app.workflow.evidence.setups import Setup
from app.workflow.proposals.revisions import artifact_of


def import_card(
    actor: User, number: int, artifact_id: int, upload_id: int, on_clash: OnClash | None
) -> None:
    """Call this outside any transaction. Without `on_clash`, a differing answer refuses it all."""
    copy = open_card(actor, number, artifact_id)
    _, reading = read_upload(copy, upload_id)
    clashing = clashes(reading, copy.card)
    if clashing and on_clash is None:
        raise Refusal(
            f"The card has other answers for {', '.join(clashing)}. Say what to do with them.",
            field="on_clash",
        )
    choices = dict.fromkeys(clashing, on_clash or OnClash.KEEP)
    apply_import(actor, number, artifact_id, upload_id, reading, choices)


@operation
def compute(
    actor: User,
    number: int,
    artifact_id: int,
    inputs: Mapping[str, Chosen],
    options: Mapping[str, Any],
) -> None:
    artifact = artifact_of(authorize(actor, number, Right.EDIT), artifact_id)
    kind = computed_kind(artifact)
    _refuse_unknown("inputs", inputs, [each.name for each in kind.inputs])
    _refuse_unknown("options", options, [each.name for each in kind.options])
    if kind is not JURY:
        start_computation(actor, number, artifact_id, inputs, options)
        return
    settled = JURY.settle(options)
    composition = Composition(
        sheets=settled["seats"],
        chosen_by=settled["chosen_by"] or "",
        consulted=settled["consulted"] or "",
    )
    setup = Setup(inputs=dict(inputs), options=dict(options))
    compute_jury(actor, number, artifact_id, setup, composition)


def _refuse_unknown(field: str, given: Collection[str], known: Collection[str]) -> None:
    """A misspelt name would otherwise give figures that the team did not ask for."""
    for name in given:
        if name not in known:
            raise InputError(f"“{name}” is none of its {field}: {', '.join(known)}.", field=field)
