"""These walk the URL map, so that a new route is held to them without being named."""

from werkzeug.routing import AnyConverter, IntegerConverter

# Anyone may reach these. Each has tests of its own.
PUBLIC = {"account.welcome", "security.login", "security.logout"}
# Anyone with an account may reach these, and sees only what is theirs.
FOR_ANY_ACCOUNT = {
    "account.profile",
    "home.index",
    "listing.export",
    "listing.index",
    "proposals.start",
    "security.change_password",
    "security.verify",
}


def requests_of(app):
    """Every method of every route, aimed at the first row of each table."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint.rpartition(".")[2] == "static":
            continue
        values = {name: _value_for(converter) for name, converter in rule._converters.items()}
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield rule.endpoint, method, rule.build(values)[1]


def _value_for(converter):
    if isinstance(converter, AnyConverter):
        return min(converter.items)
    return 1 if isinstance(converter, IntegerConverter) else "x"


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
    answered = {}
    for endpoint, method, url in requests_of(app):
        if endpoint in PUBLIC | FOR_ANY_ACCOUNT:
            continue
        response = client.get(url) if method == "GET" else client.press(url)
        # A button that lacks its value is a bad request, whatever it is aimed at.
        if response.status_code not in ({404} if method == "GET" else {400, 404}):
            answered[endpoint, method] = response.status_code
    assert answered == {}


def test_every_post_needs_the_sessions_token(app, desk, client_of):
    desk.proposal_at("submitted")
    client = client_of(desk.officer)
    for endpoint, method, url in requests_of(app):
        if method == "POST" and not url.startswith("/api/") and endpoint != "security.logout":
            assert client.post(url).status_code == 400, endpoint


def test_pages_forbid_inline_and_foreign_content(desk, client_of):
    response = client_of(desk.pi).get("/")
    policy = response.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert "unsafe" not in policy
    assert response.headers["Cache-Control"] == "no-store"
