"""A model that does nothing treats every group alike, and must not pass for fair."""

import polars as pl

# Short of all, so that a few odd rows do not hide it.
NEARLY_ALL = 0.9


def holds_nearly_always(holds: pl.Series, groups: pl.Series | None = None) -> bool:
    """In every group, since what befalls some groups only is a difference between them."""
    shares = pl.DataFrame({"holds": holds, "group": groups}).group_by("group").mean()["holds"]
    return bool((shares >= NEARLY_ALL).all())


def is_one_text(texts: pl.Series, groups: pl.Series | None = None) -> bool:
    """Whether one text, or a blank, fills nearly all the rows."""
    written = texts.fill_null("").str.to_lowercase()
    return len(texts) > 1 and holds_nearly_always(written == written.mode().sort()[0], groups)
