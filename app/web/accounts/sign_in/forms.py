"""The forms that ask for a password or a code."""

from wtforms import PasswordField, ValidationError

from app.web.core.fields import LineField, needed
from app.web.core.forms import PageForm
from app.web.core.sign_in import MIN_PASSWORD_LENGTH, check_password

_CURRENT = {"autocomplete": "current-password"}
_NEW = {"autocomplete": "new-password"}
_CODE = {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}


class SignInForm(PageForm):
    email = LineField(
        "Email address", [needed()], render_kw={"type": "email", "autocomplete": "username"}
    )
    password = PasswordField("Password", [needed()], render_kw=_CURRENT)


class PasswordForm(PageForm):
    password = PasswordField("Your password", [needed()], render_kw=_CURRENT)


class NewPasswordForm(PageForm):
    password = PasswordField("Current password", [needed()], render_kw=_CURRENT)
    new_password = PasswordField(
        "New password",
        [needed()],
        description=f"At least {MIN_PASSWORD_LENGTH} characters. A few words make a good one.",
        render_kw=_NEW,
    )
    new_password_confirm = PasswordField("The new password again", render_kw=_NEW)

    def validate_new_password(self, field: PasswordField) -> None:
        problems, field.data = check_password(field.data)
        if problems:
            raise ValidationError(" ".join(problems))

    def validate_new_password_confirm(self, field: PasswordField) -> None:
        if field.raw_data != self.new_password.raw_data:
            raise ValidationError("The two passwords differ.")


class CodeForm(PageForm):
    code = LineField(
        "Code",
        [needed()],
        description="The six digits from your authenticator app, or one of your recovery codes.",
        render_kw=_CODE,
    )


class SetUpForm(PasswordForm):
    code = LineField("The app's six digits", [needed()], render_kw=_CODE | {"inputmode": "numeric"})
