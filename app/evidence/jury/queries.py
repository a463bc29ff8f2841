"""What a page needs at once, but that would bring polars or torch into the web process."""

from typing import Any

from pydantic import BaseModel

from app.evidence.jury import JURY
from app.evidence.jury.roster import Roster
from app.tables.source import TableSource
lazy from app.evidence.jury.labelled import read_labelled
lazy from app.evidence.pretrained import load_encoder
lazy from app.evidence.run import Run


class Query(BaseModel):
    """Either tables whose annotators are to be counted, or a text to encode."""

    sources: dict[str, TableSource] = {}
    options: dict[str, Any]
    text: str | None = None


class Answer(BaseModel):
    roster: Roster | None = None
    vector: list[float] = []


def carry_out(query: Query) -> Answer:
    if query.text is not None:
        vectors = load_encoder(query.options["encoder"]).encode([query.text])
        return Answer(vector=vectors[0].tolist())

    run = Run(query.sources, query.options, roles=JURY.roles(query.options))
    return Answer(roster=read_labelled(run).roster)
