import csv
import json
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard, ModelCard

from tests.evidence.cards.checks import passes_mlcroissant, words_lost
from tests.support.client import pdf_text

FILES = Path(__file__).parent / "files"


@pytest.fixture
def printed(esr):
    return lambda path, *more: json.loads(esr("card", path, "--json", *more).stdout)


def test_a_model_card_is_printed_by_section(printed):
    found = printed(FILES / "model_card.md")
    assert found["kind"] == "model-card"
    assert found["missing"] == ["factors", "metrics"]
    assert found["sections"]["factors"] == ""
    assert "| AUC | 0.98 |" in found["sections"]["quantitative_analyses"]
    assert "We began in a boathouse." in found["unmapped"]


def test_a_datasheet_is_printed_by_question(printed):
    found = printed(FILES / "datasheet.md")
    assert found["kind"] == "datasheet"
    assert found["answers"]["ethics_review"] == "No review took place."
    assert found["answers"]["revoking_consent"] == ""
    assert "revoking_consent" in found["missing"]


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_no_word_is_lost(printed, path):
    assert words_lost(path, printed(path)) == set()


def test_the_kind_can_be_given_where_the_file_does_not_tell(esr, printed, tmp_path):
    (path := tmp_path / "notes.md").write_text("## Licence\nMIT")
    refused = esr("card", path)
    assert (refused.exit_code, "--kind" in refused.stderr) == (2, True)
    assert printed(path, "--kind", "datasheet")["answers"]["licence"] == "MIT"


def test_it_says_when_a_card_is_not_unicode(esr, printed, tmp_path):
    (path := tmp_path / "card.md").write_text("# Datasheet\n## Licence\n© Zoë", encoding="cp1252")
    assert printed(path)["answers"]["licence"] == "© Zoë"
    assert "Note: card.md was read as Windows-1252." in esr("card", path).stderr


def test_a_model_card_cannot_be_croissant(esr):
    refused = esr("card", FILES / "model_card.md", "--to", "croissant")
    assert (refused.exit_code, "describes data sets" in refused.stderr) == (2, True)


def test_it_lists_what_is_left_and_writes_a_pdf(esr, tmp_path):
    result = esr("card", FILES / "toolkit.json", "--pdf", tmp_path / "card.pdf")
    assert "Unanswered: What should it not be used for?" in result.stdout
    assert "accuracy 0.84 women" in pdf_text((tmp_path / "card.pdf").read_bytes())


@pytest.mark.full
def test_real_files_lose_no_word_and_export_validly(esr, printed, reference_data):
    paths = sorted((reference_data / "cards").glob("*/*"))
    assert len(paths) >= 25
    for path in paths:
        found, markdown = printed(path), esr("card", path, "--to", "markdown").stdout
        assert words_lost(path, found) == set(), path.name
        if path.parent.name in ("datasheets", "croissant"):
            assert DatasetCard(markdown).text, path.name
            assert passes_mlcroissant(esr("card", path, "--to", "croissant").stdout).name
        else:
            parsed = ModelCard(markdown).data.eval_results or []
            assert len(parsed) == len(found["results"]), path.name


@pytest.mark.full
def test_real_model_cards_fill_the_sections_that_they_cover(printed, reference_data):
    folder, filled = reference_data / "cards", {"yes": [], "partial": [], "no": []}
    for row in csv.DictReader((folder / "model-card-sections.csv").read_text().splitlines()):
        sections = printed(folder / "model-cards" / row.pop("file"))["sections"]
        assert list(sections) == list(row)
        for key, label in row.items():
            filled[label].append(bool(sections[key]))
    assert sum(filled["yes"]) >= 0.9 * len(filled["yes"])
    assert not any(filled["no"])


@pytest.mark.full
def test_the_diffusiondb_datasheet_is_nearly_complete(printed, reference_data):
    answers = printed(reference_data / "cards" / "datasheets" / "diffusiondb.md")["answers"]
    assert sum(map(bool, answers.values())) >= 45
    assert "no ethical review" in answers["ethics_review"]
