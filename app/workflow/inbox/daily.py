"""The daily mail: who has chosen it, and when it leaves."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select

from app.models.accounts import User
from app.models.rounds import Round
from app.services.database import db, operation
from app.workflow.core.outbox import is_mail_on, post_notices

DAILY_AT = time(8)


def daily_zone() -> ZoneInfo:
    """Neither a person nor the institution has a zone, so it is that of the latest round."""
    latest = select(Round.time_zone).order_by(Round.opens_at.desc(), Round.id.desc()).limit(1)
    return ZoneInfo(db.session.scalar(latest) or "UTC")


def next_daily_mail(after: datetime) -> datetime:
    zone = daily_zone()
    that_day = datetime.combine(after.astimezone(zone).date(), DAILY_AT, zone)
    return that_day if that_day > after else that_day + timedelta(days=1)


@operation
def choose_daily_mail(actor: User, is_wanted: bool) -> None:
    if actor.wants_daily_mail and not is_wanted and is_mail_on():
        # This takes along whatever was waiting for the morning.
        post_notices([actor.id])
    actor.wants_daily_mail = is_wanted
