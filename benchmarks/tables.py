"""Reading tables in each format, writing them, and refusing those past a limit."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from app.tables.reading import read_table
from app.tables.source import MAX_COLUMNS, MAX_ROWS, Layout, TableSource
from app.tables.writing import write_csv, write_xlsx
from benchmarks.measuring import Figure, command_cost, cpu_seconds, scaled


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        # First, since a child's peak memory starts from its parent's.
        yield from _refusing(path)
        yield from _reading(path)
    rows = _labels(100_000).rows()
    seconds = cpu_seconds(lambda: write_csv(["item", "annotator", "label", "score"], rows), 3)
    yield Figure("Write 100,000 rows as CSV", seconds, "s")


def _labels(rows: int) -> pl.DataFrame:
    row = pl.int_range(rows)
    return pl.select(
        item=pl.format("q{}", row // 5),
        annotator=pl.format("a{}", row % 997),
        label=row.hash() % 2,
        score=(row // 5).hash() % 10**6 / 10**6,
    )


def _reading(path: Path) -> Iterator[Figure]:
    def read(name: str, target: float | None = None, layout: Layout = Layout.LONG) -> Figure:
        seconds = cpu_seconds(lambda: read_table(TableSource(path, "table", layout=layout)))
        return Figure(f"Read {name}", seconds, "s", target and scaled(target))

    small, large = _labels(100_000), _labels(1_000_000)
    small.write_csv(path)
    yield read("100,000 rows of CSV")
    large.write_csv(path)
    yield read("a million rows of CSV", 2)
    large.write_csv(path, quote_style="always", separator=";")
    yield read("a million rows of CSV, every cell quoted", 2)
    large.write_parquet(path)
    yield read("a million rows of Parquet", 2)
    large.write_ndjson(path)
    yield read("a million rows of JSON Lines")
    path.write_bytes(write_xlsx(small.columns, small.rows()))
    yield read("100,000 rows of XLSX")
    row = pl.int_range(10_000)
    pl.select(item=row, **{f"a{each}": row.hash(each) % 5 for each in range(100)}).write_csv(path)
    yield read("a million labels in annotator columns", 2, Layout.ANNOTATOR_COLUMNS)


def _refusing(path: Path) -> Iterator[Figure]:
    def refuse(name: str) -> Iterator[Figure]:
        cost = command_cost("deconvolve", path)
        if cost.exit_code != 2:
            raise RuntimeError(f"{name} was not refused.")
        yield Figure(f"Refuse {name}", cost.cpu_seconds, "s", scaled(5))
        yield Figure(f"Refuse {name}, peak memory", cost.peak_megabytes, "MB", 1000)

    def write(opening: str, line: str, lines: int) -> None:
        with path.open("w", encoding="utf-8") as stream:
            stream.write(opening)
            stream.writelines(line * 1000 for _ in range(lines // 1000))

    write("item,annotator,label\n", 'item-000001,"annotator 🙂",yes\n', MAX_ROWS + 1000)
    yield from refuse("too many rows of CSV")
    write("", json.dumps({"item": "q1", "label": "yes"}) + "\n", MAX_ROWS + 1000)
    yield from refuse("too many rows of JSON Lines")
    write("", "1," * MAX_COLUMNS + "1\n", 45_000)
    yield from refuse("too many columns")
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        sheet.writelines(b" " * 10**6 for _ in range(300))
    yield from refuse("a workbook of 300 MB unpacked")
    text = pl.repeat("x" * 10_000, 300_000, dtype=pl.Categorical)
    pl.select(text=text).write_parquet(path)
    yield from refuse("Parquet of 3 GB unpacked")
