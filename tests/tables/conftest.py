import pytest

from app.tables.reading import read_table
from app.tables.source import TableSource


@pytest.fixture
def source(tmp_path):
    """A file as it is stored: with no extension."""

    def write(content, **reading):
        path = tmp_path / "stored"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return TableSource(path, "labels", **reading)

    return write


@pytest.fixture
def read(source):
    return lambda content, roles=None, **reading: read_table(source(content, **reading), roles)
