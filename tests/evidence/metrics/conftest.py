import csv

import polars as pl
import pytest

from app.demo.labels import fictional_labels
from app.evidence import calibration
from app.evidence.metrics import METRIC_REPORT
from app.evidence.run import Run
from app.tables.source import TableSource


@pytest.fixture(scope="session")
def report_on(tmp_path_factory):
    """Compute a report. A table is CSV text with `;` between rows, or rows under `header`."""
    folder = tmp_path_factory.mktemp("metrics")

    def source(name, table, header):
        path = folder / f"{name}.csv"
        if isinstance(table, str):
            table = [row.strip().split(",") for row in table.split(";")]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *table])
        return TableSource(path, path.name)

    def compute(labels, header="item,annotator,label", scores=None, seed=0, **options):
        sources = {"labels": source("labels", labels, header)}
        if scores:
            sources["predictions"] = source("scores", scores, "item,score")
        return METRIC_REPORT.compute(Run(sources, METRIC_REPORT.settle(options), seed))

    return compute


@pytest.fixture(scope="session")
def forum_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("forum") / "forum.csv"
    path.write_bytes(fictional_labels())
    return path


@pytest.fixture(scope="session")
def forum_report(forum_file):
    options = METRIC_REPORT.settle({"group": ["membership", "age"]})
    return METRIC_REPORT.compute(Run({"labels": TableSource(forum_file, "forum.csv")}, options))


@pytest.fixture(scope="session")
def measured():
    """Compute a report from a data frame."""
    return lambda labels, **options: calibration.report_on(
        METRIC_REPORT, calibration.Sample({"labels": labels}, options)
    )


@pytest.fixture
def popquorn(reference_data):
    labels, scores = (
        pl.read_csv(reference_data / "popquorn" / name) for name in ("labels.csv", "scores.csv")
    )
    return labels.join(scores, on="instance_id", maintain_order="left").select(
        "score",
        "race",
        "age",
        item="instance_id",
        annotator="user_id",
        label=(pl.col("offensiveness") >= 3).cast(int),
    )
