import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, data_dir, *arguments, until, **environment):
    """Run `esr serve` or `esr demo`. Yields its address, and its output up to the awaited words."""
    port = free_port()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ESR_")}
    process = subprocess.Popen(
        [Path(sys.executable).with_name("esr"), command, "--port", str(port), *arguments],
        env=inherited | {"ESR_DATA_DIR": str(data_dir), **environment},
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
