import json
from io import BytesIO

from itsdangerous import URLSafeSerializer

from app.demo.cards import supply_card
from app.jobs.running import run_waiting_jobs
from app.models.proposals import Purpose
from app.workflow.accounts.institution import get_institution
from app.workflow.awards import later_cycles
from app.workflow.proposals.uploads import upload_file
from tests.support.client import hidden_fields, text_of
from tests.support.letters import (
    last_letter,
    logo_png,
    name_the_institution,
    pdf_of,
    refuse,
    with_conditions,
)


def test_anyone_can_check_a_code_and_a_copy_and_learns_nothing_more(desk, client_of):
    proposal, visitor = desk.proposal_at("awarded"), client_of(None)
    letter = last_letter(proposal)
    url = visitor.get("/verify", query_string={"code": letter.code.lower()}).location
    page = text_of(visitor.get(url))
    assert ("It still stands" in page, "Reference ESR-0001 Date" in page) == (True, True)
    assert [each for each in (proposal.title, "Duarte", "40,000") if each in page] == []

    def compare(copy):
        return text_of(visitor.submit(url, {"copy": (BytesIO(copy), "letter.pdf")}))

    assert "Your copy is the letter" in compare(pdf_of(letter))
    assert "Your copy is not the letter" in compare(pdf_of(letter) + b"\n")


def test_the_check_names_the_institution_and_identifies_what_was_judged(desk, client_of):
    name_the_institution(desk.officer)
    proposal, visitor = desk.proposal_at("preparing"), client_of(None)
    desk.screen_out(proposal)
    supply_card(desk.pi, proposal.id, "datasheet")
    desk.send(proposal)
    judged = desk.advance(proposal, "in_review", "awarded").revision
    code, [datasheet] = last_letter(proposal).code, judged.content.evidence
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a town.")
    desk.send(proposal)
    page = text_of(visitor.get(f"/verify/{code}"))
    assert "Fictional University released a letter with this code." in page
    assert "Outcome Funding approved (Go)" in page
    assert f"Revision 2 {judged.digest} Datasheet {datasheet.digest}" in page
    assert "from Fictional University is genuine" in text_of(visitor.get("/verify"))


def test_the_checks_say_what_still_binds_after_an_amendment_and_a_revocation(
    desk, client_of, esr, settings, monkeypatch, tmp_path
):
    monkeypatch.setenv("ESR_DATA_DIR", str(settings.data_dir))
    monkeypatch.setenv("ESR_DATABASE_URL", settings.database_url or "")
    proposal, copy = with_conditions(desk, "Seat two residents."), tmp_path / "letter.pdf"
    first = last_letter(proposal)
    copy.write_bytes(pdf_of(first))

    def check(sentence):
        page = text_of(client_of(None).get(f"/verify/{first.code}"))
        assert (sentence in page, "residents" in page) == (True, False)
        result = esr("verify", copy, "--json")
        found = json.loads(result.stdout)
        return result.exit_code, found["ok"], found["stands"], found["status"]

    later_cycles.request_amendment(desk.pi, proposal.id, "We add a town.")
    assert check("It still stands.") == (0, True, True, "stands")
    desk.send(proposal)
    desk.advance(proposal, "in_review", "awarded")
    assert check("Its conditions still bind") == (1, False, False, "conditions_bind")
    assert "Its conditions still bind" in client_of(desk.pi).get("/proposals/1/letters").text
    later_cycles.reopen(desk.officer, proposal.id, "The data leaked.")
    refuse(desk, proposal)
    assert check("The go was revoked.") == (1, False, False, "revoked")


def test_an_unreleased_letter_is_answered_for_as_one_that_does_not_exist(desk, client_of):
    proposal, visitor = desk.proposal_at("decided"), client_of(None)
    run_waiting_jobs()
    letter = last_letter(proposal)
    answers = [visitor.get(f"/verify/{code}") for code in (letter.code, "0000", "%00é")]
    assert {(each.status_code, text_of(each)) for each in answers} == {(404, text_of(answers[1]))}
    url = f"/proposals/{proposal.id}/letters/{letter.id}.pdf"
    readers = (desk.officer, desk.auditor, desk.pi, desk.chair, desk.finance)
    assert [client_of(each).get(url).status_code for each in readers] == [200, 200, 404, 404, 404]


def test_an_officer_supersedes_a_letter_and_the_download_is_recorded(desk, client_of):
    proposal, officer = desk.proposal_at("awarded"), client_of(desk.officer)
    wrong, letters = last_letter(proposal), f"/proposals/{proposal.id}/letters"
    assert officer.submit(f"{letters}/{wrong.id}/supersede", {"reason": "A slip."}).location
    assert "A letter is being written" in officer.get(letters).text
    run_waiting_jobs()
    assert "Why it was superseded A slip." in text_of(client_of(desk.pi).get(letters))
    assert "no longer stands" in client_of(None).get(f"/verify/{wrong.code}").text
    officer.get(f"{letters}/{wrong.id}.pdf")
    download = "Downloaded from ESR-0001: ESR-0001 letter.pdf Olga Varga"
    assert download in text_of(client_of(desk.auditor).get("/history"))
    assert "ESR-0001" not in client_of(desk.admin).get("/history").text


def test_a_logo_survives_a_refused_form_and_only_a_picture_is_taken(desk, client_of):
    client = client_of(desk.admin)
    svg = (BytesIO(b"<svg onload='alert(1)'/>"), "logo.png")
    assert "must be a whole PNG" in client.submit("/institution", {"name": "U", "logo": svg}).text
    refused = client.submit("/institution", {"name": "", "logo": (BytesIO(logo_png()), "logo.png")})
    client.post("/institution", data=hidden_fields(refused.text) | {"name": "U"})
    page = client.get("/institution").text
    assert ('src="data:image/jpeg' in page, 'enctype="multipart/form-data"' in page) == (True, True)
    client.submit("/institution", {"name": "U", "logo-detach": "y"})
    assert get_institution().logo_digest is None


def test_a_teams_table_cannot_be_read_back_as_the_logo(desk, client_of):
    proposal = desk.proposal_at("draft")
    table = upload_file(desk.pi, proposal.id, Purpose.TABLE, "a.csv", BytesIO(b"a,b\n1,2\n"))
    forged = URLSafeSerializer("another key").dumps(["a.png", table.digest, 0])
    answer = client_of(desk.admin).submit("/institution", {"name": "U", "logo-kept": forged})
    assert (answer.status_code, get_institution().logo_digest) == (303, None)
