"""The forms that ask for a password or a code."""

from wtforms import PasswordField, ValidationError
from wtforms.validators import EqualTo

from app.web.core.fields import LineField, needed
from app.web.core.forms import PageForm
from app.workflow.accounts.passwords import MAX_LENGTH, MIN_LENGTH, normal_password

_CURRENT = {"autocomplete": "current-password"}
_NEW = {"autocomplete": "new-password"}
_CODE = {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}


def new_password_field(label: str) -> PasswordField:
    advice = f"At least {MIN_LENGTH} characters. A few words make a good one."
    return PasswordField(label, [needed(), _check_length], description=advice, render_kw=_NEW)


def repeated_password_field(label: str, first: str) -> PasswordField:
    return PasswordField(label, [EqualTo(first, "The two passwords differ.")], render_kw=_NEW)


def _check_length(_form: PageForm, field: PasswordField) -> None:
    if not MIN_LENGTH <= len(normal_password(field.data)) <= MAX_LENGTH:
        raise ValidationError(f"Use at least {MIN_LENGTH} characters, and at most {MAX_LENGTH}.")


class SignInForm(PageForm):
    email = LineField(
        "Email address", [needed()], render_kw={"type": "email", "autocomplete": "username"}
    )
    password = PasswordField("Password", [needed()], render_kw=_CURRENT)


class PasswordForm(PageForm):
    password = PasswordField("Your password", [needed()], render_kw=_CURRENT)


class NewPasswordForm(PageForm):
    password = PasswordField("Current password", [needed()], render_kw=_CURRENT)
    new_password = new_password_field("New password")
    new_password_confirm = repeated_password_field("The new password again", "new_password")


class CodeForm(PageForm):
    code = LineField(
        "Code",
        [needed()],
        description="The six digits from your authenticator app, or one of your recovery codes.",
        render_kw=_CODE,
    )


class SetUpForm(PasswordForm):
    code = LineField("The app's six digits", [needed()], render_kw=_CODE | {"inputmode": "numeric"})
