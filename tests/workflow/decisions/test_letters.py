import logging
import re
from io import BytesIO

import pytest
from pydantic import SecretStr
from pypdf import PdfReader

from app.demo.audits import supply_audits
from app.demo.cards import supply_card
from app.demo.funder import A_RISK, add_person, in_days
from app.errors import InputError, NotFound, Refusal
from app.jobs.running import run_waiting_jobs
from app.models.core import Link
from app.models.review.panel import Outcome, Terms
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.services.pdf import typeset
from app.services.signing import load_signer
from app.services.templating import day
from app.workflow.awards import later_cycles
from app.workflow.awards.letter_checks import letter_with_code
from app.workflow.decisions import deciding, letters
from app.workflow.decisions.letters.codes import new_code, tidy_code
from app.workflow.decisions.letters.reading import letters_for
from app.workflow.reporting.auditing.dossier import dossier_of
from app.workflow.review import withdrawals
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.letters import (
    PASSPHRASE,
    declined,
    last_letter,
    let_lapse,
    name_the_institution,
    pdf_of,
    pdf_ua_faults,
    refuse,
    with_conditions,
    wording_of,
    write_certificate,
)
from tests.support.panel import access_of

NAMES = "Přemysl Dvořák, 王小明, ليلى حسن, प्रिया शर्मा, สมชาย ใจดี"


def missing_from(text, *expected):
    return [each for each in expected if each not in text]


def still_stands(letter):
    return letter_with_code(letter.code).stands


def pictures_in(letter):
    pages = PdfReader(BytesIO(pdf_of(letter))).pages
    return len({image.name for page in pages for image in page.images})


def test_a_go_with_conditions_says_all_that_a_letter_must(desk):
    name_the_institution(desk.officer)
    proposal = with_conditions(desk, "Seat two residents.")
    letter, text = last_letter(proposal), wording_of(proposal)
    assert not missing_from(
        text,
        "Fictional University",
        "Funding approved, with conditions",
        "Dear Ines Duarte,",
        "is awarded GBP 40,000.",
        "2 readers from 2 disciplines",
        "The commitments meet the risks.",
        f"Seat two residents. Due on {day(in_days(30))}.",
        "limited to GBP 20,000 in all",
        "A residents' group reviews every finding",
        "The panel waived the model card, jury composition and metric report (“The project builds, "
        "adapts and deploys no machine-learning model”) and the datasheet (“The project neither "
        "collects nor reuses a data set”).",
        "Professor Maren Holt Director of Research",
        "rests on revision 2 of the proposal",
        letter.code,
    )
    seals = db.session.query(Link.seal).filter_by(chain=proposal.id)
    unprinted = PdfReader(BytesIO(pdf_of(letter))).metadata.subject
    assert sum(seal in unprinted for (seal,) in seals) == 1
    assert (proposal.revision.digest in unprinted, re.findall("[0-9a-f]{64}", text)) == (True, [])
    # With no public address there is the logo, and no link or QR code.
    assert (pictures_in(letter), "127.0.0.1" in text) == (1, False)


class TestWithAPublicAddress:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(update={"base_url": "https://esr.example.org"})

    def test_a_letter_has_a_link_and_its_qr_code(self, desk):
        proposal = declined(desk)
        letter = last_letter(proposal)
        assert f"https://esr.example.org/verify/{letter.code}" in wording_of(proposal)
        assert pictures_in(letter) == 1

    def test_a_plain_go_fits_one_page_and_gives_the_funders_own_id(self, desk):
        name_the_institution(desk.officer)
        sentence = "Residents of the poorest districts will review each finding before it is out. "
        risk = A_RISK.model_copy(update={"commitment": sentence * 2})
        risks = tuple(risk.model_copy(update={"key": key}) for key in "abc")
        proposal = desk.proposal_at("reviewed", title=(sentence * 3).strip(), risks=risks)
        with transaction():
            texts = {"letter_texts": {"go": sentence * 6}}
            desk.round.policy = desk.round.policy.model_copy(update=texts)
            proposal.external_id = "HF-2027-014"
        desk.recommend(proposal, reasons=sentence * 4)
        desk.advance(proposal, "recommended", "awarded")
        assert len(PdfReader(BytesIO(pdf_of(last_letter(proposal)))).pages) == 1
        assert "Proposal ID: HF-2027-014 Funding approved Residents" in wording_of(proposal)


def test_no_reader_is_named_in_a_letters_text_or_metadata(desk):
    proposal = desk.proposal_at("recommended")
    named = "As Phaedra Quill said."
    for words in ({"reasons": named}, {"added_conditions": [Terms(text=named, due_on=in_days(9))]}):
        with pytest.raises(InputError, match="is a reader"):
            desk.decide(proposal, **words)
    desk.advance(proposal, "recommended", "awarded")
    reader = PdfReader(BytesIO(pdf_of(last_letter(proposal))))
    whole = f"{wording_of(proposal)} {reader.metadata} {reader.xmp_metadata.stream.get_data()}"
    hidden = ["Phaedra", "Zelenka", "Nwosu", "panelist", "Philosophy", "Computer science"]
    assert missing_from(whole, *hidden) == hidden


def test_a_no_go_tells_how_to_appeal_and_the_appeals_no_go_is_final(desk):
    proposal = refuse(desk, desk.proposal_at("in_review"))
    first = last_letter(proposal)
    expected = ("will not be funded", "weighed the risk", "The funder adds", "once, within 30 days")
    assert not missing_from(wording_of(proposal), *expected)
    later_cycles.appeal(desk.pi, proposal.id, "The panel misread the plan.")
    desk.chair = desk.stranger
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.chair.id)
    desk.panelists = [desk.panelists[2], desk.seat(add_person("new", "Noa"), Seat.PANELIST, "Law")]
    desk.send(proposal)
    text = wording_of(refuse(desk, proposal))
    assert missing_from(text, "Appeal not upheld", "is final", "How to") == ["How to"]
    assert still_stands(first)


def test_an_officers_own_refusal_is_not_put_down_to_the_panel(desk):
    text = wording_of(refuse(desk, desk.proposal_at("in_review"), recommended=Outcome.GO))
    assert not missing_from(text, "This refusal is the funder's own", "another officer will decide")


def test_a_rounds_own_paragraph_goes_into_its_outcomes_letter_only(desk):
    texts = {"declined": "The next call opens in May.", "go": "Welcome to the programme."}
    with transaction():
        desk.round.policy = desk.round.policy.model_copy(update={"letter_texts": texts})
    text = wording_of(declined(desk))
    assert missing_from(text, "Not selected for", "Too broad.", *texts.values()) == [texts["go"]]


def test_a_lapse_lists_what_is_missing_and_falls_when_it_is_undone(desk, client_of):
    proposal = let_lapse(desk, desk.proposal_at("preparing"))
    assert not missing_from(wording_of(proposal), "has lapsed", "Datasheet: not supplied.")
    assert still_stands(last_letter(proposal))
    withdrawals.reinstate(desk.officer, proposal.id, "The PI was ill.")
    check = client_of(None).get(f"/verify/{last_letter(proposal).code}").text
    assert "It no longer stands. The lapse was undone." in check


def test_a_go_stands_until_a_later_cycle_changes_the_award(desk):
    proposal = desk.proposal_at("awarded")
    first = last_letter(proposal)
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a town.")
    desk.send(proposal)
    assert "The award stays as it was" in wording_of(refuse(desk, proposal))
    assert still_stands(first)
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a village.")
    desk.send(proposal)
    assert "Amendment approved" in wording_of(desk.advance(proposal, "in_review", "awarded"))
    amended = last_letter(proposal)
    assert (still_stands(first), still_stands(amended)) == (False, True)
    later_cycles.reopen(desk.officer, proposal.id, "The data leaked.")
    text = wording_of(refuse(desk, proposal))
    assert not missing_from(text, "Funding withdrawn", "its go is now revoked")
    assert not still_stands(amended)


def test_a_wrong_letter_is_superseded_and_stays_on_record(desk):
    proposal = desk.proposal_at("awarded")
    wrong = last_letter(proposal)
    before = pdf_of(wrong)
    name_the_institution(desk.officer)
    letters.supersede_letter(desk.officer, proposal.id, wrong.id, "It had no signatory.")
    with pytest.raises(Refusal, match="superseded already"):
        letters.supersede_letter(desk.officer, proposal.id, wrong.id, "Again.")
    run_waiting_jobs()
    right = last_letter(proposal)
    assert not missing_from(wording_of(proposal), "replaces ours", "no signatory", "Maren Holt")
    assert [letter_with_code(each.code).stands for each in (wrong, right)] == [False, True]
    assert (letters_for(access_of(desk.pi, proposal)), pdf_of(wrong)) == ([right, wrong], before)


def test_a_letter_superseded_before_its_release_never_reaches_the_team(desk):
    proposal = desk.proposal_at("decided")
    run_waiting_jobs()
    wrong = last_letter(proposal)
    assert letter_with_code(wrong.code) is None
    letters.supersede_letter(desk.officer, proposal.id, wrong.id, "A slip.")
    with pytest.raises(Refusal, match="not ready yet"):
        deciding.release(desk.officer, proposal.id, wrong.decision_id)
    desk.release(proposal)
    assert "A slip." not in wording_of(proposal)
    assert letter_with_code(wrong.code) is None
    with pytest.raises(NotFound):
        letters.letter_for(access_of(desk.pi, proposal), wrong.id)


def test_a_job_that_runs_twice_writes_one_letter(desk):
    decision = desk.proposal_at("awarded").decisions[-1]
    letters.write_letter(decision.id)
    assert len(decision.letters) == 1


def test_a_code_has_100_bits_and_survives_being_retyped():
    code = new_code()
    assert (len(code.replace("-", "")), code == new_code()) == (20, False)
    retyped = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")
    assert {tidy_code(retyped), tidy_code(f" https://example.org/verify/{code}/")} == {code}


def test_names_in_any_script_have_real_glyphs(desk, caplog):
    with caplog.at_level(logging.WARNING, "weasyprint"):
        proposal = desk.proposal_at("awarded", title=NAMES)
    assert [record.getMessage() for record in caplog.records] == []
    assert not missing_from(wording_of(proposal), "Přemysl Dvořák", "王小明", "สมชาย")
    fonts = PdfReader(BytesIO(pdf_of(last_letter(proposal)))).pages[0]["/Resources"]["/Font"]
    assert len(fonts) >= 5


def test_long_and_awkward_conditions_are_all_there_wrapped_and_as_typed(desk):
    paragraphs = [f"Paragraph {each} of the condition." for each in range(1, 51)]
    url, markup = "https://example.org/" + "a1b2c3d4e5" * 28, "<b> & </td> {{ 7 * 7 }}"
    proposal = with_conditions(desk, "\n\n".join(paragraphs), url, markup)
    text = wording_of(proposal)
    assert not missing_from(text, *paragraphs, markup)
    assert url in text.replace(" ", "")
    pages = PdfReader(BytesIO(pdf_of(last_letter(proposal)))).pages
    assert max(len(line) for page in pages for line in page.extract_text().splitlines()) < 140


@pytest.mark.full
def test_letters_and_dossiers_are_pdf_ua(desk, tmp_path):
    proposal = desk.proposal_at("preparing", title=NAMES)
    desk.screen_out(proposal)
    supply_card(desk.pi, proposal.id, "datasheet")
    supply_audits(desk.pi, proposal.id)
    run_waiting_jobs()
    desk.send(proposal)
    plain = pdf_of(last_letter(declined(desk)))
    name_the_institution(desk.officer)
    desk.advance(proposal, "in_review", "reviewed")
    with_conditions(desk, "One.\n\nTwo.\n\n" * 25, proposal=proposal)
    pdfs = {
        "declined": plain,
        "conditions": pdf_of(last_letter(proposal)),
        "no-go": pdf_of(last_letter(refuse(desk, desk.proposal_at("in_review")))),
        "lapsed": pdf_of(last_letter(let_lapse(desk, desk.proposal_at("preparing")))),
        "dossier": typeset(dossier_of(access_of(desk.auditor, proposal))),
    }
    assert pdf_ua_faults(tmp_path, pdfs) == {name: [] for name in pdfs}


class TestWithACertificate:
    @pytest.fixture
    def settings(self, settings, tmp_path):
        certificate = write_certificate(tmp_path / "signer.p12")
        signing = {"signing_certificate": certificate, "signing_passphrase": SecretStr(PASSPHRASE)}
        return settings.model_copy(update=signing)

    def test_the_signature_covers_the_whole_letter(self, desk, settings):
        from pyhanko.pdf_utils.reader import PdfFileReader
        from pyhanko.sign.validation import validate_pdf_signature
        from pyhanko_certvalidator import ValidationContext

        letter = last_letter(desk.proposal_at("awarded"))
        signer = load_signer(settings.signing_certificate, settings.signing_passphrase)
        [signature] = PdfFileReader(BytesIO(pdf_of(letter))).embedded_signatures
        status = validate_pdf_signature(signature, ValidationContext([signer.signing_cert]))
        assert (letter.is_signed, status.intact, status.valid) == (True, True, True)
        assert status.coverage.name == "ENTIRE_FILE"

    def test_a_letter_that_fails_is_shown_to_the_officer_and_written_again(
        self, desk, settings, client_of
    ):
        write_certificate(settings.signing_certificate, days_left=-1)
        proposal, officer = desk.proposal_at("decided"), client_of(desk.officer)
        home = f"/proposals/{proposal.id}"
        with pytest.raises(Refusal, match="not ready yet"):
            desk.release(proposal)
        assert "Write the failed letter again" in officer.get("/").text
        for page in ("decision", "letters"):
            assert "UnusableSigningCertificate" in officer.get(f"{home}/{page}").text
        assert "could not be written" not in client_of(desk.pi).get(f"{home}/letters").text
        write_certificate(settings.signing_certificate)
        assert officer.press(f"{home}/letters/retry").location == f"{home}/decision"
        desk.release(proposal)
        assert (proposal.state, last_letter(proposal).is_signed) == ("awarded", True)

    @pytest.mark.full
    def test_a_signed_letter_is_still_pdf_ua(self, desk, tmp_path):
        name_the_institution(desk.officer)
        signed = pdf_of(last_letter(desk.proposal_at("awarded")))
        assert pdf_ua_faults(tmp_path, {"signed": signed}) == {"signed": []}
