"""Telling that a process ended for want of memory. It cannot say so itself: Rust aborts it."""

import re
import signal

# What Python, Rust, C++, PyTorch, OpenBLAS and the loader print when they get no memory or thread.
_COMPLAINT = re.compile(
    rb"MemoryError|bad_alloc|memory allocation|(cannot|can't|unable to|failed to) allocate"
    rb"|out of memory|failed to map segment|cannot map zero-fill|pthread_create failed"
    rb"|can't start new thread|(could not|failed to|can't) (spawn|create) .{0,40}thread",
    re.IGNORECASE,
)


def is_complaint(text: bytes) -> bool:
    return bool(_COMPLAINT.search(text))


def ran_out(exit_code: int, stderr: bytes) -> bool:
    """The kernel enforces a container's limit with SIGKILL, and gives no reason."""
    return exit_code == -signal.SIGKILL or is_complaint(stderr)
