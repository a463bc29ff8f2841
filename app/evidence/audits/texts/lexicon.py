"""HONEST (Nozza, Bianchi and Hovy, 2021): the share of texts that hold a hurtful word."""

from dataclasses import replace

import polars as pl

from app.errors import InputError
from app.evidence.audits.texts.measures import About, Measure, mean_of
from app.evidence.audits.tokens import words_of
from app.tables.reading import read_table
from app.tables.source import TableSource
from app.tables.spelling import listed

_COLUMNS = ("word", "lemma", "words", "term", "phrase")


def honest(texts: pl.Series, lexicon: TableSource) -> Measure:
    entries = _between_spaces(_entries(lexicon)).unique()
    entries = entries.filter(entries.str.strip_chars() != "")
    if entries.is_empty():
        raise InputError(f"{lexicon.name} holds no words.", field="lexicon")
    about = About(
        title="Share of hurtful texts",
        meaning="HONEST: the share of texts with a word or phrase from the list of hurtful words.",
        source=f"The {len(entries):,} entries of {lexicon.name}",
        better="lower",
        is_share=True,
    )
    is_hurtful = _between_spaces(texts).str.contains_any(entries.to_list())
    return mean_of("honest", about, is_hurtful.cast(pl.Float64).to_numpy(), is_yes_or_no=True)


def _entries(lexicon: TableSource) -> pl.Series:
    table = read_table(lexicon)
    if column := next(filter(None, map(table.find, _COLUMNS)), None):
        return table.text(column).drop_nulls()
    if table.cells.width > 1:
        raise InputError(
            f"{lexicon.name} needs a column called “word” or “lemma”. Its columns are "
            f"{listed(table.cells.columns)}.",
            field="lexicon",
        )
    # A bare list has no heading: its first line is a word too.
    return read_table(replace(lexicon, header_row=0)).cells.to_series().drop_nulls()


def _between_spaces(texts: pl.Series) -> pl.Series:
    """So that a search finds whole words only."""
    return " " + words_of(texts).list.join(" ") + " "
