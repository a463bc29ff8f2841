"""How release-0.1.0.zip was made. It holds what the demo lacks, and runs only on that release:

    git archive 68fff6c | tar -x -C /tmp/release
    PYTHONPATH=/tmp/release python tests/workflow/admin/installations/make_release_0_1_0.py

It needs that release's requirements. What its fictional people know goes to release-0.1.0.json.
"""

import json
import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from app.models.tokens import Scope
from app.workflow.security import passwords, tokens
from app.workflow.upkeep.backups import back_up

from app.services import queue
from app.services.database import transaction
from app.services.schema import migrate
from app.web import create_app
from app.workflow import accounts, later_cycles, proposals
from config import Settings
from tests.support.accounts import Phone, recovery_codes_in, sign_in
from tests.support.client import Client
from tests.support.desk import PASSWORD, build_desk
from tests.support.letters import refuse

# Normalisation splits the accents and the ligature, and makes the last digit a plain one.
ACCENTED_PASSWORD = "crème brûlée \N{LATIN SMALL LIGATURE FI}ne \N{SUPERSCRIPT TWO}"


def choose_password(app, user, password):
    link = accounts.issue_password_link(None, user.id)
    typed = {"password": password, "password_again": password}
    assert app.test_client().submit(link, typed).location == "/"


def set_up_authenticator(app, user):
    client, url = app.test_client(), "/account/authenticator/new"
    sign_in(client, user.email)
    page = client.get(url).text
    codes = recovery_codes_in(
        client.submit(url, {"code": Phone(page).code(), "password": PASSWORD})
    )
    return {"authenticator": re.search(r"secret=\w+", page)[0], "recovery_codes": codes}


def amended_award(desk, title):
    proposal = desk.proposal_at("awarded", title=title, amount=48_500)
    later_cycles.request_amendment(desk.pi, proposal.id, "We add a second town.")
    changes = {"title": f"{title}, in two towns", "amount": Decimal(120_000)}
    desk.write(proposal, "details", proposal.draft.writing.details.model_copy(update=changes))
    desk.send(proposal)
    return proposal


def fill(app):
    with transaction():
        desk = build_desk(passwords.hash_password(PASSWORD))
    refuse(desk, amended_award(desk, "Clinics by bus"))
    withdrawn = amended_award(desk, "Libraries by tram")
    proposals.withdraw(desk.pi, withdrawn.id, "The second town has declined.")
    # These come last, since releasing a decision runs every waiting job.
    desk.proposal_at("decided", title="Schools on foot")
    queue.enqueue_periodic("periodic.spent_turns")
    choose_password(app, desk.pi, ACCENTED_PASSWORD)
    return {
        "password": PASSWORD,
        "pi_password": ACCENTED_PASSWORD,
        "finance_token": tokens.create_token(
            desk.finance, "Ledger", [Scope.READ], timedelta(days=36_500)
        ),
        "officer2": set_up_authenticator(app, desk.second_officer),
    }


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        app = create_app(Settings.model_construct(data_dir=Path(folder)))
        app.test_client_class = Client
        migrate(app)
        with app.app_context():
            known = fill(app)
        archive = Path(__file__).with_name("release-0.1.0.zip")
        print(f"{archive}: {back_up(app, archive)}")
        archive.with_suffix(".json").write_text(json.dumps(known, indent=2) + "\n")
