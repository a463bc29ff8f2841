import json
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from zipfile import ZipFile

import pytest
from sqlalchemy import func, select

from app.errors import InputError
from app.models.core import Job, JobState
from app.models.decisions import Letter
from app.models.proposals import Proposal
from app.services import archives, files
from app.services.database import db
from app.workflow.admin import backups
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.decisions import deciding
from app.workflow.proposals.deletions import delete_draft
from config import Settings
from tests.support.desk import PASSWORD
from tests.support.installations import opened, upload_table
from tests.support.server import running


@pytest.fixture
def empty(tmp_path):
    return Settings(data_dir=tmp_path / "restored", database_url=None)


@pytest.fixture
def back_up(esr_on, settings, tmp_path):
    def run(name="backup.zip", source=settings):
        result = esr_on(source, "backup", tmp_path / name)
        assert result.exit_code == 0, result.output
        return tmp_path / name

    return run


def letters():
    return {
        each.code: files.path_of(each.digest).read_bytes()
        for each in db.session.scalars(select(Letter))
    }


def test_restored_into_an_empty_folder_it_verifies_and_its_letters_are_the_same_bytes(
    app, desk, back_up, esr_on, empty
):
    upload_table(app, desk.proposal_at("awarded"))
    before, archive = letters(), back_up()
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600

    result = esr_on(empty, "restore", archive)
    assert (result.exit_code, "all is in order" in result.stdout) == (0, True)
    assert stat.S_IMODE((empty.data_dir / "keys" / "history").stat().st_mode) == 0o600
    assert not list(empty.data_dir.glob(".restoring-*"))
    with opened(empty) as restored:
        assert before
        assert letters() == before
        signed_in = restored.test_client().submit(
            "/login", {"email": "pi@example.org", "password": PASSWORD}
        )
        assert signed_in.location == "/"


@pytest.mark.full
def test_a_backup_goes_into_postgresql_and_comes_out_again(
    desk, back_up, esr_on, empty, postgresql_url, tmp_path
):
    desk.proposal_at("awarded")
    before = letters()
    on_postgresql = Settings(data_dir=tmp_path / "postgresql", database_url=postgresql_url)
    assert esr_on(on_postgresql, "restore", back_up()).exit_code == 0
    again = back_up("again.zip", on_postgresql)

    other_folder = on_postgresql.model_copy(update={"data_dir": empty.data_dir})
    refused = esr_on(other_folder, "restore", again)
    assert (refused.exit_code, "database already holds data" in refused.stderr) == (2, True)

    assert esr_on(empty, "restore", again).exit_code == 0
    for each in (on_postgresql, empty):
        with opened(each):
            assert letters() == before


@pytest.mark.full
def test_a_job_that_was_waiting_runs_after_a_restore(desk, back_up, esr_on, empty):
    proposal = desk.proposal_at("scored")
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="Too vague.")
    assert not letters()
    assert esr_on(empty, "restore", back_up()).exit_code == 0
    waiting = select(func.count(Job.id)).filter_by(name="letters", state=JobState.WAITING)
    with running("serve", empty.data_dir, until="ESR Desk is at"), opened(empty):
        give_up_at = time.monotonic() + 120
        while db.session.scalar(waiting) and time.monotonic() < give_up_at:
            time.sleep(0.2)
        assert len(letters()) == 1


@pytest.mark.full
def test_backups_taken_while_people_upload_submit_and_delete_all_verify(
    app, desk, esr_on, tmp_path
):
    taken = [tmp_path / f"{number}.zip" for number in range(3)]
    with ThreadPoolExecutor(1) as admin:
        backing_up = [admin.submit(backups.back_up, app, each) for each in taken]
        while not backing_up[-1].done():
            kept, deleted = desk.proposal_at("draft"), desk.proposal_at("draft")
            for each in (kept, deleted):
                upload_table(app, each, f"item\n{each.id}\n".encode())
            desk.submit(kept)
            remove_unless_needed(delete_draft(desk.pi, deleted.id))
    assert backing_up[0].result().rows < backing_up[-1].result().rows
    for archive in taken:
        target = Settings(data_dir=tmp_path / archive.stem, database_url=None)
        assert esr_on(target, "restore", archive).exit_code == 0


def test_nothing_is_overwritten(desk, back_up, esr_on, settings, empty):
    archive = back_up()
    content = archive.read_bytes()
    desk.proposal_at("submitted")
    for arguments, message in (
        ((settings, "restore", archive), "never overwrites"),
        ((settings, "backup", archive), "exists already"),
        ((settings, "backup", archive.parent / "nowhere" / "backup.zip"), "There is no folder"),
        ((empty, "backup", archive.with_name("other.zip")), "holds no installation"),
    ):
        result = esr_on(*arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.output
    assert archive.read_bytes() == content
    assert db.session.scalar(select(func.count(Proposal.id))) == 1


def test_a_restore_ends_by_reporting_what_does_not_verify(app, desk, back_up, esr_on, empty):
    digest = upload_table(app, desk.proposal_at("draft"))
    files.path_of(digest).write_text("Rotted on the disk")
    result = esr_on(empty, "restore", back_up())
    assert (result.exit_code, f"was changed (files, {digest})" in result.stdout) == (1, True)


def _manifest(**changes):
    members = [archives.DATABASE]
    manifest = {"format": 1, "release": "9.0", "made_at": "2030-01-01T00:00Z", "members": members}
    return {"esr-backup.json": json.dumps(manifest | changes), archives.DATABASE: "x" * 1000}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"holiday.jpg": "sand"}, "is not a backup"),
        (_manifest(format=2), "needs ESR Desk 9.0 or later"),
        (_manifest(members=[archives.DATABASE, "keys/history"]), "damaged"),
        (_manifest(members=[archives.DATABASE, "../beside"]) | {"../beside": "x"}, "damaged"),
        (_manifest(), "cannot be opened"),
    ],
)
def test_a_foreign_archive_is_refused_and_leaves_nothing(esr_on, empty, tmp_path, members, message):
    with ZipFile(tmp_path / "other.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    result = esr_on(empty, "restore", tmp_path / "other.zip")
    assert (result.exit_code, message in result.stderr) == (2, True), result.output
    assert list(empty.data_dir.iterdir()) == []


def test_damage_anywhere_is_refused_or_changes_nothing(tmp_path):
    original = {archives.DATABASE: b"rows " * 50, "keys/history": b"secret"}
    sources = {name: tmp_path / name.replace("/", "-") for name in original}
    for name, path in sources.items():
        path.write_bytes(original[name])
    archives.pack(sources, tmp_path / "whole")
    whole, chance, refused = (tmp_path / "whole").read_bytes(), Random(0), 0
    for position in range(0, len(whole), 3):
        hit = bytearray(whole)
        hit[position] ^= chance.randrange(1, 256)
        for damaged in (hit, whole[:position]):
            (tmp_path / "damaged").write_bytes(damaged)
            try:
                archives.unpack(tmp_path / "damaged", tmp_path / "out")
            except InputError:
                refused += 1
            else:
                assert {
                    name: (tmp_path / "out" / name).read_bytes() for name in original
                } == original
    assert refused > len(whole) / 3
