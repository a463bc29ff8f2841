"""`esr worker`, with the jobs of this folder too, and quicker to notice a death."""

from pathlib import Path

import app.jobs.periodic
import app.jobs.periodic.spent_attempts
import app.jobs.watch
from app.cli import main

if __name__ == "__main__":
    app.jobs.__path__.append(str(Path(__file__).parent))
    app.jobs.periodic.__path__.append(str(Path(__file__).with_name("periodic")))
    app.jobs.watch.BEAT_SECONDS = 0.6
    # Tests read finished attempts, which this would clear at one minute of each hour.
    app.jobs.periodic.spent_attempts.SCHEDULE = "41 3 29 2 *"
    main(["worker"])
