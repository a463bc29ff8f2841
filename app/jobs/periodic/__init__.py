"""Jobs that recur. Each is a module here with a cron line in `SCHEDULE`, in UTC, and `run()`.

One worker runs it, however many there are. A run that is missed while none is up is skipped,
so each job works out from the data what is due.
"""

from importlib import import_module
from pkgutil import iter_modules


def schedules() -> dict[str, str]:
    """The cron line of each, by its name as a job."""
    return {
        f"periodic.{module.name}": import_module(f"{__name__}.{module.name}").SCHEDULE
        for module in iter_modules(__path__)
    }
