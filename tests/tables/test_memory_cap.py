import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
import pytest

from tests.support.server import eventually

ESR = Path(sys.executable).with_name("esr")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces ulimit -v.")


@pytest.mark.full
@pytest.mark.parametrize("command", ["deconvolve", "jury"])
def test_parquet_that_unpacks_to_3_gb_is_refused_in_1_gb_of_address_space(tmp_path, command):
    path = tmp_path / "labels.parquet"
    pl.select(text=pl.repeat("x" * 10_000, 300_000, dtype=pl.Categorical)).write_parquet(path)
    finished = capped("-v 1000000", command, path)
    assert finished.returncode == 2
    assert "over the limit of 200 MB once unpacked" in finished.stderr


def labels_with_texts(path, items):
    row = pl.int_range(5 * items)
    pl.select(
        item=row // 5,
        annotator=row * 7 % 2000,
        label=(row // 5 % 7 > row % 5).cast(int),
        text=pl.format("{}" + " some words of a comment" * 6, row // 5),
    ).write_csv(path)
    return path


def capped(cap, *arguments):
    command = ["sh", "-c", f'ulimit {cap} && exec "$@"', "sh", ESR, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.full
def test_a_table_of_144_mb_is_computed_in_1_gb(tmp_path):
    path = labels_with_texts(tmp_path / "labels.csv", 180_000)
    assert path.stat().st_size > 144_000_000
    finished = capped("-v 1000000", "deconvolve", path, "--json")
    assert (finished.returncode, json.loads(finished.stdout)["labels"]) == (0, 900_000)


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "cap"),
    [("deconvolve", "-v 614400"), ("jury", "-d 307200"), ("audit annotators", "-v 204800")],
)
def test_a_command_says_how_much_memory_it_had(tmp_path, command, cap):
    finished = capped(cap, *command.split(), labels_with_texts(tmp_path / "labels.csv", 100_000))
    flag, kilobytes = cap.split()
    (message,) = finished.stderr.splitlines()
    assert finished.returncode == 2
    assert f"more memory than the {int(kilobytes) // 1024} MB that “ulimit {flag}”" in message


@pytest.fixture
def stuck(tmp_path):
    """A command that waits to open its table, and the process in which it does."""
    os.mkfifo(tmp_path / "labels.csv")
    arguments = [ESR, "deconvolve", tmp_path / "labels.csv"]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as command:
        try:
            yield command, eventually(command.children)[0]
        finally:
            with suppress(psutil.NoSuchProcess):
                command.kill()


@pytest.mark.full
def test_a_command_that_is_killed_as_in_a_container_says_so(stuck):
    command, computing = stuck
    computing.kill()
    assert "MB, as it does when memory runs out" in command.stderr.read()
    assert command.wait() == 2


@pytest.mark.full
def test_the_work_ends_with_its_command(stuck):
    command, _ = stuck
    command.terminate()
    # The stream ends only when both processes have.
    assert command.stderr.read() == ""
