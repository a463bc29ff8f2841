"""These walk the URL map, so that a new route is held to them without being named."""

from datetime import timedelta

from werkzeug.datastructures import Authorization

from app.models.accounts import Scope
from app.workflow.accounts.tokens import create_token
from tests.support.routes import addresses_of, rules_of

# Anyone may reach these. Each has tests of its own.
PUBLIC = {
    "account.welcome",
    "api.description",
    "health.healthz",
    "registration.forgot_password",
    "registration.register",
    "registration.sent",
    "seats.decline",
    "security.enter_code",
    "security.finish_single_sign_on",
    "security.login",
    "security.logout",
    "security.set_up_authenticator",
    "security.start_single_sign_on",
    "verify.ask_for_code",
    "verify.show",
}
# Anyone with an account may reach these, and sees only what is theirs.
FOR_ANY_ACCOUNT = {
    "account.profile",
    "api.get_caller",
    "api.list_kinds",
    "api.list_payments",
    "api.list_proposals",
    "declarations.rounds",
    "home.index",
    "listing.export",
    "listing.index",
    "notices.index",
    "proposals.start",
    "security.authenticator",
    "security.change_password",
    "tokens.index",
}


def requests_of(app):
    """Every method of every route, aimed at the first row of each table."""
    for rule in rules_of(app):
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield from ((rule.endpoint, method, url) for url in addresses_of(rule))


def test_every_route_turns_away_a_visitor_with_no_account(app, desk, client_of):
    desk.proposal_at("awarded")
    client = client_of(None)
    app.config["WTF_CSRF_ENABLED"] = False
    let_in = set()
    for endpoint, method, url in requests_of(app):
        response = client.open(url, method=method)
        if response.status_code != 401 and not (response.location or "").startswith("/login?"):
            let_in.add(endpoint)
    assert let_in == PUBLIC


def test_every_route_hides_from_a_stranger_what_is_not_theirs(app, desk, client_of):
    desk.proposal_at("awarded")
    client = client_of(desk.stranger)
    create_token(desk.pi, "The first row", set(Scope), timedelta(days=1))
    secret = create_token(desk.stranger, "All", set(Scope), timedelta(days=1))
    answered = {}
    for endpoint, method, url in requests_of(app):
        if endpoint in PUBLIC | FOR_ANY_ACCOUNT:
            continue
        if endpoint.startswith("api."):
            response = client.open(url, method=method, auth=Authorization("bearer", token=secret))
        else:
            response = client.get(url) if method == "GET" else client.press(url)
        # A button or a call that lacks its value is a bad request, whatever it is aimed at.
        if response.status_code not in ({404} if method == "GET" else {400, 404, 415}):
            answered[endpoint, method] = response.status_code
    assert answered == {}


def test_every_post_needs_the_sessions_token(app, desk, client_of):
    desk.proposal_at("submitted")
    client = client_of(desk.officer)
    for endpoint, method, url in requests_of(app):
        if method == "POST" and not url.startswith("/api/"):
            assert client.post(url).status_code == 400, endpoint


def test_pages_forbid_inline_and_foreign_content(desk, client_of):
    response = client_of(desk.pi).get("/")
    policy = response.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert "unsafe" not in policy
    assert response.headers["Cache-Control"] == "no-store"
