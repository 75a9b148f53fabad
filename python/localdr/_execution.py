"""Threads, progress bars and Ctrl-C for one call into the library."""

from collections.abc import Iterator
from contextlib import contextmanager

from localdr import _arguments, _core

# A call that ends sooner shows no bar.
_BAR_DELAY_SECONDS = 0.2


@contextmanager
def execution(
    n_jobs: int | None, verbose: bool | int = False, label: str = "", rows: int | None = None
) -> Iterator[_core.Execution]:
    """`rows` is the total, if several calls share one bar."""
    threads = 1 if n_jobs is None else _arguments.integer("n_jobs", n_jobs, "an integer or None")
    if not verbose:
        yield _core.Execution(threads, None)
        return

    from tqdm.auto import tqdm  # slow to import, and most calls show no bar

    with tqdm(desc=label, unit="row", delay=_BAR_DELAY_SECONDS) as bar:
        reported = 0

        def report(done: int, total: int) -> None:
            nonlocal reported
            bar.total = rows or total
            bar.update(max(done - reported, 0))
            reported = done

        yield _core.Execution(threads, report)
