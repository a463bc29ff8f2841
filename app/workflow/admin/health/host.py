"""Checks of the settings and of this host. They need no database, and change nothing."""

import os
import shutil
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import urlsplit

from app.models.base import now
from app.services import smtp
from app.services.signing import UnusableSigningCertificate, load_signer
from app.services.templating import day
from app.workflow.admin.health.findings import Finding, fault, ok, warning
from config import Settings
lazy from app.services import openid

_FULL_BELOW, _LOW_BELOW = 10**6, 10**9
_TIME_TO_RENEW = timedelta(days=30)
# By the language code under which fontconfig lists the fonts that have them.
_SCRIPTS = {"cs": "Czech", "zh-cn": "Chinese", "ar": "Arabic", "hi": "Hindi", "th": "Thai"}


def check_settings(settings: Settings) -> Finding:
    known = {f"ESR_{name.upper()}" for name in Settings.model_fields}
    given = {name for name in os.environ if name.startswith("ESR_")}
    address = urlsplit(settings.base_url)
    doubts = [f"{name} is not a setting." for name in sorted(given - known)]
    if settings.is_local:
        doubts.append("Links work on this machine only. Set ESR_BASE_URL to the public address.")
    elif address.scheme != "https":
        doubts.append("ESR_BASE_URL is not https, so passwords would travel unencrypted.")
    elif not settings.trusted_proxy:
        doubts.append("ESR_TRUSTED_PROXY is not set, so every visitor has the proxy's address.")
    return warning(" ".join(doubts)) if doubts else ok(f"Links lead to {settings.base_url}.")


def check_disk(settings: Settings) -> Finding:
    folder = next(each for each in (settings.data_dir, *settings.data_dir.parents) if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        return fault(f"{folder} is not a folder that this user can write to.")
    # A large upload passes through the temporary folder.
    free, tightest = min(
        (shutil.disk_usage(each).free, str(each)) for each in (folder, Path(gettempdir()))
    )
    if free < _FULL_BELOW:
        return fault(f"The disk of {tightest} is full.")
    if free < _LOW_BELOW:
        return warning(f"Only {free / 1e6:,.0f} MB are free in {tightest}.")
    return ok(f"{free / 1e9:,.1f} GB are free.")


def check_mail(settings: Settings, recipient: str | None = None) -> Finding:
    """Unless another is named, the recipient is the sender's own address."""
    if not settings.smtp_host:
        return warning("Mail is off, so people see notices only in the app. Set ESR_SMTP_HOST.")
    address = recipient or settings.sender.addr_spec
    try:
        with closing(smtp.Connection(settings)) as connection:
            answer = connection.offer(address)
    except smtp.Undeliverable as error:
        return warning(f"Mail to {address} would fail. Try another with --mail-to. {error}")
    except smtp.MailError as error:
        return fault(str(error))
    return ok(f"{settings.smtp_host} would take mail to {address}. It answered: {answer}")


def check_provider(settings: Settings) -> Finding:
    if not settings.oidc_issuer:
        return ok("Single sign-on is off, so people sign in with passwords.")
    try:
        method = openid.check_provider(settings)
    except openid.ProviderError as error:
        return fault(str(error))
    if urlsplit(settings.oidc_issuer).scheme != "https":
        return warning("ESR_OIDC_ISSUER is not https, so the client's secret travels unencrypted.")
    return ok(f"{settings.oidc_issuer} answers, and does not refuse our secret, sent by {method}.")


def check_fonts(_settings: Settings) -> Finding:
    try:
        import weasyprint  # noqa: F401

        missing = [name for code, name in _SCRIPTS.items() if not _has_font_for(code)]
    except OSError, subprocess.CalledProcessError:
        return fault("No letter can be written without Pango and fontconfig. Install them.")
    if missing:
        return warning(f"Names in {', '.join(missing)} would not print. Install the Noto fonts.")
    return ok(f"Letters can print {', '.join(_SCRIPTS.values())}.")


def _has_font_for(language: str) -> bool:
    return bool(subprocess.check_output(["fc-list", f":lang={language}", "family"]))


def check_certificate(settings: Settings) -> Finding:
    if not settings.signing_certificate:
        return ok("None is set, so letters are checked by their code and not by a signature.")
    try:
        signer = load_signer(settings.signing_certificate, settings.signing_passphrase)
    except (UnusableSigningCertificate, OSError) as error:
        return fault(str(error))
    until = signer.signing_cert.not_valid_after
    if until < now() + _TIME_TO_RENEW:
        return warning(f"It expires on {day(until)}, and then no letter can be written. Renew it.")
    return ok(f"It signs letters until {day(until)}.")
