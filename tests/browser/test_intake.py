import pytest
from playwright.sync_api import expect

from app.jobs.running import run_waiting_jobs
from app.workflow.evidence.artifacts import add_artifact
from tests.support.browser import PHONE, accessibility_faults, press

LABELS = "HITId,WorkerId,Answer.tone,Answer.sure,gender\n" + "".join(
    f"h{item},w{worker},{'Rude' if worker < item else 'Polite'},{worker % 2},"
    f"{'Woman' if worker % 2 else 'Man'}\n"
    for item in range(12)
    for worker in range(11)
)
SCORES = "HITId,probability\n" + "".join(f"h{item},{item / 12:.2f}\n" for item in range(12))


def open_setup(desk, page, scores=SCORES):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "metric_report")
    page.goto(f"/proposals/{proposal.id}/evidence/{artifact.id}/setup")
    for name, content in (("labels", LABELS), ("predictions", scores)):
        file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content.encode()}
        page.get_by_label(f"Upload a file of {name}").set_input_files(file)


def compute(page):
    press(page, "Compute")
    run_waiting_jobs()
    page.goto(page.url)
    expect(page.locator(".reading")).to_contain_text("Against the majority vote")


def test_the_form_follows_each_choice_without_a_reload(desk, page_of):
    page = page_of(desk.pi)
    open_setup(desk, page)
    expect(page.get_by_label("Score", exact=True)).to_have_value("probability", timeout=30_000)
    label = page.get_by_label("Label", exact=True)
    label.focus()
    label.select_option("Answer.sure")
    expect(page.get_by_label("0 (72 times)")).to_be_visible()
    expect(label).to_be_focused()
    label.select_option("Answer.tone")
    page.get_by_label("Rude (66 times)").check()
    assert accessibility_faults(page) == []
    page.set_viewport_size(PHONE)
    assert accessibility_faults(page) == []
    compute(page)


def test_it_works_without_javascript(desk, page_of):
    page = page_of(desk.pi, java_script_enabled=False)
    open_setup(desk, page)
    press(page, "Upload and preview")
    page.get_by_label("Rude (66 times)").check()
    compute(page)


@pytest.mark.full
def test_ticking_the_positive_label_brings_its_score(desk, page_of):
    page = page_of(desk.pi)
    open_setup(desk, page, scores="HITId,p_polite,p_rude\nh1,0.2,0.8\nh2,0.6,0.4\n")
    expect(page.get_by_text("Predictions: 2 rows")).to_be_visible(timeout=30_000)
    page.get_by_label("Rude (66 times)").check()
    expect(page.get_by_label("Score", exact=True)).to_have_value("p_rude")
