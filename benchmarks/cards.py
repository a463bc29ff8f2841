"""Importing model cards and datasheets: real ones, and the costliest that the limits allow."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from app.errors import InputError
from app.evidence.cards.progress import progress_of
from app.evidence.cards.reading import MAX_CARD_BYTES, read_card
from benchmarks.measuring import Figure, command_cost, cpu_seconds, scaled

_TITLE = "# Model card\n"
_PASSAGE = "## Training data\n\n" + "Posts from a gardening forum, labelled by its members. " * 9


def run() -> Iterator[Figure]:
    if folder := os.environ.get("ESR_REFERENCE_DATA"):
        yield from _real(sorted(Path(folder, "cards").glob("*/*")))
    small, large = (_import_seconds(_repeated(_PASSAGE, size), 5) for size in (10**4, 10**5))
    yield Figure("Import 100 kB of Markdown", 1000 * large, "ms", scaled(300))
    yield Figure("  its time over that of 10 kB", large / small, "x", 12)
    for name, data in _costliest().items():
        yield Figure(name, _import_seconds(data), "s")


def _real(paths: list[Path]) -> Iterator[Figure]:
    seconds = {path: _import_seconds(path.read_bytes(), repeats=3) for path in paths}
    slowest = max(paths, key=seconds.__getitem__)
    mean = sum(seconds.values()) / len(paths)
    yield Figure(f"Import a real file, mean of {len(paths)}", 1000 * mean, "ms")
    yield Figure(f"  the slowest, {slowest.name}", 1000 * seconds[slowest], "ms", scaled(300))
    cost = command_cost("card", slowest, "--json")
    yield Figure("  the same through esr card, with its start", 1000 * cost.cpu_seconds, "ms")


def _costliest() -> dict[str, bytes]:
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    fields = [{"name": f"field {n}", "description": "A column."} for n in range(80_000)]
    return {
        "Import 5 MB of prose": _repeated(_PASSAGE, MAX_CARD_BYTES),
        "Import 5 MB of headings": _repeated("## Uses\nx", MAX_CARD_BYTES),
        "Import Croissant with 80,000 fields": json.dumps(
            {"@type": "Dataset", "recordSet": {"field": fields}}
        ).encode(),
        "Refuse YAML aliases that repeat without end": f"---\na0: &a0 x\n{aliases}---\n".encode(),
    }


def _repeated(passage: str, size: int) -> bytes:
    return (_TITLE + f"{passage}\n\n" * (size // len(passage)))[:size].encode()


def _import_seconds(data: bytes, repeats: int = 1) -> float:
    def work() -> None:
        with suppress(InputError):
            progress_of(read_card(data, "card").as_card())

    return cpu_seconds(work, repeats)
