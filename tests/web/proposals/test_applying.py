"""What a team is asked, and shown, on its way to the panel."""

from io import BytesIO

from app.jobs.running import run_waiting_jobs
from app.models.content import Screening
from app.models.proposals import Purpose
from app.workflow.awards.later_cycles import request_amendment
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.screening import screening_of
from app.workflow.proposals.uploads import upload_file


def test_answers_about_a_model_go_when_there_is_none():
    answers = {"has_model": False, "judges_people": True, "has_data": True, "about_people": True}
    assert screening_of(answers) == Screening(has_model=False, has_data=True, about_people=True)


def test_a_team_with_no_model_is_led_to_send_and_is_offered_no_audit(desk, client_of):
    proposal, pi = desk.proposal_at("preparing"), client_of(desk.pi)
    before = pi.get(f"/proposals/{proposal.id}/evidence").text
    desk.screen_out(proposal)
    after = pi.get(f"/proposals/{proposal.id}/evidence").text
    assert ["Send it to the panel" in page for page in (before, after)] == [False, True]
    assert ["Other evidence that you could add" in page for page in (before, after)] == [
        True,
        False,
    ]
    assert pi.get(f"/proposals/{proposal.id}/send").text.count("asks to leave it out") == 4


def test_a_reader_sees_the_screening_answers(desk, client_of):
    proposal = desk.proposal_at("reviewed")
    page = client_of(desk.panelists[0]).get(f"/proposals/{proposal.id}/review").text
    assert "machine-learning model? <strong>No</strong>" in page


def test_a_failed_computation_names_no_flag_of_the_command(desk):
    own = desk.pi, desk.proposal_at("preparing").id
    labels = BytesIO(b"item,annotator,label,score\n1,a,low,0.1\n1,b,high,0.1\n")
    table = upload_file(*own, Purpose.TABLE, "labels.csv", labels)
    report = add_artifact(*own, "metric_report")
    start_computation(*own, report.id, {"labels": Chosen(table.id)}, {})
    run_waiting_jobs()
    assert report.computation.message.startswith("Say which labels count as positive. That is")


def test_the_reader_of_an_amendment_is_told_why_it_was_opened(desk, client_of):
    proposal, reader = desk.proposal_at("awarded"), desk.panelists[0]
    request_amendment(desk.pi, proposal.id, "A second forum joins.")
    desk.send(proposal)
    desk.review(proposal, reader)
    page = client_of(reader).get(f"/proposals/{proposal.id}/review").text
    assert "A second forum joins." in page
