"""Functions for a child process to run."""

import os
import time


def linger(pid_file, progress=None):
    pid_file.write_text(str(os.getpid()))
    if progress:
        progress(0.5, "Waiting")
    time.sleep(60)


def hoard():
    held = b"x" * 200_000_000
    time.sleep(60)
    return held
