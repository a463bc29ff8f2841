from hypothesis import given
from hypothesis import strategies as st

from app.workflow.proposals.comparisons.passages import passages_in
from app.workflow.proposals.comparisons.words import Change, Differ

TEXTS = st.lists(st.sampled_from(["we", "will", "not", "publish", "0.82", "数", "据", "\n"])).map(
    " ".join
)


def marked(before, after, differ=None):
    marks = {Change.KEPT: "{}", Change.REMOVED: "[-{}]", Change.ADDED: "[+{}]", Change.SKIPPED: "…"}
    pieces = (differ or Differ()).compare(before, after)
    return " ".join(marks[piece.change].format(piece.text.strip()) for piece in pieces)


def words_without(pieces, change):
    return " ".join(piece.text for piece in pieces if piece.change != change).split()


@given(TEXTS, TEXTS, st.sampled_from([0, 10**6]))
def test_the_pieces_hold_both_texts(before, after, budget):
    pieces = Differ(budget).compare(before, after)
    assert bool(pieces) == (before.split() != after.split())
    if pieces:
        assert words_without(pieces, Change.ADDED) == before.split()
        assert words_without(pieces, Change.REMOVED) == after.split()


def test_whole_words_and_figures_are_marked():
    assert marked(
        "It scores 0.82 and we will publish.", "It scores 0.70 and we will not publish."
    ) == ("It scores [-0.82] [+0.70] and we will [+not] publish.")
    assert marked("A group votes.", "A group, by lot, votes.") == "A group [+, by lot,] votes."
    assert marked("我们收集数据", "我们删除数据") == "我们 [-收集] [+删除] 数据"


def test_long_unchanged_stretches_are_skipped():
    middle = " ".join(f"w{number}" for number in range(200))
    shown = marked(f"old {middle} old", f"new {middle} new").split()
    assert (shown.count("…"), len(shown)) == (1, 55)


def test_past_its_budget_a_changed_stretch_is_replaced_whole():
    texts, differ = ("start one kept two end", "start uno kept dos end"), Differ(pairs=9)
    assert marked(*texts, differ) == "start [-one] [+uno] kept [-two] [+dos] end"
    assert marked(*texts, differ) == "start [-one kept two] [+uno kept dos] end"


def test_drawn_evidence_is_read_by_heading_and_row_without_charts():
    passages = passages_in(
        "<p>Reads &lt;well&gt;.</p><h3>By\n group</h3><figure>Old<svg></svg>0.5</figure>"
        "<table><tr><th>Old</th><td>0.61</td></tr><tr><th>Young</th><td>0.90</td></tr></table>"
        "<h3>By group</h3><p>Again</p>"
    )
    assert [(each.label, each.text) for each in passages.values()] == [
        ("Summary", "Reads <well>."),
        ("By group", "Old · 0.61\nYoung · 0.90"),
        ("By group", "Again"),
    ]
