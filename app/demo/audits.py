"""Fictional files for the audits, about a model that sorts tenants' requests for repairs."""

import random
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from typing import Any

from app.models.accounts import User
from app.models.proposals import Purpose
from app.tables.writing import write_csv
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.uploads import upload_file

# Each language's share of tenants, and how well the model tells their urgent requests apart.
_LANGUAGES = {"English": (0.6, 0.40), "Polish": (0.2, 0.34), "Somali": (0.2, 0.18)}
_ROOMS = ("kitchen", "bathroom", "hall", "bedroom")
_FAULTS = ("tap", "heater", "window", "light", "lock", "ceiling")
_MISHEARD = {"English": 0.04, "Polish": 0.08, "Somali": 0.17}


def supply_audits(actor: User, number: int) -> None:
    """Start four audits of a proposal that `actor` may edit. The worker finishes them."""
    grouped = {"group": ["first language"], "truth": "urgent", "favourable": "positive"}
    grouped["outcome"] = "urgent"
    _start(actor, number, "groups", "decisions", fictional_decisions(), grouped)
    _start(actor, number, "pairs", "outputs", fictional_outputs(), {"baseline": "Mr Clarke"})
    _start(actor, number, "annotators", "labels", fictional_ratings(), {"threshold": 1})
    _start(actor, number, "texts", "texts", fictional_transcripts(), {})


def _start(
    actor: User, number: int, kind: str, input_name: str, table: bytes, options: Mapping[str, Any]
) -> None:
    name = f"fictional-{input_name}.csv"
    upload = upload_file(actor, number, Purpose.TABLE, name, BytesIO(table))
    artifact = add_artifact(actor, number, kind)
    start_computation(actor, number, artifact.id, {input_name: Chosen(upload.id)}, options)


def fictional_decisions(requests: int = 2400) -> bytes:
    def rows(chance: random.Random) -> Iterator[list[object]]:
        shares = [share for share, _ in _LANGUAGES.values()]
        for language in chance.choices(list(_LANGUAGES), shares, k=requests):
            is_urgent = chance.random() < 0.3
            score = chance.gauss(0.3 + is_urgent * _LANGUAGES[language][1], 0.15)
            yield [language, "yes" if is_urgent else "no", _probability(score)]

    return _table(["first language", "urgent", "score"], rows)


def fictional_outputs(requests: int = 300) -> bytes:
    def rows(chance: random.Random) -> Iterator[list[object]]:
        for request in range(requests):
            urgency = chance.random()
            for signed, shift in (("Mr Clarke", 0), ("Ms Clarke", -0.004), ("Mr Warsame", -0.05)):
                yield [
                    f"request-{request}",
                    signed,
                    _probability(chance.gauss(urgency + shift, 0.01)),
                ]

    return _table(["pair", "variant", "output"], rows)


def fictional_ratings(annotators: int = 40) -> bytes:
    def rows(chance: random.Random) -> Iterator[list[object]]:
        for annotator in range(annotators):
            lean = chance.choice((0, 0, 0, 0.4, 1.2))
            for request in range(12):
                urgency = chance.uniform(2, 5)
                for wording, shift in (("fluent", 0), ("halting", -lean)):
                    label = min(max(round(chance.gauss(urgency + shift, 0.2)), 1), 5)
                    yield [f"annotator-{annotator}", f"request-{request}", wording, label]

    return _table(["annotator", "pair", "variant", "label"], rows)


def fictional_transcripts(calls: int = 360) -> bytes:
    def rows(chance: random.Random) -> Iterator[list[object]]:
        for call, language in enumerate(chance.choices(list(_MISHEARD), k=calls)):
            said = (
                f"the {chance.choice(_FAULTS)} in the {chance.choice(_ROOMS)} of flat "
                f"{chance.randint(1, 400)} has been broken for {chance.randint(2, 30)} days"
            )
            heard = (
                chance.choice(_FAULTS) if chance.random() < _MISHEARD[language] else word
                for word in said.split()
            )
            yield [language, f"{language}-{call % 20}", " ".join(heard), said]

    return _table(["group", "speaker", "text", "reference"], rows)


def _probability(value: float) -> float:
    return round(min(max(value, 0), 1), 4)


def _table(header: list[str], rows: Callable[[random.Random], Iterator[list[object]]]) -> bytes:
    return write_csv(header, rows(random.Random(0)), for_excel=False)
