import subprocess
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def small_disk(folder):
    """Yields a context in which the folder's disk is full for the processes that we started.

    It is a real one where we may mount one. Elsewhere those processes may make no file longer.
    """
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        yield _no_file_may_grow
        return
    try:
        yield lambda: _filled(folder / "filler")
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(filler):
    with suppress(OSError), filler.open("wb", buffering=0) as stream:
        while True:
            stream.write(bytes(4096))
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def _no_file_may_grow():
    children = psutil.Process().children(recursive=True)
    ours = [each for each in children if "serve" in each.cmdline()]
    ours += [child for each in ours for child in each.children()]
    for each in ours:
        each.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    try:
        yield
    finally:
        for each in ours:
            with suppress(psutil.NoSuchProcess):
                each.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
