import json
from decimal import Decimal
from io import BytesIO

import pytest
import sqlalchemy as sa

from app.demo.funder import in_days
from app.models.awards import LedgerEntry
from app.models.base import now
from app.models.core import Audience
from app.models.proposals import Purpose
from app.services import files
from app.services.database import db, is_sqlite, transaction
from app.workflow.awards import conditions, payments
from app.workflow.awards.record import award_of
from app.workflow.core.history import record_event
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.verification import record_faults, verify_everything
from tests.support.letters import last_letter, pdf_of, with_conditions
from tests.support.officers import statements_run
from tests.support.panel import make_reader
from tests.support.pdfs import a_pdf

# Each is done to the first proposal, behind the app's back.
TAMPERINGS = {
    "UPDATE events SET summary = 'Nothing' WHERE tag = 'decision.made'": "an event was changed",
    "DELETE FROM events WHERE tag = 'payment.released'": "an event was removed",
    "UPDATE events SET summary = 'Nothing' WHERE audience = 'team'": "an event was changed",
    "UPDATE events SET audience = 'team' WHERE tag = 'decision.made'": "an event was changed",
    "DELETE FROM chain_links WHERE chain = -1": "its team's chain was cut short after link 0",
    "UPDATE revisions SET text = replace(text, 'clinic', 'casino')": "a revision was changed",
    "UPDATE reviews SET verdict = 'no_go'": "a review was changed",
    "UPDATE merit_reviews SET overall = 5": "a merit review was changed",
    "UPDATE decisions SET amount = amount * 2": "a decision was changed",
    "UPDATE decisions SET grounds = 'nonsense'": "a decision was changed",
    "UPDATE conditions SET holds_payment = false": "a condition was changed",
    "UPDATE payments SET amount = amount + 1": "a payment was changed",
    "UPDATE ledger_entries SET reference = 'X'": "a payment's ledger entry was changed",
    "UPDATE proposals SET title = 'Another'": "the proposal was changed",
    "UPDATE letters SET code = 'MINE'": "a letter was changed",
    "INSERT INTO conflicts (proposal_id, user_id, reason, is_late, created_by_id, created_at) "
    "VALUES (1, 2, '', false, 1, '2020-01-01 00:00:00')": "a conflict was added",
    "UPDATE chain_links SET changes = '{}' WHERE position = 3": "link 3 of its chain does not fit",
    "DELETE FROM chain_links WHERE position = 3": "link 3 of its chain was removed",
    "DELETE FROM chain_links WHERE position > 3": "its chain was cut short after link 3",
}


@pytest.fixture
def proposal(desk):
    """An award of which the first half has been paid."""
    proposal = with_conditions(desk, "Seat two residents.")
    conditions.accept_conditions(desk.pi, proposal.id)
    payments.split_award(desk.officer, proposal.id, payments.usual_split(award_of(proposal)))
    payments.release_payment(desk.finance, proposal.id, award_of(proposal).payments[0].id, "L1")
    return proposal


@pytest.fixture
def verify(esr, settings, monkeypatch):
    monkeypatch.setenv("ESR_DATA_DIR", str(settings.data_dir))
    monkeypatch.setenv("ESR_DATABASE_URL", settings.database_url or "")
    return lambda *arguments: esr("verify", *arguments)


def run_sql(*statements):
    with transaction():
        for statement in statements:
            db.session.execute(sa.text(statement))


def remove_triggers():
    if is_sqlite():
        names = sa.text("SELECT name FROM sqlite_master WHERE name GLOB '*_refuse_*'")
        run_sql(*(f"DROP TRIGGER {name}" for name in db.session.scalars(names).all()))
    else:
        run_sql("DROP FUNCTION refuse_change CASCADE")


def test_the_database_refuses_to_rewrite_the_record(proposal):
    columns = {"events": "tag", "revisions": "text", "decisions": "reasons", "letters": "code"}
    for table, column in (columns | {"ledger_entries": "reason", "chain_links": "seal"}).items():
        for statement in (f"UPDATE {table} SET {column} = 'x'", f"DELETE FROM {table}"):
            with pytest.raises(sa.exc.IntegrityError, match=f"{table} are on record"):
                run_sql(statement)


def test_each_tampering_is_named(proposal):
    remove_triggers()
    assert verify_everything().faults == []
    unnamed = {}
    for statement, expected in TAMPERINGS.items():
        db.session.execute(sa.text(statement))
        faults = record_faults([proposal.id])
        db.session.rollback()
        if not any(fault.startswith(f"ESR-0001: {expected}") for fault in faults):
            unnamed[statement] = faults
    assert unnamed == {}


def test_the_command_exits_1_and_names_only_what_was_changed(desk, proposal, verify):
    desk.proposal_at("submitted")
    result = verify()
    assert (result.exit_code, result.stdout) == (
        0,
        "Checked 2 proposals and 1 file: all is in order.\n",
    )
    run_sql("UPDATE reviews SET verdict = 'no_go' WHERE id = 2")
    result = verify("--json")
    assert (result.exit_code, json.loads(result.stdout)["faults"]) == (
        1,
        ["ESR-0001: a review was changed (reviews, row 2)."],
    )


def test_a_later_honest_change_does_not_cover_up_a_dishonest_one(desk, proposal):
    run_sql("UPDATE payments SET due_on = '2030-01-01' WHERE id = 2")
    payments.split_award(desk.officer, 1, [payments.Instalment(Decimal(20_000), in_days(9))])
    assert verify_everything().faults == ["ESR-0001: a payment was changed (payments, row 2)."]


def test_a_proposal_cannot_vanish_with_its_history(desk):
    desk.proposal_at("submitted")
    remove_triggers()
    run_sql(
        "DELETE FROM chain_links WHERE chain = 1",
        "DELETE FROM chain_heads WHERE chain = 1",
        "UPDATE proposals SET state = 'draft', submitted_at = NULL",
    )
    assert verify_everything().faults == ["ESR-0001: the proposal was removed, with its history."]


def test_the_teams_own_history_cannot_vanish_with_its_chain(desk):
    desk.proposal_at("submitted")
    remove_triggers()
    run_sql(
        "DELETE FROM chain_links WHERE chain = -1",
        "DELETE FROM chain_heads WHERE chain = -1",
        "DELETE FROM events WHERE audience = 'team'",
    )
    [fault] = verify_everything().faults
    assert fault.startswith("ESR-0001: an event was removed")


def test_a_chain_needs_its_key(desk, settings, verify):
    desk.proposal_at("submitted")
    key = settings.data_dir / "keys" / "history"
    key.write_text("another")
    assert "link 1 of its chain does not fit the history key" in verify().stdout
    key.unlink()
    result = verify()
    assert (result.exit_code, "The history key is missing" in result.stderr) == (2, True)
    assert not key.exists()


def test_a_payment_without_clearance_is_named_even_when_it_was_sealed(desk, proposal):
    held = award_of(proposal).payments[1]
    with transaction():
        forged = {"amount": held.amount, "reference": "X", "created_by_id": desk.finance.id}
        held.entries.append(LedgerEntry(position=1, **forged))
    [fault] = verify_everything().faults
    assert "ledger reference “X” was released without clearance. Until the conditions" in fault


def test_a_changed_stored_file_or_letter_is_named(desk, proposal, verify):
    upload = upload_file(desk.pi, proposal.id, Purpose.DOCUMENT, "a.pdf", BytesIO(a_pdf()))
    letter = last_letter(proposal)
    files.path_of(upload.digest).write_bytes(b"%PDF-1.4")
    files.path_of(letter.digest).write_bytes(pdf_of(letter)[:-1] + b" ")
    result = verify()
    assert (result.exit_code, result.stdout.splitlines()[:2]) == (
        1,
        [
            f"ESR-0001: the stored document of upload 1 was changed (files, {upload.digest}).",
            f"ESR-0001: the letter {letter.code} was changed (files, {letter.digest}).",
        ],
    )


def test_a_table_may_be_gone_only_with_the_record_of_its_purge(desk):
    proposal = desk.proposal_at("submitted")
    upload = upload_file(desk.pi, proposal.id, Purpose.TABLE, "a.csv", BytesIO(b"a,b\n1,2\n"))
    files.path_of(upload.digest).unlink()
    missing = [f"ESR-0001: the stored table of upload 1 is missing (files, {upload.digest})."]
    assert verify_everything().faults == missing
    with transaction():
        upload.purged_at = now()
    assert verify_everything().faults == missing
    with transaction():
        record_event(None, proposal, "file.purged", "", Audience.TEAM, digests=[upload.digest])
    assert verify_everything().faults == []


def test_the_command_checks_one_letter_to_the_byte(proposal, verify, tmp_path):
    copy, original = tmp_path / "letter.pdf", pdf_of(last_letter(proposal))
    copy.write_bytes(original)
    result = verify(copy)
    assert result.exit_code == 0
    assert result.stdout.startswith("letter.pdf is genuine: ESR-0001, ")
    assert result.stdout.endswith(", Go with conditions. It still stands.\n")
    for changed, expected in (
        (original[:3] + b"F" * 2 + original[5:], "letter.pdf "),
        (original + b"\n", "letter.pdf is a changed copy of the letter of ESR-0001."),
        (b"", "letter.pdf was changed, or is not a letter"),
    ):
        copy.write_bytes(changed)
        result = verify(copy)
        assert (result.exit_code, result.stdout.startswith(expected)) == (1, True)


def test_the_command_makes_no_installation_where_there_is_none(esr, tmp_path, monkeypatch):
    monkeypatch.setenv("ESR_DATA_DIR", str(tmp_path / "none"))
    assert (esr("verify").exit_code, (tmp_path / "none").exists()) == (2, False)


def test_saving_a_review_as_it_is_typed_seals_nothing(desk, client_of):
    proposal, reader = desk.proposal_at("in_review"), desk.panelists[0]
    make_reader(desk, proposal, reader)
    client, url = client_of(reader), f"/proposals/{proposal.id}/review"
    client.submit(url, {"risks": "A start."}, headers={"X-Autosave": "1"})
    with statements_run() as statements:
        answer = client.submit(url, {"risks": "More."}, headers={"X-Autosave": "1"})
    assert (answer.status_code, [each for each in statements if "chain_" in each]) == (200, [])
    assert proposal.cycle.reviews[0].draft.answers["risks"] == "More."
