"""One account cannot fill the server, and whoever is refused can make room."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from threading import Barrier

import pytest
from sqlalchemy import func, select

from app.errors import Refusal
from app.models.accounts import User
from app.models.proposals import DraftState, Proposal, Purpose
from app.services import files, locks
from app.services.database import db, locking, transaction
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.going_back import go_back
from app.workflow.evidence.pipelines import import_card
from app.workflow.proposals import quotas
from app.workflow.proposals.drafts import save_draft, start_proposal
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.verification import proposal_faults
from tests.support.client import text_of
from tests.support.computing import compute, start
from tests.support.desk import put_on_team

LABELS = b"item,annotator,label\n" + b"".join(
    b"q%d,a%d,%d\n" % (item, person, item % 5 > person) for item in range(40) for person in range(3)
)


@pytest.fixture
def settings(settings):
    limits = {"quota_megabytes": 1, "quota_drafts": 2, "quota_computations": 2}
    return settings.model_copy(update=limits)


@pytest.fixture
def any_pdf(monkeypatch):
    """Checking a PDF takes a process, and has its own tests."""
    monkeypatch.setattr("app.workflow.proposals.uploads.check_pdf", lambda name, stream: None)


def upload(person, proposal, name, size, purpose=Purpose.TABLE):
    content = BytesIO(name.encode().ljust(size))
    try:
        return upload_file(person, proposal.id, purpose, name, content)
    finally:
        files.unlock()


def attach(desk, proposal, document):
    details = proposal.draft.writing.details.model_copy(update={"document": document.reference})
    save_draft(desk.pi, proposal.id, "details", details)


def test_a_table_past_the_quota_is_not_stored_until_room_is_made(desk, client_of, api_of):
    first, second = desk.proposal_at("draft"), desk.proposal_at("draft")
    old = upload(desk.pi, first, "old.csv", 600_000)
    put_on_team(second, desk.stranger)
    api, stored = api_of(desk.stranger), files.stored_paths()

    def send():
        form = {"file": (BytesIO(b"n" * 600_000), "new.csv")}
        return api.post(f"/proposals/{second.id}/uploads", data=form)

    refused = send()
    assert refused.status_code == 409
    assert "at most 1 MB" in refused.text
    assert "Uploaded files" in refused.text
    assert files.stored_paths() == stored
    assert upload(desk.pi, first, "old.csv", 600_000).id == old.id

    page, client = f"/proposals/{second.id}/uploads", client_of(desk.pi)
    assert f'href="{page}"' in client.get(f"/proposals/{second.id}").text
    assert first.reference in text_of(client.get(page))
    assert first.reference not in client_of(desk.stranger).get(page).text
    page = f"/proposals/{first.id}/uploads"
    client.press(f"{page}/{old.id}/remove", page)
    assert send().status_code == 201


def test_the_setup_page_says_when_room_is_scarce_and_when_there_is_none(desk, client_of):
    proposal = desk.proposal_at("draft")
    upload(desk.pi, proposal, "old.csv", 999_990)
    artifact = add_artifact(desk.pi, proposal.id, "metric_report")
    page = f"/proposals/{proposal.id}/evidence/{artifact.id}/setup"
    client = client_of(desk.pi)
    assert "There is room for 10 Bytes more" in text_of(client.get(page))
    answer = client.submit(page, {"file-labels": (BytesIO(LABELS), "labels.csv")})
    assert answer.status_code == 422
    assert "There is no room for labels.csv" in text_of(answer)


def test_a_team_over_its_quota_can_attach_its_pdf_and_submit(desk, any_pdf):
    proposal = desk.proposal_at("draft")
    table = upload(desk.pi, proposal, "from before the quota.csv", 10)
    with transaction():
        table.size = 5_000_000_000
    attach(desk, proposal, upload(desk.pi, proposal, "proposal.pdf", 2_000_000, Purpose.DOCUMENT))
    desk.submit(proposal)
    assert proposal.submitted_at


def test_replaced_pdfs_and_cards_count_and_can_be_removed(desk, api_of, any_pdf, monkeypatch):
    monkeypatch.setattr(quotas, "RESERVE", 1_000_000)
    proposal, api = desk.proposal_at("draft"), api_of(desk.pi)
    replaced = upload(desk.pi, proposal, "first.pdf", 400_000, Purpose.DOCUMENT)
    attach(desk, proposal, replaced)
    attached = upload(desk.pi, proposal, "second.pdf", 400_000, Purpose.DOCUMENT)
    attach(desk, proposal, attached)
    imported = upload(desk.pi, proposal, "card.md", 10, Purpose.CARD)
    card = add_artifact(desk.pi, proposal.id, "model_card")
    import_card(desk.pi, proposal.id, card.id, imported.id, None)
    with pytest.raises(Refusal, match=r"no room for large\.md"):
        upload(desk.pi, proposal, "large.md", 400_000, Purpose.CARD)

    address = f"/proposals/{proposal.id}/uploads"
    assert "attached to the proposal" in api.delete(f"{address}/{attached.id}").text
    assert "imported into Model card" in api.delete(f"{address}/{imported.id}").text
    assert api.delete(f"{address}/{replaced.id}").status_code == 204
    upload(desk.pi, proposal, "large.md", 400_000, Purpose.CARD)
    assert proposal_faults(proposal.id, with_files=True) == []

    with_removed = select(DraftState.id).where(DraftState.text.contains(replaced.digest))
    go_back(desk.pi, proposal.id, db.session.scalar(with_removed))
    assert proposal.draft.writing.details.document == attached.reference


def test_what_was_sent_stays_and_no_longer_counts(desk, api_of, any_pdf):
    proposal = desk.proposal_at("preparing")
    sent = upload(desk.pi, proposal, "sent.pdf", 900_000, Purpose.DOCUMENT)
    attach(desk, proposal, sent)
    compute(desk.pi, add_artifact(desk.pi, proposal.id, "metric_report"), LABELS)
    desk.screen_out(proposal)
    desk.send(proposal)
    assert upload(desk.pi, proposal, "next.csv", 1_000_000).size == 1_000_000
    assert "have sent" in api_of(desk.pi).delete(f"/proposals/{proposal.id}/uploads/{sent.id}").text


def test_a_draft_past_the_quota_keeps_its_title_until_room_is_made(desk, client_of):
    first, _ = desk.proposal_at("draft"), desk.proposal_at("draft")
    client, page = client_of(desk.pi), f"/rounds/{desk.round.id}/apply"
    refused = client.submit(page, {"title": "A third idea"})
    assert "at most 2 drafts" in text_of(refused)
    assert 'value="A third idea"' in refused.text
    assert db.session.scalar(select(func.count(Proposal.id))) == 2
    assert start_proposal(desk.stranger, desk.round.id, "Another's").id

    desk.submit(first)
    assert client.submit(page, {"title": "A third idea"}).status_code == 303


def test_a_computation_past_the_quota_starts_once_another_is_cancelled(desk, api_of):
    one, other, api = desk.proposal_at("draft"), desk.proposal_at("draft"), api_of(desk.pi)
    first, second, third = (
        add_artifact(desk.pi, each.id, "metric_report") for each in (one, one, other)
    )
    for artifact in (first, second, second):
        start(desk.pi, artifact, LABELS)
    with pytest.raises(Refusal, match="at most 2 computations"):
        start(desk.pi, third, LABELS)
    api.delete(f"/proposals/{one.id}/artifacts/{first.id}/computation")
    assert start(desk.pi, third, LABELS).is_underway


@pytest.mark.full
def test_uploads_to_several_proposals_at_once_keep_to_the_quota(app, desk):
    numbers, pi_id = [desk.proposal_at("draft").id for _ in range(2)], desk.pi.id
    together = Barrier(len(numbers))

    class Slow(BytesIO):
        """Both have passed the first check before either is stored."""

        def read(self, size=-1):
            if self.tell() == 0:
                together.wait(60)
            return super().read(size)

    def is_accepted(number):
        with app.app_context(), locking(locks.on_proposal(number)), suppress(Refusal):
            pi, table = db.session.get(User, pi_id), Slow(b"%d" % number * 600_000)
            return bool(upload_file(pi, number, Purpose.TABLE, "labels.csv", table))
        return False

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(is_accepted, numbers)) == [False, True]
