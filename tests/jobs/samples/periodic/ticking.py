import time

from app.services.application import current_settings

# With six fields, the first is the second.
SCHEDULE = "*/2 * * * * *"


def run():
    with (current_settings().data_dir / "ticks").open("a") as ticks:
        print(time.time(), file=ticks)
