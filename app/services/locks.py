"""What a transaction locks on PostgreSQL, so that what a rule has checked stays true.

SQLite has one lock for all writers, whichever of these is asked for.
"""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

WAIT_SECONDS = 30

# Every writer holds this one, alone or with others. Its number spells "ESR".
_WRITERS = 4543314
# Whoever waits for bulk work waits here, where no team is queued behind them.
_BULK = _WRITERS + 1
# A host that freezes while it holds a lock is cut off after a minute.
_SETTINGS = """
    SELECT set_config('lock_timeout', '{seconds}s', true),
           set_config('idle_in_transaction_session_timeout', '60s', true)
"""
_SHARE = f"pg_advisory_xact_lock_shared({_WRITERS})"
# While this waits for one slow writer, all others would queue behind it. So it keeps letting go.
_EXCLUDE = f"""
    DO $$ BEGIN
        SET LOCAL lock_timeout = '100ms';
        FOR attempt IN 1..{{seconds}} * 10 LOOP
            BEGIN
                PERFORM pg_advisory_xact_lock({_WRITERS});
                SET LOCAL lock_timeout = '{{seconds}}s';
                RETURN;
            EXCEPTION WHEN lock_not_available THEN NULL;
            END;
        END LOOP;
        RAISE lock_not_available;
    END $$
"""
_NAME = "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))"
_PROPOSALS = "SELECT FROM proposals WHERE id = ANY(%s) ORDER BY id FOR NO KEY UPDATE"


@dataclass(frozen=True)
class Lock:
    """Use the constants and functions below."""

    number: int | None = None
    name: str | None = None
    is_bulk: bool = False

    @property
    def is_narrow(self) -> bool:
        return self.number is not None or self.name is not None

    def take(self, connection: sa.Connection, seconds: int) -> None:
        first = _SHARE if self.is_narrow else f"pg_advisory_xact_lock({_BULK})"
        connection.exec_driver_sql(f"{_SETTINGS}, {first}".format(seconds=seconds))
        if self.number is not None:
            take_proposals(connection, [self.number])
        elif self.name is not None:
            take_name(connection, self.name)
        elif not self.is_bulk:
            connection.exec_driver_sql(_EXCLUDE.format(seconds=seconds))


# No other writer runs. It is the default, being right for any work that takes milliseconds.
EVERYTHING = Lock()
# For long work, which locks the proposals that it changes. Only narrow locks are held beside it.
BULK = Lock(is_bulk=True)


def on_proposal(number: int) -> Lock:
    return Lock(number=number)


def on_name(name: str) -> Lock:
    """For what belongs to no proposal, such as one job or one account's wrong passwords."""
    return Lock(name=name)


def take_proposals(connection: sa.Connection, numbers: Collection[int]) -> None:
    connection.exec_driver_sql(_PROPOSALS, (list(numbers),))


def take_name(connection: sa.Connection, name: str) -> None:
    connection.exec_driver_sql(_NAME, (name,))
