"""Jobs that were given up, and trying them again. A single mail is no job."""

from sqlalchemy import select

from app.errors import NotFound
from app.models.accounts import Office, User
from app.models.core import Job, JobState
from app.services import queue
from app.services.database import db, operation
from app.workflow.core.access import require_office

# These have told their own person of the failure, so another attempt only closes the job.
SETTLED_BY_FAILING = ("computations", "recomputations")

_LISTED = 200
_FAILED = select(Job).where(Job.state == JobState.FAILED)


def failed_jobs(actor: User) -> list[Job]:
    require_office(actor, Office.ADMIN)
    return list(db.session.scalars(_FAILED.order_by(Job.id.desc()).limit(_LISTED)))


@operation
def retry_jobs(actor: User, job_id: int | None = None) -> None:
    """One of them, or with None all."""
    require_office(actor, Office.ADMIN)
    chosen = _FAILED if job_id is None else _FAILED.filter_by(id=job_id)
    jobs = db.session.scalars(chosen.order_by(Job.id)).all()
    if job_id is not None and not jobs:
        raise NotFound
    for job in jobs:
        queue.retry(job)
