"""Carrying out a form or a button: once, on what its page showed, and losing nothing typed."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy

from flask import Response, after_this_request, flash, g, jsonify, redirect, request, session
from flask.typing import ResponseReturnValue

from app.errors import Forbidden, Refusal
from app.services.database import transaction
from app.web.core.answers import mark_done, own_address
from app.web.core.confirming import ANSWER, CANCELLED, Unconfirmed, confirm_warnings
from app.web.core.facts import proposal_facts
from app.web.core.failures import is_autosave
from app.web.core.forms.base import PageForm
from app.web.core.forms.merging import EditForm
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.shown import Changed, Facts, changes_between
from app.web.core.signed import unsigned
from app.workflow.core.access import Access
from app.workflow.core.idempotency import once

# The address to go to. Or, for a secret that no address may lead to, what makes the answer.
Outcome = str | Callable[[], ResponseReturnValue]
Action = Callable[[], Outcome]
_REDRAWING_BUTTONS = ("add", "remove", "restore", "resolve")
_CLASH = "Someone else changed what you changed. Both are shown below: choose which to keep."
_DISPUTE = "Someone else was at work on a part that is marked below. Look it over, then try again."
_STRAYS = "Part of what you wrote is no longer asked for, so nothing was done yet."
_NEWS = (
    "Nothing was done yet, because this changed after you opened the page. What you wrote is "
    "saved. Look over what is marked below, then try again."
)


def submit(
    form: PageForm,
    action: Action,
    *,
    autosave: Callable[[], object] | None = None,
    shown: Callable[[], Facts] | None = None,
    binding: str | None = None,
    done: str = "",
) -> ResponseReturnValue | None:
    """Carry out a posted form. None means that the caller should draw the page.

    `action` runs once, in one transaction, after `autosave`, which stores the form as it stands.
    `shown` gives the facts of what the step acts on. `binding` names the button that takes the
    step, where the others only save or preview. `done` is shown on the next page.
    """
    form.autosaves = autosave is not None
    if request.method == "POST":
        g.posted_form = form
        if is_autosave():
            # Such an answer redraws only the form, and so must not vouch for newer facts.
            return _answer_script(form, autosave)
        binds = binding in request.form if binding else not isinstance(form, EditForm)

        def checked() -> Outcome:
            if isinstance(form, EditForm):
                _require_merged(form, binds=binds)
            if shown and binds:
                _require_unchanged(form.shown.data, shown(), only_shared=form.acts_on_ticked)
            if autosave:
                autosave()
            if form.strays:
                raise Refusal(_STRAYS)
            return action()

        if binding and not (binds or autosave):
            # The other buttons of such a form ask for a new preview.
            form.take_files()
            form.shown.data = None
        elif response := _take_in(form, checked, done):
            return response
        if autosave and isinstance(form, EditForm):
            with suppress(Refusal):
                _save(form, autosave)
    if shown:
        now = shown()
        if request.method == "POST" and form.shown.data is not None:
            form.changes = changes_between(form.shown.data, now, only_shared=form.acts_on_ticked)
        form.shown.data = now
    return None


def act(
    action: Action, done: str = "", *, shown: Callable[[], Facts] | None = None
) -> ResponseReturnValue:
    """Carry out a posted button. With `shown`, the button must carry the same facts."""

    def checked() -> Outcome:
        if shown:
            _require_unchanged(unsigned(request.form.get("shown", "")), shown())
        before = deepcopy(dict(session))
        try:
            outcome = action()
            confirm_warnings()
        except Unconfirmed:
            # The action is undone, and so is any message that says it was done.
            session.clear()
            session.update(before)
            raise
        return outcome

    if request.form.get("token"):
        typed = sorted(request.form.items(multi=True))
        files = [file.filename for file in request.files.values()]
        answer = once(actor(), repr((request.path, typed, files)), checked)
    else:
        with transaction():
            answer = checked()
    mark_done()
    if done:
        flash(done)
    if g.pop("posted_form", None) is not None:
        # Tells the next page that the browser's own copy of this form is no longer needed.
        session["saved"] = own_address()
    return redirect(answer, code=303) if isinstance(answer, str) else answer()


def ask(
    access: Access,
    form: PageForm,
    action: Action,
    *,
    title: str,
    explanation: str,
    button: str,
    done: str,
    about: Callable[[], Facts] = dict,
    cancel: str | None = None,
) -> ResponseReturnValue:
    """A page that asks for one step on a proposal. It lists `about`, what the step acts on."""

    def shown() -> Facts:
        return {**proposal_facts(access), **about()}

    context = {"form": form, "title": title, "explanation": explanation, "button": button}
    return submit(form, action, shown=shown, done=done) or render_proposal(
        access, "proposals/step.html", about=about(), cancel=cancel, **context
    )


def _take_in(form: PageForm, action: Action, done: str) -> ResponseReturnValue | None:
    form.take_files()
    if CANCELLED in request.form.getlist(ANSWER) or _rearrange(form):
        _preview(form)
        return None
    if form.validate():
        try:
            return act(action, done)
        except Refusal as refusal:
            form.blame(refusal)
    after_this_request(_mark_unprocessed)
    return None


def _require_merged(form: EditForm, *, binds: bool) -> None:
    form.merge()
    if form.clashes:
        raise Refusal(_CLASH)
    if form.has_dispute:
        raise Refusal(_DISPUTE)
    if binds and form.news:
        raise Refusal(_NEWS)


def _require_unchanged(before: Facts | None, now: Facts, *, only_shared: bool = False) -> None:
    if changes := changes_between(before, now, only_shared=only_shared and before is not None):
        raise Changed(changes)


def _rearrange(form: PageForm) -> bool:
    """Act on a button that changes only the page."""
    for rows in form.row_lists:
        rows.rearrange(request.form)
    if isinstance(form, EditForm) and "resolve" in request.form:
        form.resolve(request.form["resolve"])
    return any(name in request.form for name in _REDRAWING_BUTTONS)


def _preview(form: PageForm) -> None:
    """A form that is sent by its button is not told what it lacks until then."""
    if form.autosaves:
        form.validate()
    if isinstance(form, EditForm):
        form.merge()


def _save(form: EditForm, save: Callable[[], object]) -> None:
    """Save all that can be saved."""
    for rows in form.row_lists:
        if len(rows) > rows.limit:
            raise Refusal(rows.errors[-1])
    with transaction():
        form.merge()
        with form.without_problems():
            save()
        marks = form.marks_once_saved()
    form.settle(marks)


def _answer_script(form: PageForm, save: Callable[[], object] | None) -> ResponseReturnValue | None:
    """The page's script asks to `upload` a file, to `redraw` the form, or else to save it."""
    if request.headers.get("X-Typed-By", str(actor().id)) != str(actor().id):
        raise Forbidden("Someone else has signed in on this browser since this page was opened.")
    wish = request.headers["X-Autosave"]
    if wish == "upload":
        form.take_files()
        return jsonify({each.name: each.outcome() for each in form.uploads})
    if wish == "redraw":
        _rearrange(form)
        _preview(form)
        return None
    if save is None or not isinstance(form, EditForm):
        raise Refusal("This form is saved by its button.")
    form.validate()
    _save(form, save)
    has_news = bool(form.news) or form.is_outdated
    return jsonify(seen=form.seen_without_news(), problems=form.problems, has_news=has_news)


def _mark_unprocessed(response: Response) -> Response:
    if response.status_code == 200:
        response.status_code = 422
    return response
