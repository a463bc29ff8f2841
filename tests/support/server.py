import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ESR = Path(sys.executable).with_name("esr")


def environment_for(data_dir, database_url=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ESR_")}
    return inherited | {"ESR_DATA_DIR": str(data_dir), "ESR_DATABASE_URL": database_url or ""}


def eventually(is_true, seconds=120):
    """Wait for another process, and return what was waited for."""
    deadline = time.monotonic() + seconds
    while not (found := is_true()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, data_dir, *arguments, until, **environment):
    """Run `esr serve` or `esr demo`. Yields its address, and its output up to the awaited words."""
    port = free_port()
    process = subprocess.Popen(
        [ESR, command, "--port", str(port), *arguments],
        env=environment_for(data_dir) | environment,
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            output = ""
            while until not in output:
                line = process.stdout.readline()
                assert line, f"The server stopped after: {output}"
                output += line
            yield f"http://127.0.0.1:{port}", output
        finally:
            process.terminate()
