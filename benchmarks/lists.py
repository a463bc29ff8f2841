"""The list, search, ranking and exports, at 2,000 proposals and then at 20,000 over ten rounds."""

from collections.abc import Iterator

from flask import Flask

from app.demo.funder import Funder
from app.workflow.accounts import find_user
from benchmarks.measuring import Figure, scaled
from benchmarks.population import RARE_WORD, client_of, grow_to, installation, request_milliseconds

# Each with who asks, its address, and its target and peer on the reference machine.
PAGED = {
    "List": ("officer", "/proposals", 20, 135),
    "List, by title, page 20": ("officer", "/proposals?sort=title&page=20", 20, 135),
    "List, for a merit reviewer": ("reviewer0", "/proposals", 20, 135),
    "List, for a PI": ("pi0", "/proposals", 20, 135),
    "List, for the chair": ("chair", "/proposals", 20, 135),
    "Search, 100 hits in a round": ("officer", f"/proposals?q={RARE_WORD}&round=1", 30, 64),
    "Search, 100 hits in every round": ("officer", f"/proposals?q={RARE_WORD}", 30, 64),
}
EXPORTS = {
    "CSV of all proposals": ("/proposals.csv", 60, 120),
    "CSV of 6,000 merit reviews": ("/merit-reviews.csv", 155, 310),
}
WITHOUT_A_PEER = {
    "List of all rounds at once": "/proposals?round=",
    "Search for a word in every abstract": "/proposals?q=the",
    "Ranking of a round": "/rounds/1/ranking",
}


def run() -> Iterator[Figure]:
    with installation() as (app, funder):
        grow_to(funder, 2000)
        small = {name: _paged(app, name) for name in PAGED}
        for name, (*_, target, peer) in PAGED.items():
            yield Figure(f"{name}, 2,000", small[name], "ms", scaled(target), scaled(peer))
        officer = client_of(app, funder.officer)
        for name, (url, target, peer) in EXPORTS.items():
            yield Figure(
                name, request_milliseconds(officer, url), "ms", scaled(target), scaled(peer)
            )
        yield from _without_a_peer(app, funder, "2,000")
        grow_to(funder, 20_000)
        for name in PAGED:
            yield Figure(f"{name}, 20,000", _paged(app, name), "ms", 2 * small[name])
        yield from _without_a_peer(app, funder, "20,000")


def _paged(app: Flask, name: str) -> float:
    login, url, *_ = PAGED[name]
    return request_milliseconds(client_of(app, find_user(f"{login}@example.org")), url)


def _without_a_peer(app: Flask, funder: Funder, size: str) -> Iterator[Figure]:
    officer = client_of(app, funder.officer)
    for name, url in WITHOUT_A_PEER.items():
        yield Figure(f"{name}, {size}", request_milliseconds(officer, url, repeats=10), "ms")
