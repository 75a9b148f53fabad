"""Threads, progress bars and Ctrl-C for one call into the library."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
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


@cache
def _without_report(threads: int, interruptible: bool) -> _core.Execution:
    """Making one takes as long as a small prediction, and it never changes."""
    return _core.Execution(threads, None, interruptible)


def quiet_execution(threads: int = 1) -> _core.Execution:
    """Only the main thread handles Ctrl-C, so the others need not wait for the GIL to check."""
    return _without_report(threads, threading.get_ident() == threading.main_thread().ident)


def execution(
    n_jobs: int | None, verbose: bool | int = False, label: str = "", parts: Sequence[int] = ()
) -> AbstractContextManager[_core.Execution]:
    """`parts` has the number of rows of each call, if the bar is to count rows."""
    threads = thread_count(n_jobs)
    return _with_bar(threads, label, parts) if verbose else nullcontext(quiet_execution(threads))


@contextmanager
def _with_bar(threads: int, label: str, parts: Sequence[int]) -> Iterator[_core.Execution]:
    from tqdm.auto import tqdm  # slow to import, and most calls show no bar

    with tqdm(desc=label, unit="row", delay=_BAR_DELAY_SECONDS) as bar:
        call = 0

        def report(done: int, total: int) -> None:
            nonlocal call
            if done == 0 and bar.n >= sum(parts[: call + 1]) > 0:
                call += 1  # the last call has ended, and this is the first report of the next
            if parts:
                done = sum(parts[:call]) + sum(parts[call : call + 1]) * done // max(total, 1)
            bar.total = sum(parts) or total
            bar.update(max(done - bar.n, 0))

        yield _core.Execution(threads, report)
