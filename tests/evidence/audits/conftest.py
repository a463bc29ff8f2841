import json

import pytest

from tests.support.client import pdf_text


@pytest.fixture
def write(tmp_path):
    """Write a file of lines, each text or a tuple of cells."""

    def written(*lines, name="table.csv"):
        joined = (line if isinstance(line, str) else ",".join(map(str, line)) for line in lines)
        (tmp_path / name).write_text("\n".join(joined) + "\n", encoding="utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def audit(esr):
    """The JSON that an audit prints."""

    def printed(*arguments):
        result = esr("audit", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return printed


@pytest.fixture
def refusal(esr):
    """The message with which an audit refuses its input."""

    def message(*arguments):
        result = esr("audit", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr

    return message


@pytest.fixture
def paper(esr, tmp_path):
    """The text of an audit's PDF."""

    def drawn(*arguments):
        result = esr("audit", *arguments, "--pdf", tmp_path / "audit.pdf")
        assert result.exit_code == 0, result.stderr
        return pdf_text((tmp_path / "audit.pdf").read_bytes())

    return drawn
