"""Gathering a dossier in a child process, since that reads and checks a proposal's whole record."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flask import Flask

from app.errors import Forbidden, NotFound, Refusal
from app.factory import create_core
from app.models.accounts import User
from app.services import locks
from app.services.application import current_settings
from app.services.database import OUTAGES, db, locking, release_connection
from app.services.limiters import Limiter
from app.services.pdf import NotMade
from app.services.printing.lanes import pdf_limits
from app.services.processes import AWAITED, KeptChild, Stopped
from app.workflow.core.access import Access, Right, authorize
from config import Settings

_child = KeptChild(AWAITED)
_limiter = Limiter(at_once=1, waiting=8)


def gather[T](function: Callable[..., T], access: Access, *args: object) -> T:
    """Call `function(access, *args)` there, once the auditor's access has been checked again."""
    who = (access.actor.id, access.proposal.id)
    release_connection()
    with _limiter.turn():
        try:
            answer: T | Exception = _child.run(
                f"{__name__}:_call", current_settings(), *who, function, args, limits=pdf_limits()
            )
        except Stopped as error:
            raise NotMade(str(error)) from error
    if isinstance(answer, Exception):
        raise answer
    return answer


def _call(
    settings: Settings, user_id: int, number: int, function: Callable[..., Any], args: Any
) -> Any:
    with _app_with(settings).app_context(), locking(locks.on_proposal(number)):
        try:
            return function(
                authorize(db.session.get_one(User, user_id), number, Right.AUDIT), *args
            )
        except (Refusal, NotFound, Forbidden, OSError, *OUTAGES) as error:
            return error
        finally:
            db.session.close()
            db.engine.dispose()


@lru_cache(maxsize=1)
def _app_with(settings: Settings) -> Flask:
    return create_core(settings)
