"""A second press, a reload or Back gives what the first press gave.

The answer to each post is kept for a while. The same post again waits for the first, and is given
its answer. An answer that is a page gets an address of its own, so that no entry in the browser's
history is a post.
"""

from secrets import token_hex
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, Response, current_app, flash, g, redirect, request, session, url_for
from flask.json.tag import TaggedJSONSerializer
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from app.services.admission import make_way
from app.services.digests import digest_of
from app.services.slots import Slot
from app.web.core.address import local_path
from app.web.core.endpoints import is_public

_PAGE = "answer"
# Anyone can post without an account, so the room that their answers take is bounded.
_PUBLIC_POST_DIGITS, _ANONYMOUS_DIGITS, _ANONYMOUS_BYTES = 4, 3, 100_000
_GONE = "That step is over, so its page is gone. This is how things stand now."
_serializer = TaggedJSONSerializer()


def init_app(app: Flask) -> None:
    """Call this before the guards are set up: the first press may have ended the session."""
    app.before_request(_repeat_answer)
    app.after_request(_keep_answer)
    app.teardown_request(_unlock)
    app.jinja_env.globals.update(own_address=own_address, page_address=page_address)


def mark_done() -> None:
    """The answer is a step's result, and may hold a secret, so it outlasts any later post."""
    g.is_done = True


def own_address() -> str:
    return _without_page(request.script_root + request.full_path)


def page_address() -> str:
    """Where the person is. For an address that only takes posts, that is where they came from."""
    if _can_get(request.path):
        return own_address()
    referrer = urlsplit(request.referrer or "")
    came_from = local_path(request.form.get("back") or f"{referrer.path}?{referrer.query}")
    return _without_page(came_from) if came_from else url_for("home.index")


def _repeat_answer() -> ResponseReturnValue | None:
    if request.method == "GET" and _PAGE in request.args:
        if kept := _read(_page_slot(request.args[_PAGE])):
            return _response_of(kept)
        flash(_GONE)
        return redirect(own_address(), code=303)
    if not (_is_page_post() and "token" in request.form and "csrf_token" in session):
        return None
    files = [file.filename for file in request.files.values()]
    post = repr((session["csrf_token"], request.full_path, [*request.form.lists()], files))
    slot = _post_slot(post)
    g.post_lock = slot.lock(before_waiting=make_way)
    if kept := _read(slot):
        session.update(kept["set"])
        for name in kept["unset"]:
            session.pop(name, None)
        return _response_of(kept)
    g.first_post = slot, _serializer.loads(_serializer.dumps(dict(session)))
    return None


def _keep_answer(response: Response) -> Response:
    is_accepted = response.status_code < 400
    try:
        if _is_page_post():
            _forget_earlier_page()
        if (_is_page_post() or "is_done" in g) and _is_page_in_browser(response):
            response = _moved_to_address(response)
        # What was refused is judged afresh, since its cause may have been mended.
        if "first_post" in g and is_accepted:
            slot, before = g.first_post
            changed = {name: each for name, each in session.items() if before.get(name) != each}
            gone = [name for name in before if name not in session]
            users = [each.get("session_key") for each in (before, session)]
            _write(slot, response, users=users, set=changed, unset=gone)
    except OSError:
        current_app.logger.exception("An answer could not be kept.")
    return response


def _unlock(_error: BaseException | None) -> None:
    if lock := g.pop("post_lock", None):
        lock.close()


def _is_page_post() -> bool:
    """Not the API's, nor the page's own script's."""
    return request.method == "POST" and not {"Authorization", "X-Autosave"} & {
        *request.headers.keys()
    }


def _is_page_in_browser(response: Response) -> bool:
    is_page = response.mimetype == "text/html" and not response.location
    is_browser = "text/html" in request.accept_mimetypes.values()
    return is_page and is_browser and "csrf_token" in session


def _moved_to_address(page: Response) -> Response:
    is_anonymous = "session_key" not in session
    if page.status_code == 413 or (is_anonymous and len(page.data) > _ANONYMOUS_BYTES):
        return page
    name = (
        token_hex(12) if not is_anonymous else f"{token_hex(2)[:_ANONYMOUS_DIGITS]}-{token_hex(8)}"
    )
    _write(_page_slot(name), page, users=[session.get("session_key")], is_done="is_done" in g)
    address = page_address()
    page.location = f"{address}{'&' if '?' in address else '?'}{_PAGE}={name}"
    page.status_code, page.data = 303, b""
    return page


def _forget_earlier_page() -> None:
    """Once its form is sent again, a refusal or a question would no longer be true."""
    if name := dict(parse_qsl(urlsplit(request.referrer or "").query)).get(_PAGE):
        slot = _page_slot(name)
        if (kept := _read(slot)) and not kept["is_done"]:
            slot.empty()


def _post_slot(post: str) -> Slot:
    """Posts that share a slot share its lock, and a sign-in may hold that for many seconds."""
    # A public page may sign someone in, and must still find its slot at the second press.
    is_bounded = is_public() or "session_key" not in session
    return Slot(digest_of(post)[: _PUBLIC_POST_DIGITS if is_bounded else None], secret=post)


def _page_slot(name: str) -> Slot:
    """Signing out drops the session's secret, and with it the way to read its pages."""
    return Slot(f"page {name.partition('-')[0]}", secret=f"{session.get('csrf_token')} {name}")


def _write(slot: Slot, response: Response, **more: Any) -> None:
    response.direct_passthrough = False
    answer = {"body": response.data, "status": response.status_code, "headers": [*response.headers]}
    slot.write(_serializer.dumps(answer | more).encode())


def _read(slot: Slot) -> dict[str, Any] | None:
    kept = _serializer.loads(text.decode()) if (text := slot.read()) else None
    return kept if kept and session.get("session_key") in kept["users"] else None


def _response_of(kept: dict[str, Any]) -> Response:
    return Response(kept["body"], kept["status"], kept["headers"])


def _without_page(address: str) -> str:
    path, _, query = address.partition("?")
    pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] != _PAGE]
    return f"{path}?{urlencode(pairs)}" if pairs else path


def _can_get(path: str) -> bool:
    try:
        return bool(current_app.url_map.bind("").match(path, "GET"))
    except HTTPException:
        return False
