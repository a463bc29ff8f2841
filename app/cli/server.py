"""`esr serve` and `esr worker`."""

import gc
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click
from flask import Flask
from waitress.server import create_server

from app.cli.settings import load_settings
from app.errors import InputError
from app.factory import create_core
from app.services import logs, queue
from app.services.database import db
from app.services.schema import migrate
from app.workflow.accounts.invitations import first_account_link
from app.workflow.admin.health.findings import Grade
from app.workflow.admin.health.installation import check_keys
from config import Settings
lazy from app.jobs.worker import work
lazy from app.web import create_app
lazy from app.web.core.address import forwarding
lazy from app.web.core.bulk import BulkDispatcher

logger = logging.getLogger(__name__)

_WORKER_RESTART_SECONDS = 3
_GOODBYE_SECONDS = 5
_MOST_CONNECTIONS = 800
# More than can wait in all the limiters together, so that a read always finds a thread.
_THREADS = 400

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
def serve(host: str, port: int) -> None:
    """Bring the database up to date, serve the app, and run a worker beside it."""
    settings = load_settings(base_url=address_of(host, port))
    if settings.is_demo:
        raise InputError(f"{settings.data_dir} holds a demo. Give ESR_DATA_DIR another folder.")
    listener = listen(host, port)
    run_server(prepare(settings), listener, _offer_first_account)


@click.command()
@click.option("--with-parent", is_flag=True, hidden=True)
def worker(with_parent: bool) -> None:
    """Run jobs only."""
    settings = load_settings()
    logs.start(settings.log_level)
    if not with_parent:
        _make_ready(settings)
    app = create_core(settings)
    stop = threading.Event()

    def wind_up(*_signal: object) -> None:
        stop.set()
        # Saying goodbye needs the database, which may be away.
        signal.alarm(_GOODBYE_SECONDS)

    def follow_parent() -> None:
        # The pipe from the parent closes however the parent ends, even by `kill -9`.
        sys.stdin.read()
        wind_up()

    signal.signal(signal.SIGTERM, wind_up)
    signal.signal(signal.SIGINT, wind_up)
    if with_parent:
        threading.Thread(target=follow_parent, daemon=True).start()
    # Jobs are made to survive being cut off, so the process waits for none of their threads.
    try:
        work(app, stop)
    except Exception:
        logger.exception("The worker cannot go on.")
        os._exit(1)
    os._exit(0)


def address_of(host: str, port: int) -> str:
    named = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{named}]' if ':' in named else named}:{port}"


def prepare(settings: Settings) -> Flask:
    logs.start(settings.log_level)
    _make_ready(settings)
    return create_app(settings)


def _make_ready(settings: Settings) -> None:
    """Migrate, and refuse a wrong or unmounted folder before new keys can be made in it."""
    app = create_core(settings)
    migrate(app)
    with app.app_context():
        keys = check_keys(settings)
        db.session.close()
        db.engine.dispose()
    if keys.grade == Grade.FAULT:
        raise InputError(f"{keys.message} All hosts must share one data folder.")


def listen(host: str, port: int) -> socket.socket:
    """Claim the port before anything else is done. Until it is served, connections are refused."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    return listener


def run_server(app: Flask, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    settings: Settings = app.config["SETTINGS"]
    server: Any = create_server(
        BulkDispatcher(app),
        sockets=[listener],
        threads=_THREADS,
        ident="ESR Desk",
        # At a deadline, hundreds of browsers each keep a connection open.
        connection_limit=_MOST_CONNECTIONS,
        asyncore_use_poll=True,
        **forwarding(settings),
    )
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with _worker_beside(settings):
        with app.app_context():
            queue.connect()
            click.echo(f"ESR Desk is at {settings.base_url}, with its data in {settings.data_dir}")
            on_ready()
        # A full collection stops every thread. It need not search what the start has loaded.
        gc.freeze()
        server.run()


def _offer_first_account() -> None:
    if link := first_account_link():
        click.echo(f"Make the first account with this link, which works once:\n\n    {link}\n")


@contextmanager
def _worker_beside(settings: Settings) -> Iterator[None]:
    """Keep a worker running, and at the end give it time to hand on its jobs."""
    command = [sys.executable, "-P", "-m", "app.cli", "worker", "--with-parent"]
    environment = os.environ | {
        "ESR_DATA_DIR": str(settings.data_dir),
        "ESR_DATABASE_URL": settings.database,
        "ESR_BASE_URL": settings.base_url,
    }
    start = partial(
        subprocess.Popen, command, stdin=subprocess.PIPE, env=environment, process_group=0
    )
    process, is_ending = start(), threading.Event()

    def restart_whenever_it_stops() -> None:
        nonlocal process
        while True:
            with process:
                process.wait()
            if is_ending.wait(_WORKER_RESTART_SECONDS):
                return
            logger.error("The worker stopped, and is started again.")
            process = start()

    keeper = threading.Thread(target=restart_whenever_it_stops, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        is_ending.set()
        process.terminate()
        keeper.join(_GOODBYE_SECONDS)
