import re
from datetime import timedelta

from sqlalchemy import select

from app.models.accounts import Scope, Token
from app.models.core import Event
from app.services.database import db, transaction
from app.workflow.accounts.tokens import tokens_of
from tests.support.client import ApiClient, text_of


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(app, desk, client_of):
    pages = client_of(desk.pi)
    made = pages.submit("/account/tokens", {"name": "Lab <b>", "scopes": "read", "days": "30"})
    (secret,) = re.findall(r"esr_[\w-]{43}", made.text)
    assert "Lab <b>" in text_of(made)
    assert secret not in pages.get("/account/tokens").text
    stored = [db.session.execute(select(each.__table__)).all() for each in (Token, Event)]
    assert secret not in str(stored)

    api = ApiClient(app, secret)
    me = api.get("/me").json
    assert (me["email"], me["token"], me["scopes"]) == ("pi@example.org", "Lab <b>", ["read"])

    (token,) = tokens_of(desk.pi)
    assert token.used_at is not None
    assert client_of(desk.admin).press(f"/account/tokens/{token.id}/revoke").status_code == 404
    pages.press(f"/account/tokens/{token.id}/revoke")
    assert api.get("/me").status_code == 401


def test_sending_the_form_twice_makes_one_token(desk, client_of):
    pages, form = client_of(desk.pi), {"name": "Lab", "scopes": "read", "days": "30"}
    answers = [pages.submit("/account/tokens", form) for _ in range(2)]
    assert [each.status_code for each in answers] == [200, 422]
    assert len(tokens_of(desk.pi)) == 1


def test_only_a_living_token_of_an_active_person_lets_in(app, desk, api_of, client_of):
    expired, valid = api_of(desk.pi, life=timedelta(seconds=-1)), api_of(desk.pi)
    for refused in (expired.get("/me"), client_of(desk.pi).get("/api/v1/me")):
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    with transaction():
        desk.pi.active = False
    assert valid.get("/me").status_code == 401


def test_a_token_opens_no_page(app, desk, api_of, client_of):
    headers = {"Authorization": f"Bearer {api_of(desk.officer).secret}"}
    assert client_of(None).get("/proposals", headers=headers).location.startswith("/login")


def test_a_token_has_its_owners_rights_or_fewer(desk, api_of):
    desk.proposal_at("submitted")
    card = {"kind": "model_card"}
    narrow = api_of(desk.pi, Scope.READ).post("/proposals/1/artifacts", json=card)
    assert narrow.status_code == 403
    assert narrow.json["message"] == "This needs a token with the scope evidence."
    assert api_of(desk.officer).post("/proposals/1/artifacts", json=card).status_code == 403
    assert api_of(desk.stranger).post("/proposals/1/artifacts", json=card).status_code == 404
    assert api_of(desk.pi).post("/proposals/1/artifacts", json=card).status_code == 201
