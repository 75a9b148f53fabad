"""Threads, progress bars and Ctrl-C for one call into the library."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import joblib

from localdr import _arguments, _core

# A call that ends sooner shows no bar.
_BAR_DELAY_SECONDS = 0.2


@cache
def _allowed_cores() -> int:
    """This follows a container's CPU quota. It reads files, which is too slow for every call."""
    return int(joblib.cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """The count to ask the library for, which refuses 0 and caps an absurd one."""
    count = 1 if n_jobs is None else _arguments.integer("n_jobs", n_jobs, "an integer or None")
    if count >= 0:
        return count
    return max(1, min(_core.thread_count(-1), _allowed_cores()) + 1 + count)


def quiet_execution(threads: int = 1) -> _core.Execution:
    """Only the main thread handles Ctrl-C, so the others need not wait for the GIL to check."""
    return _core.Execution(threads, None, threading.current_thread() is threading.main_thread())


@contextmanager
def execution(
    n_jobs: int | None, verbose: bool | int = False, label: str = "", parts: Sequence[int] = ()
) -> Iterator[_core.Execution]:
    """`parts` has the number of rows of each call, if the bar is to count rows."""
    threads = thread_count(n_jobs)
    if not verbose:
        yield quiet_execution(threads)
        return

    from tqdm.auto import tqdm  # slow to import, and most calls show no bar

    with tqdm(desc=label, unit="row", delay=_BAR_DELAY_SECONDS) as bar:
        calls = -1

        def report(done: int, total: int) -> None:
            nonlocal calls
            calls += calls < 0 or (done == 0 and bar.n >= sum(parts[: calls + 1]) > 0)
            if parts:
                done = sum(parts[:calls]) + sum(parts[calls : calls + 1]) * done // max(total, 1)
            bar.total = sum(parts) or total
            bar.update(max(done - bar.n, 0))

        yield _core.Execution(threads, report)
