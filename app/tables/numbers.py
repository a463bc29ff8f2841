"""Numbers as people write them, with a point or a comma."""

import polars as pl

# In these the mark may be decimal, or may separate thousands.
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_THOUSANDS_BY_COMMA = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_THOUSANDS_BY_POINT = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
_THOUSANDS_BY_SPACE = r"^[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?$"


def read_numbers(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The numbers, null where a cell holds none, and which cells could mean two numbers."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() == cells.null_count():
        return plain, pl.repeat(False, len(cells), eager=True)
    is_percentage = cells.str.ends_with("%")
    text = cells.str.strip_suffix("%").str.strip_chars().str.replace_all("−", "-", literal=True)
    text = _without(text, r"[\s'’]", text.str.contains(_THOUSANDS_BY_SPACE))
    either = text.str.contains(_EITHER)
    by_comma = text.str.contains(_THOUSANDS_BY_COMMA) & ~either
    by_point = text.str.contains(_THOUSANDS_BY_POINT) & ~either
    has_comma, has_point = text.str.contains(","), text.str.contains(r"\.")
    # The cells that can be read only one way show how the others are meant.
    comma_is_decimal = (by_point | (has_comma & ~either & ~by_comma)).any()
    point_is_decimal = (by_comma | (has_point & ~either & ~by_point)).any()
    ambiguous = either & has_comma & (point_is_decimal or not comma_is_decimal)
    if by_comma.any() and not comma_is_decimal:
        by_comma, ambiguous = by_comma | (either & has_comma), ambiguous & False
    if comma_is_decimal:
        ambiguous |= either & has_point
    text = _without(_without(text, ",", by_comma), r"\.", by_point)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return (numbers / 100).zip_with(is_percentage, numbers), ambiguous.fill_null(False)


def _without(text: pl.Series, mark: str, where: pl.Series) -> pl.Series:
    return text.str.replace_all(mark, "").zip_with(where, text) if where.any() else text
