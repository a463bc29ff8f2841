"""The checks, as `esr doctor`, the admin's page and a load balancer each need them."""

from collections.abc import Callable, Mapping
from functools import partial

from app.models.accounts import Office, User
from app.services.application import current_settings
from app.workflow.admin.health import host, installation
from app.workflow.admin.health.findings import Finding, Grade
from app.workflow.core.access import require_office
from config import Settings

Findings = dict[str, Finding]
Checks = Mapping[str, Callable[[Settings], Finding]]

_HOST: Checks = {"settings": host.check_settings, "disk": host.check_disk}
# These take seconds, or load what the web process does without.
_SLOW: Checks = {
    "provider": host.check_provider,
    "fonts": host.check_fonts,
    "certificate": host.check_certificate,
}
_RECORDS: Checks = {
    "keys": installation.check_keys,
    "workers": installation.check_workers,
    "jobs": installation.check_jobs,
    "outbox": installation.check_outbox,
}


def examine_host(settings: Settings, mail_to: str | None = None) -> Findings:
    return _run({**_HOST, "mail": partial(host.check_mail, recipient=mail_to), **_SLOW}, settings)


def examine_installation(checks: Checks = _RECORDS) -> Findings:
    database = installation.check_database(current_settings())
    further = _run(checks, current_settings()) if database.grade == Grade.OK else {}
    return {"database": database} | further


def overview_for(actor: User) -> Findings:
    require_office(actor, Office.ADMIN)
    return _run(_HOST, current_settings()) | examine_installation()


def vital_signs() -> Findings:
    disk = {"disk": host.check_disk(current_settings())}
    return disk | examine_installation({"workers": installation.check_workers})


def is_sound(findings: Findings) -> bool:
    return all(each.grade != Grade.FAULT for each in findings.values())


def _run(checks: Checks, settings: Settings) -> Findings:
    return {name: check(settings) for name, check in checks.items()}
