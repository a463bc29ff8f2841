import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from app.models.core import Mail
from app.services.database import db
from app.workflow.accounts.people import find_user
from tests.support.browser import PHONE, accessibility_faults, follow, press
from tests.support.mail import paths_in
from tests.support.server import eventually, running


@pytest.mark.full
def test_an_applicant_registers_and_is_mailed_a_receipt_despite_an_outage(
    desk, settings, mail_server, visitors
):
    environment = mail_server.environment() | {"ESR_DATABASE_URL": settings.database}
    with running("serve", settings.data_dir, until="ESR Desk is at", **environment) as (site, _):
        page = visitors(site)
        page.set_viewport_size(PHONE)
        page.goto("/login")
        follow(page, "Register")
        page.get_by_label("Email address").fill("nia@example.org")
        assert accessibility_faults(page) == []
        mail_server.stop()
        press(page, "Mail me the link")
        expect(page.get_by_role("heading", name="Check your mail")).to_be_visible()
        eventually(lambda: db.session.scalar(sa.select(Mail.error).filter_by(user_id=None)))
        mail_server.start()

        [confirmation] = eventually(mail_server.take)
        page.goto(paths_in(confirmation)[0])
        page.get_by_label("Your name").fill("Nia New")
        page.get_by_label("Password", exact=True).fill("a few good words")
        page.get_by_label("The password again").fill("a few good words")
        press(page, "Save and sign in")
        expect(page.get_by_role("heading", name="What needs you now")).to_be_visible()

        proposal = desk.proposal_at("draft", pi=find_user("nia@example.org"))
        page.goto(f"/proposals/{proposal.id}/send")
        press(page, "Submit")
        [receipt] = eventually(mail_server.take)
        assert receipt["Subject"] == "ESR-0001: Your proposal was received"
        follow(page, "Notices 1 unread")
        assert accessibility_faults(page) == []
        page.goto(paths_in(receipt)[0])
        expect(page.get_by_role("heading", name=proposal.title)).to_be_visible()
        expect(page.get_by_role("link", name="Notices", exact=True)).to_be_visible()
