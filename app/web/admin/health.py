"""The admin's page on the system, and the answer to a load balancer."""

from zoneinfo import ZoneInfo

from flask import Blueprint, jsonify, render_template, url_for
from flask.typing import ResponseReturnValue

from app.web.core.endpoints import public
from app.web.core.forms import act
from app.web.core.guard import actor
from app.workflow.admin.health import jobs, mail, reports
from app.workflow.core import outbox

blueprint = Blueprint("health", __name__)

_JOB_TITLES = {
    "letters": "Writing a letter",
    "mail": "Sending mail",
    "computations": "Computing evidence",
    "recomputations": "An auditor's recomputation",
}


@blueprint.get("/healthz")
@public
def healthz() -> ResponseReturnValue:
    """Anyone may ask, so it gives grades and no details."""
    findings = reports.vital_signs()
    is_sound = reports.is_sound(findings)
    grades = {name: each.grade for name, each in findings.items()}
    return jsonify(ok=is_sound, **grades), 200 if is_sound else 503


@blueprint.get("/system")
def index() -> str:
    return render_template(
        "admin/health.html",
        findings=reports.overview_for(actor()),
        jobs=jobs.failed_jobs(actor()),
        job_titles=_JOB_TITLES,
        settled=jobs.SETTLED_BY_FAILING,
        mails=mail.undelivered_mail(actor()),
        mail_counts=mail.mail_counts(),
        is_mail_on=outbox.is_mail_on(),
        zone=ZoneInfo("UTC"),
    )


@blueprint.post("/system/jobs/retry")
@blueprint.post("/system/jobs/<int:job_id>/retry")
def retry_jobs(job_id: int | None = None) -> ResponseReturnValue:
    def action() -> str:
        jobs.retry_jobs(actor(), job_id)
        return url_for(".index")

    return act(action, "Queued again. Whatever fails again comes back to this page.")


@blueprint.post("/system/mail/retry")
@blueprint.post("/system/mail/<int:mail_id>/retry")
def retry_mail(mail_id: int | None = None) -> ResponseReturnValue:
    def action() -> str:
        mail.retry_mail(actor(), mail_id)
        return url_for(".index")

    return act(action, "Queued again. Mail leaves this page once it is delivered.")


@blueprint.post("/system/mail/dismiss")
@blueprint.post("/system/mail/<int:mail_id>/dismiss")
def dismiss_mail(mail_id: int | None = None) -> ResponseReturnValue:
    def action() -> str:
        mail.dismiss_mail(actor(), mail_id)
        return url_for(".index")

    return act(action, "Dismissed. That mail will not be sent.")
