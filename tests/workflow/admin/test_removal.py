"""Deleting a draft, purging tables and sweeping leftovers take what they should, and no more."""

import os
from datetime import timedelta
from io import BytesIO

import pytest
import sqlalchemy as sa

from app.errors import Forbidden, NotFound, Refusal
from app.jobs.periodic import purging, sweeping
from app.jobs.running import run_waiting_jobs
from app.models.base import Base, now
from app.models.core import HandledRequest, Job, JobState
from app.models.evidence import Computation, ComputationState
from app.models.proposals import Collaborator, Proposal, Upload
from app.models.review.panel import Outcome, Verdict
from app.models.search import SEARCH_TEXTS
from app.services import files
from app.services.database import db, transaction
from app.services.isolation import Finished
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.evidence.computations import finish_computation
from app.workflow.proposals.deletions import delete_draft
from app.workflow.reporting.verification import verify_everything
from app.workflow.review import submission, withdrawals
from tests.support.client import text_of
from tests.support.installations import TABLE, upload_table
from tests.support.juries import jury_under_review, start_jury


def stored():
    return {path.name for path in files.stored_paths()}


def keep_tables_for(app, days):
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(
        update={"purge_tables_after_days": days}
    )


def row_counts():
    tables = {name: table for name, table in Base.metadata.tables.items() if name != "jobs"}
    return {
        name: db.session.scalar(sa.select(sa.func.count()).select_from(table))
        for name, table in (tables | {"search": SEARCH_TEXTS}).items()
    }


def store_with_no_row(app, content, days_ago=0):
    with app.app_context():
        digest = files.store(BytesIO(content)).digest
    then = (now() - timedelta(days=days_ago)).timestamp()
    os.utime(app.config["SETTINGS"].data_dir / "files.unsettled" / digest, (then, then))
    return digest


def test_a_deleted_draft_leaves_no_row_and_no_file_but_what_another_shares(app, desk, client_of):
    shared = upload_table(app, desk.proposal_at("submitted", pi=desk.stranger))
    before = row_counts()
    draft = desk.proposal_at("draft")
    number = draft.id
    upload_table(app, draft)
    with transaction():
        draft.collaborators.append(Collaborator(name="Kim", email="kim@example.org"))
    with app.app_context():
        start_jury(desk, draft)
    assert len(stored()) == 2

    client = client_of(desk.pi)
    assert "Delete the draft" in text_of(client.get(f"/proposals/{number}"))
    assert client.submit(f"/proposals/{number}/delete").location == "/"
    assert client.get(f"/proposals/{number}").status_code == 404
    assert row_counts() == before | {"handled_requests": 1}
    assert stored() == {shared}
    run_waiting_jobs()
    assert db.session.scalars(sa.select(Job).filter_by(state=JobState.FAILED)).all() == []
    assert verify_everything().faults == []
    db.session.expunge(draft)
    assert desk.proposal_at("draft").id > number


def test_only_the_pi_deletes_and_only_what_was_never_submitted(desk):
    draft, returned = desk.proposal_at("draft"), desk.proposal_at("submitted")
    submission.return_to_draft(desk.officer, returned.id, "The budget is missing.")
    with transaction():
        draft.collaborators.append(
            Collaborator(
                name="Rhea", email="r@example.org", user_id=desk.stranger.id, joined_at=now()
            )
        )
    for actor, proposal, refusal in (
        (desk.officer, draft, NotFound),
        (desk.admin, draft, NotFound),
        (desk.stranger, draft, Forbidden),
        (desk.pi, returned, Refusal),
    ):
        with pytest.raises(refusal):
            delete_draft(actor, proposal.id)
    assert db.session.scalar(sa.select(sa.func.count(Proposal.id))) == 2


def test_a_file_that_is_being_uploaded_elsewhere_outlasts_the_deletion(app, desk):
    draft = desk.proposal_at("draft")
    digest = upload_table(app, draft)
    with app.app_context():
        # Another team's request has stored the same bytes, and has yet to write its row.
        files.store(BytesIO(TABLE))
        with app.app_context():
            remove_unless_needed(delete_draft(desk.pi, draft.id))
            sweeping.run()
        assert stored() == {digest}
    assert set(files.unsettled()) == {digest}


def test_a_sweep_takes_old_leftovers_only(app, desk, settings):
    named = upload_table(app, desk.proposal_at("draft"))
    store_with_no_row(app, TABLE, days_ago=2)
    store_with_no_row(app, b"its request was refused", days_ago=2)
    being_imported = store_with_no_row(app, b"its preview is open")
    (settings.data_dir / "files" / "incoming-cut-off").write_text("half")
    with transaction():
        for key, days in (("old", 91), ("new", 89)):
            made = now() - timedelta(days=days)
            db.session.add(HandledRequest(key=key, answer="/", created_at=made))
    sweeping.run()
    assert stored() == {named, being_imported}
    assert (set(files.unsettled()), files.unfinished_paths()) == ({being_imported}, [])
    assert db.session.scalars(sa.select(HandledRequest.key)).all() == ["new"]


def test_a_server_on_the_wrong_database_sweeps_away_no_settled_file(app):
    digest = store_with_no_row(app, TABLE, days_ago=400)
    files.settle(digest)
    sweeping.run()
    assert stored() == {digest}


@pytest.mark.full
def test_a_purge_leaves_digests_results_and_a_record_that_verifies(app, desk, client_of):
    proposal, jury, _ = jury_under_review(desk)
    computation = jury.computation
    with transaction():
        computation.team_result = {"annotators": {"annotator-zq": 1}}
    result, digests = computation.result, stored()
    withdrawals.withdraw(desk.pi, proposal.id, "")
    purging.run()
    assert stored() == digests

    keep_tables_for(app, 0)
    purging.run()
    purging.run()
    assert stored().isdisjoint(
        {computation.provenance.inputs["labels"].digest, *computation.outputs.values()}
    )
    assert len(digests - stored()) == 2
    assert computation.result["changed_share"] == result["changed_share"]
    assert computation.team_result is None
    assert verify_everything().faults == []
    here = f"/proposals/{proposal.id}"
    for person in (desk.pi, desk.auditor):
        client = client_of(person)
        assert text_of(client.get(f"{here}/history")).count("Purged the uploaded tables") == 1
        page = client.get(f"{here}/evidence/{jury.id}")
        assert (page.status_code, "were purged on" in text_of(page)) == (200, True)
        rules = [each for each in app.url_map.iter_rules() if "GET" in each.methods]
        for rule in (each for each in rules if each.arguments == {"number", "artifact_id"}):
            url = rule.build({"number": proposal.id, "artifact_id": jury.id})[1]
            page = client.get(url)
            assert page.status_code < 500
            if rule.endpoint == "jury.what_if":
                assert "were purged on" in text_of(page)


def test_tables_stay_while_anything_may_still_need_them(app, desk):
    live = [desk.proposal_at(stage) for stage in ("draft", "in_review", "awarded")]
    open_to_appeal = desk.proposal_at("in_review")
    desk.accept_exceptions(open_to_appeal)
    for reader in desk.panelists[:2]:
        desk.review(open_to_appeal, reader, Verdict.NO_GO)
    desk.recommend(open_to_appeal, Outcome.NO_GO, "Nobody at risk has a say.")
    desk.decide(open_to_appeal, False, reasons="I agree.")
    desk.release(open_to_appeal)
    computing, ended = desk.proposal_at("preparing"), desk.proposal_at("submitted")
    start_jury(desk, computing)
    for each in (*live, open_to_appeal, ended):
        digest = upload_table(app, each)
    for each in (computing, ended):
        withdrawals.withdraw(desk.pi, each.id, "")

    keep_tables_for(app, 0)
    purging.run()
    purged = sa.select(Upload.proposal_id).where(Upload.purged_at.is_not(None))
    assert db.session.scalars(purged).all() == [ended.id]
    assert digest in stored()
    assert verify_everything().faults == []


def test_an_abandoned_draft_is_purged_from_its_deadline_with_what_quoted_its_table(app, desk):
    draft = desk.proposal_at("draft")
    computation_id = start_jury(desk, draft, TABLE).computation_id
    finish_computation(computation_id, Finished(error="Row 2 of annotator-zq is blank."))
    keep_tables_for(app, 30)
    for days, is_purged in ((29, False), (31, True)):
        with transaction():
            db.session.scalars(sa.select(Upload)).one().created_at = now() - timedelta(days=40)
            desk.round.proposals_due_at = now() - timedelta(days=days)
        purging.run()
        computation = db.session.get(Computation, computation_id)
        assert computation.state == ComputationState.FAILED
        assert (not stored(), "annotator-zq" not in computation.message) == (is_purged, is_purged)
    assert verify_everything().faults == []


def test_a_copy_of_the_database_goes_with_the_next_purge_or_in_its_own_time(app, desk, settings):
    old, recent, moved = (
        settings.data_dir / f"esr.{name}.sqlite3"
        for name in ("schema-0001", "schema-0003", "moved")
    )
    for copy, days in ((old, 31), (recent, 1), (moved, 1)):
        copy.write_bytes(b"annotator-zq")
        os.utime(copy, ((now() - timedelta(days=days)).timestamp(),) * 2)
    keep_tables_for(app, 30)
    draft = desk.proposal_at("draft")
    upload_table(app, draft)
    purging.run()
    assert (old.exists(), recent.exists(), moved.read_bytes()) == (False, True, b"annotator-zq")

    with transaction():
        db.session.scalars(sa.select(Upload)).one().created_at = now() - timedelta(days=40)
        desk.round.proposals_due_at = now() - timedelta(days=40)
    purging.run()
    # The empty file still stops a start on SQLite by mistake.
    assert (recent.exists(), moved.read_bytes()) == (False, b"")
