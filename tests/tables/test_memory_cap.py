import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces ulimit -v.")


@pytest.mark.full
@pytest.mark.parametrize("command", ["deconvolve", "jury"])
def test_parquet_that_unpacks_to_3_gb_is_refused_in_1_gb_of_address_space(tmp_path, command):
    path = tmp_path / "labels.parquet"
    pl.select(text=pl.repeat("x" * 10_000, 300_000, dtype=pl.Categorical)).write_parquet(path)
    esr = Path(sys.executable).with_name("esr")
    finished = subprocess.run(
        ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh", esr, command, path],
        # Each thread has its stack and buffers, so more cores would need a higher cap.
        env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 2
    assert "over the limit of 200 MB once unpacked" in finished.stderr
