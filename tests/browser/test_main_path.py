"""From the first start of `esr serve` to a letter, with nothing but the browser."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from app.demo.labels import fictional_labels
from tests.support.browser import follow, press, press_and_confirm
from tests.support.client import pdf_text
from tests.support.pdfs import a_pdf
from tests.support.server import running

PASSWORD = "correct horse battery"
COMPUTING = {"timeout": 180_000}


@dataclass
class Inputs:
    model_card: Path
    datasheet: Path
    jury_labels: Path
    jury_group: str
    labels: Path
    scores: Path | None
    # What the letter must say of the metric report.
    figures: str
    jury_columns: dict = field(default_factory=dict)
    positive: tuple = ()


@pytest.fixture(params=["own", "real"])
def inputs(request, tmp_path, esr):
    if request.param == "real":
        data = request.getfixturevalue("reference_data")
        return Inputs(
            model_card=data / "cards/model-cards/openai-whisper.md",
            datasheet=data / "cards/datasheets/diffusiondb.md",
            jury_labels=data / "popquorn/labels.csv",
            jury_columns={"Item": "instance_id", "Annotator": "user_id", "Label": "offensiveness"},
            jury_group="race",
            labels=data / "convabuse/labels.csv",
            scores=data / "convabuse/scores.csv",
            positive=("-1", "-2", "-3"),
            figures=r"AUC is 0\.90 .* attainable is about 0\.99.* it is 0\.97",
        )
    labels, card, sheet = tmp_path / "labels.csv", tmp_path / "card.md", tmp_path / "sheet.md"
    labels.write_bytes(fictional_labels())
    card.write_text(
        "# Model card\n\n## Intended use\n\nIt queues forum comments for a moderator.\n"
    )
    sheet.write_text(
        "# Datasheet\n\n## Motivation\n\nWe made it to study hostile replies online.\n"
    )
    report = json.loads(esr("deconvolve", labels, "--json").stdout)
    measured, conventional = (report[way]["roc_auc"] for way in ("deconvolved", "conventional"))
    figures = rf"AUC is {measured:.2f} .* attainable is about .* it is {conventional:.2f}\."
    return Inputs(card, sheet, labels, "membership", labels, None, figures)


@pytest.mark.full
def test_a_proposal_goes_from_the_first_start_to_its_letter(inputs, visitors, tmp_path):
    with running("serve", tmp_path / "data", until="/welcome/") as (address, output):

        def accept(link, **fields):
            page = visitors(address)
            page.goto(link)
            fill(page, **fields)
            page.get_by_label("Password", exact=True).fill(PASSWORD)
            page.get_by_label("The password again").fill(PASSWORD)
            press(page, "Save and sign in")
            return page

        first_link = re.search(r"http\S+/welcome/\S+", output)[0]
        officer = accept(first_link, **{"Email address": "olga@example.org", "Your name": "Olga"})
        expect(officer.get_by_role("heading", name="Set up ESR Desk")).to_be_visible()
        assert officer.request.get(first_link).status == 404
        links = set_up_round(officer)
        pi, chair, *others = (accept(link) for link in links)
        reviewers, readers = others[:2], others[2:]

        submit_proposal(pi, tmp_path)
        select_on_merit(officer, reviewers)
        supply_evidence(pi, inputs)
        review_and_revise(pi, chair, readers)
        decide_and_release(officer)

        pi.goto("/proposals/1")
        link = pi.get_by_role("link", name="Read the letter").first.get_attribute("href")
        letter = pdf_text(pi.request.get(link).body())
    assert re.search(inputs.figures, letter)
    for words in (
        "Funding approved, with conditions",
        "Publish the appeal route.",
        "A moderator hears each side.",
    ):
        assert words in letter
    assert "Quill" not in letter


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label).last.fill(value)


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days)


def do_task(page, label):
    page.goto("/")
    follow(page, label)
    if page.get_by_role("button", name="I have no conflict").count():
        press(page, "I have no conflict")


def set_up_round(officer):
    follow(officer, "Name your institution")
    fill(officer, **{"Name of the institution": "A fictional fund"})
    press(officer, "Save")
    follow(officer, "Invite colleagues")
    fill(officer, **{"Name": "Ines Duarte", "Email address": "ines@example.org"})
    press(officer, "Invite")
    links = [officer.locator("code").inner_text()]

    do_task(officer, "Create a round")
    officer.get_by_label("Name", exact=True).first.fill("Spring round")
    fill(officer, Budget="500,000")
    officer.get_by_label("Time zone").select_option("Asia/Kolkata")
    dates = (
        "Opens",
        "Proposals are due",
        "Merit reviews are due",
        "Evidence is due",
        "reviews are due",
    )
    for label, days in zip(dates, (-2, 7, 14, 21, 28), strict=True):
        fill(officer, **{label: f"{in_days(days):%Y-%m-%dT17:00}"})
    press(officer, "Save the round")
    for name, role, discipline in (
        ("Chidi Nwosu", "Chair", "Law"),
        ("Rhea Mistry", "Merit reviewer", ""),
        ("Rolf Eggers", "Merit reviewer", ""),
        ("Phaedra Quill", "Panelist", "Philosophy"),
        ("Pavel Zelenka", "Panelist", "Computer science"),
    ):
        email = f"{name.split()[0].lower()}@example.org"
        fill(officer, **{"Email address": email, "Name": name, "Discipline": discipline})
        officer.get_by_label(role, exact=True).check()
        press(officer, "Add to the round")
        links.append(officer.locator("code").inner_text())
    return links


def submit_proposal(pi, tmp_path):
    follow(pi, "Start a proposal")
    fill(pi, Title="Whose hostility?")
    press(pi, "Start the draft")
    fill(pi, Abstract="We will build an aid for moderators.", Amount="84,000")
    (tmp_path / "plan.pdf").write_bytes(a_pdf())
    pi.get_by_label("The full proposal").set_input_files(tmp_path / "plan.pdf")
    press(pi, "Save and continue")
    expect(pi.get_by_text("This is not a human-subjects review")).to_be_visible()
    pi.get_by_label("Theme").select_option("label_bias")
    pi.get_by_label("A group").check()
    risk = {
        "What could go wrong": "The labels leave newcomers out.",
        "Who is affected": "Newcomers.",
        "Guiding principle": "Those affected should decide.",
        "Your commitment": "Newcomers get seven seats.",
    }
    fill(pi, **risk)
    press(pi, "Save and continue")
    press(pi, "Submit the proposal")
    expect(pi.get_by_text("Revision 1 was received")).to_be_visible()


def select_on_merit(officer, reviewers):
    do_task(officer, "Assign merit reviewers")
    for _ in reviewers:
        press(officer, re.compile("^Assign$"))
    for reviewer in reviewers:
        do_task(reviewer, "Score it on merit")
        fill(reviewer, **{"Your reasons": "A real problem."})
        for criterion in ("Significance", "Approach"):
            reviewer.get_by_role("group", name=criterion).get_by_label("4").check()
        press(reviewer, "File the review")
    do_task(officer, "Select or decline it")
    officer.get_by_label("Select it").check()
    press(officer, "Record the decision")
    press_and_confirm(officer, "Release it")


def supply_evidence(pi, inputs):
    for kind, path in (("model card", inputs.model_card), ("datasheet", inputs.datasheet)):
        do_task(pi, "Prepare the evidence")
        press(pi, f"Add the {kind}")
        complete_card(pi, path)

    do_task(pi, "Prepare the evidence")
    press(pi, "Add the jury composition")
    upload(pi, "labels", inputs.jury_labels)
    for label, column in inputs.jury_columns.items():
        pi.get_by_label(label, exact=True).select_option(column)
        pi.wait_for_load_state("networkidle")
    pi.get_by_label(inputs.jury_group, exact=True).check()
    press(pi, "Continue")
    pi.get_by_text(f"Start from {inputs.jury_group}").evaluate("el => el.parentNode.open = true")
    press(pi, f"Use equal seats by {inputs.jury_group}")
    for reason in pi.get_by_label("Why").all():
        reason.fill("No group should outvote another.")
    fill(pi, **{"Who chose": "The team."})
    press(pi, "Compute this jury")
    expect(pi.get_by_text("Measured", exact=True)).to_be_visible(**COMPUTING)
    expect(pi.locator(".chart").first).to_be_visible()

    do_task(pi, "Prepare the evidence")
    press(pi, "Add the metric report")
    upload(pi, "labels", inputs.labels)
    if inputs.scores:
        upload(pi, "predictions", inputs.scores)
    for value in inputs.positive:
        pi.locator(f'[name=option-positive][value="{value}"]').check()
    press(pi, "Compute")
    expect(pi.locator(".reading")).to_contain_text("Against the majority vote", **COMPUTING)
    send(pi)


def complete_card(pi, path):
    pi.set_input_files("#file", path)
    press(pi, "Read the file")
    press(pi, "Apply the import")
    follow(pi, "Answer what is left")
    for about_people in pi.get_by_label("Yes", exact=True).all():
        about_people.check()
    for choice in pi.get_by_label(re.compile("A board approved it|All of them agreed")).all():
        choice.check()
    for answer in pi.locator("textarea:visible").all():
        answer.fill("We checked this with the forum's moderators in March.")
    press(pi, "Save the answers")
    expect(pi.get_by_text("is complete.").first).to_be_visible()


def upload(pi, name, path):
    pi.get_by_label(f"Upload a file of {name}").set_input_files(path)
    expect(pi.locator(f"[name=upload-{name}]")).to_contain_text(path.name, **COMPUTING)
    pi.wait_for_load_state("networkidle")


def send(pi):
    pi.goto("/proposals/1")
    follow(pi, "Send it to the panel")
    press(pi, "Send it to the panel")
    expect(pi.get_by_role("heading", name="Receipt")).to_be_visible()


def review_and_revise(pi, chair, readers):
    do_task(chair, "Assign readers")
    for name in ("Phaedra Quill (Philosophy)", "Pavel Zelenka (Computer science)"):
        chair.get_by_label("The reader to assign").select_option(label=name)
        press(chair, re.compile("^Assign$"))
    for reader in readers:
        do_task(reader, "Write your review")
        expect(reader.get_by_text("(deconvolved)").first).to_be_visible()
        for question in ("Has the team named", "Would its commitments", "What does the evidence"):
            fill(reader, **{question: "I have weighed this."})
        if reader is readers[0]:
            press(reader, "Add a new concern")
            fill(reader, **{"Your concern": "Who hears an appeal?"})
        reader.get_by_label("Go: it can be funded").check()
        press(reader, "File the review")

    do_task(chair, "Send feedback")
    follow(chair, "Ask for a revision")
    fill(chair, **{"Your message": "One question remains."})
    press(chair, "Send the feedback")

    do_task(pi, "Answer the panel")
    expect(pi.get_by_text("Who hears an appeal?")).to_be_visible()
    fill(pi, **{"Your reply": "A second moderator."})
    follow(pi, "statement")
    fill(pi, **{"Your commitment": "A moderator hears each side."})
    press(pi, "Save and continue")
    send(pi)

    for reader in readers:
        do_task(reader, "Write your review")
        if reader is readers[0]:
            expect(reader.get_by_text("A second moderator.").first).to_be_visible()
            reader.get_by_label("This concern is resolved").check()
        press(reader, re.compile("(File|Confirm) .*review"))

    do_task(chair, "Send feedback")
    follow(chair, re.compile("^Recommend$"))
    fill(chair, **{"The panel's reasons": "The team has answered the panel."})
    press(chair, "Add a condition")
    condition = {"What the team must do": "Publish the appeal route."}
    fill(chair, **condition, **{"Due on": f"{in_days(90):%Y-%m-%d}"})
    chair.get_by_label("Go with conditions").check()
    press(chair, "Send it to the officers")


def decide_and_release(officer):
    do_task(officer, "Decide")
    officer.get_by_label("Go, with any conditions").check()
    press(officer, "Record the decision")
    expect(officer.get_by_role("button", name="Release it")).to_be_visible(**COMPUTING)
    press_and_confirm(officer, "Release it")
    expect(officer.get_by_text("The outcome is released")).to_be_visible()
