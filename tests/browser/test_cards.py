from pathlib import Path

from playwright.sync_api import expect

from app.services.database import db
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.cards.working_copy import open_card
from tests.support.browser import DESKTOP, PHONE, accessibility_faults, follow, press

FILES = Path(__file__).parents[1] / "evidence" / "cards" / "files"


def open_new(page, desk, kind):
    proposal = desk.proposal_at("preparing")
    artifact = add_artifact(desk.pi, proposal.id, kind)
    page.goto(f"/proposals/{proposal.id}/cards/{artifact.id}")
    return desk.pi, proposal.id, artifact.id


def test_a_pi_imports_a_card_and_answers_the_rest_on_a_phone(desk, page_of):
    page = page_of(desk.pi)
    page.set_viewport_size(PHONE)
    open_new(page, desk, "model_card")
    assert accessibility_faults(page) == []
    page.set_input_files("#file", FILES / "model_card.md")
    press(page, "Read the file")
    assert accessibility_faults(page) == []
    press(page, "Apply the import")
    follow(page, "Answer what is left")

    about_people = page.get_by_label("Which groups of people could it serve worse")
    expect(about_people).to_be_hidden()
    page.get_by_label("Yes", exact=True).check()
    expect(about_people).to_be_visible()
    assert accessibility_faults(page) == []
    for box in page.locator("textarea:visible").all():
        box.fill("We have not tested this.")
    press(page, "Save the answers")
    expect(page.get_by_text("Model card is complete.")).to_be_visible()
    assert accessibility_faults(page) == []


def test_answers_and_results_are_saved_as_they_are_typed(desk, page_of):
    page = page_of(desk.pi)
    page.set_viewport_size(DESKTOP)
    where = open_new(page, desk, "model_card")
    follow(page, "Quantitative analyses")
    page.get_by_label("How well does it do, overall").fill("Well enough.")
    expect(page.locator(".save-state")).to_have_text("Saved")
    follow(page, "Fill in the table of results")
    page.get_by_label("Metric").first.fill("AUC")
    page.get_by_label("Value").first.fill("0.90")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert accessibility_faults(page) == []

    db.session.expire_all()
    card = open_card(*where).card
    assert card.answer("results").text == "Well enough."
    assert [(row.metric, row.value) for row in card.rows] == [("AUC", "0.90")]


def test_an_imported_card_fetches_and_runs_nothing(desk, page_of, tmp_path):
    hostile = tmp_path / "card.md"
    hostile.write_text(
        "## Limitations\n![A chart](/fetched.png) <img src=/fetched.gif onerror=alert(1)>\n\n"
        "<style>@import '/fetched.css';</style>\n\n<script>document.title = 'ran'</script>\n"
    )
    page = page_of(desk.pi)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    open_new(page, desk, "model_card")
    page.set_input_files("#file", hostile)
    press(page, "Read the file")
    press(page, "Apply the import")
    follow(page, "See it as the panel will")
    expect(page.get_by_text("[Picture, not shown: A chart]")).to_be_visible()
    assert page.title() != "ran"
    assert [url for url in requested if "fetched" in url] == []
