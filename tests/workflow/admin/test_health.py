import json
import shutil

import pytest
from sqlalchemy import select

from app.jobs.running import run_waiting_jobs
from app.models.base import now
from app.models.core import Worker
from app.models.decisions import Letter
from app.services.database import db, transaction
from app.workflow.decisions import deciding
from config import Settings
from tests.support.client import text_of


@pytest.fixture
def doctor(esr_on, settings):
    def run(settings=settings, **more):
        result = esr_on(settings, "doctor", "--json", **more)
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        return {
            name: f"{each['grade']}: {each['message']}" for name, each in report["checks"].items()
        }

    return run


def test_the_doctor_finds_a_sound_installation_sound(desk, doctor, esr_on, settings):
    desk.proposal_at("submitted")
    with transaction():
        db.session.add(Worker(id="one", host="alder", seen_at=now()))
    found = doctor(base_url="https://esr.example.org", trusted_proxy="127.0.0.1")
    assert found.pop("mail").startswith("warning: Mail is off")
    assert not found.pop("disk").startswith("fault")
    assert {name for name, said in found.items() if said.startswith("ok")} == {
        *("settings", "provider", "fonts", "certificate", "database", "keys", "workers"),
        *("jobs", "outbox"),
    }
    assert "1 worker, on alder" in esr_on(settings, "doctor").stdout


def test_the_doctor_names_each_fault_and_no_secret(desk, doctor, settings, tmp_path):
    desk.proposal_at("submitted")
    (tmp_path / "signing.p12").write_text("no certificate")
    (settings.data_dir / "keys" / "history").write_text("another installation's")
    found = doctor(
        smpt_port=25, signing_certificate=tmp_path / "signing.p12", signing_passphrase="hunter22"
    )
    assert "ESR_SMPT_PORT is not a setting" in found["settings"]
    assert found["certificate"].startswith("fault: The signing certificate is not a PKCS#12")
    assert found["keys"].startswith("fault: The history key does not fit")
    assert found["workers"].startswith("warning: None is running")
    assert "hunter22" not in str(found)
    shutil.rmtree(settings.data_dir / "keys")
    assert doctor()["keys"].startswith("fault: The password key is missing")
    assert doctor(log_level="loud")["settings"].startswith("fault: ESR_LOG_LEVEL is not valid")


def test_the_doctor_makes_no_installation_and_sees_a_broken_one(doctor, tmp_path):
    folder = tmp_path / "elsewhere"
    elsewhere = Settings(data_dir=folder, database_url=None)
    assert "holds no installation yet" in doctor(elsewhere)["database"]
    assert not folder.exists()
    folder.mkdir()
    (folder / "esr.sqlite3").write_text("not a database " * 100)
    assert doctor(elsewhere)["database"].startswith("fault: It cannot be opened")


def test_anyone_may_ask_for_the_grades(client_of):
    answer = client_of(None).get("/healthz")
    assert (answer.status_code, set(answer.json)) == (200, {"ok", "disk", "database", "workers"})
    assert (answer.json["ok"], answer.json["database"]) == (True, "ok")


def test_the_admin_retries_a_failed_job_and_reads_nothing_of_its_proposal(
    app, desk, client_of, settings, tmp_path
):
    proposal = desk.proposal_at("scored", title="Counting voles")
    (tmp_path / "signing.p12").write_text("no certificate")
    broken = {"signing_certificate": tmp_path / "signing.p12"}
    app.config["SETTINGS"] = settings.model_copy(update=broken)
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="Too few voles.")
    run_waiting_jobs()

    admin = client_of(desk.admin)
    page = text_of(admin.get("/system"))
    assert "Writing a letter" in page
    assert [each for each in ("voles", proposal.reference, desk.pi.name) if each in page] == []
    officer = client_of(desk.officer)
    assert officer.get("/system").status_code == 404
    assert officer.press("/system/jobs/retry").status_code == 404
    assert officer.press("/system/mail/retry").status_code == 404

    app.config["SETTINGS"] = settings
    assert admin.press("/system/jobs/retry").location == "/system"
    run_waiting_jobs()
    assert db.session.scalars(select(Letter)).one()
    assert "Writing a letter" not in text_of(admin.get("/system"))
