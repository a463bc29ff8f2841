"""A throwaway PostgreSQL server, which listens only on a socket in its own temporary folder."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import sqlalchemy as sa

# PostgreSQL refuses to run as root.
_OWNER = "nobody" if os.geteuid() == 0 else None


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


@contextmanager
def cluster(*, durable=True):
    # Not under pytest's folder: only its owner may enter that, and a socket's path must be short.
    with TemporaryDirectory(prefix="esr-pg-", dir="/tmp") as folder:
        server = Cluster(Path(folder), durable)
        server.start()
        try:
            # As in a deployment, the app's role owns its database and is no superuser.
            server.execute("CREATE ROLE esr LOGIN")
            yield server
        finally:
            server.stop()


class Cluster:
    def __init__(self, folder, durable):
        self.folder, self._numbers = folder, count(1)
        if _OWNER:
            shutil.chown(folder, _OWNER)
        # A language's collation, as most servers have, orders text unlike SQLite.
        locale = ("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en")
        self._run("initdb", "--username=postgres", "--auth=trust", "--no-sync", *locale)
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n")
            settings.write(f"fsync = {durable}\nshared_buffers = 32MB\ntimezone = 'Asia/Kolkata'\n")

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log")

    def stop(self):
        """As abruptly as a power cut."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def execute(self, statement):
        with psycopg.connect(host=str(self.folder), user="postgres", autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, copy_of=None):
        name, template = f"esr{next(self._numbers)}", _name_in(copy_of) if copy_of else "template0"
        self.execute(f"CREATE DATABASE {name} OWNER esr TEMPLATE {template}")
        return f"postgresql://esr@/{name}?host={self.folder}"

    @contextmanager
    def database(self, copy_of=None):
        url = self.create_database(copy_of)
        yield url
        self.execute(f"DROP DATABASE {_name_in(url)} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, user=_OWNER, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


def _name_in(url):
    return sa.make_url(url).database
