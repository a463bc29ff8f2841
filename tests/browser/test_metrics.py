import pytest
from playwright.sync_api import expect

from app.demo.labels import fictional_labels
from app.jobs.running import run_waiting_jobs
from app.services.database import db
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.metrics import claim_report
from tests.support.browser import PHONE, accessibility_faults, follow, press
from tests.support.published_metrics import CASES


@pytest.fixture
def artifact(desk):
    return add_artifact(desk.pi, desk.proposal_at("draft").id, "metric_report")


@pytest.fixture
def address(artifact):
    return f"/proposals/{artifact.proposal_id}/evidence/{artifact.id}"


@pytest.fixture
def printed(esr, tmp_path):
    (tmp_path / "forum.csv").write_bytes(fictional_labels())
    arguments = ("--group", "membership", "--group", "age", "--json")
    return esr("deconvolve", tmp_path / "forum.csv", *arguments).stdout.encode()


def test_a_team_uploads_its_figures_and_a_reader_tries_thresholds(desk, address, page_of, printed):
    page = page_of(desk.pi)
    page.goto(f"{address}/setup")
    follow(page, "Our data cannot leave our site")
    assert accessibility_faults(page) == []
    file = {"name": "report.json", "mimeType": "application/json", "buffer": printed}
    page.get_by_label("The file that the command wrote").set_input_files(file)
    press(page, "Use these figures")

    reading, slider = page.locator("output"), page.get_by_label("Try another threshold")
    expect(reading).to_contain_text("At the team's threshold of 0.5,")
    slider.press("ArrowRight")
    expect(reading).to_contain_text("At a threshold of 0.55,")
    expect(slider).to_have_attribute("aria-valuetext", "0.55")

    for fold in page.locator(".evidence summary").all():
        fold.click()
    assert accessibility_faults(page) == []
    page.set_viewport_size(PHONE)
    assert accessibility_faults(page) == []


def test_thresholds_can_be_read_without_javascript(desk, artifact, address, page_of, printed):
    claim_report(desk.pi, artifact.proposal_id, artifact.id, printed)
    page = page_of(desk.pi, java_script_enabled=False)
    page.goto(address)
    expect(page.get_by_label("Try another threshold")).to_be_hidden()
    page.get_by_text("The figures at every threshold").click()
    expect(page.get_by_role("rowheader", name="0.55")).to_be_visible()


@pytest.mark.full
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reference_values(desk, artifact, address, page_of, reference_data, case):
    page = page_of(desk.pi, java_script_enabled=False)
    page.goto(f"{address}/setup")
    for name, path in (("labels", case.labels), ("predictions", case.predictions)):
        if path:
            page.get_by_label(f"Upload a file of {name}").set_input_files(reference_data / path)
    press(page, "Upload and preview")
    for name, value in (case.reading | case.options).items():
        control = f"[name={name}-labels]" if name in case.reading else f"[name=option-{name}]"
        if isinstance(value, list):
            for box in page.locator(control).all():
                box.set_checked(box.get_attribute("value").removesuffix(".0") in value)
        elif name == "layout":
            page.locator(f"{control}[value={value}]").check()
        else:
            page.locator(control).select_option(value)
        press(page, "Save and preview")
    press(page, "Compute")
    run_waiting_jobs()
    page.goto(address)

    db.session.expire_all()
    result = artifact.computation.result
    case.check(result)
    expect(page.locator(".reading")).to_contain_text(result["reading"][0])
    accuracy = page.get_by_role("row", name="Accuracy").filter(has_text="to").first
    for view in ("conventional", "deconvolved", "ceiling"):
        if result[view]["accuracy"] is not None:
            expect(accuracy).to_contain_text(f"{result[view]['accuracy']:.3f}")
