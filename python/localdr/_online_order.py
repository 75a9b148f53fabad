"""Whether `OnlineLWPLS.fit` learns its rows as a stream, in order, or as a table, shuffled."""

from __future__ import annotations

import numpy as np

from localdr import _core
from localdr._arguments import Floats
from localdr._execution import quiet_execution

# A model is far better than another if its error is less than this share of the other's.
_FAR_BETTER = 0.5
# The rows that tell the present state of the world: as many as the test for a change hears.
_LATEST = 20


def fit_in_best_order(
    X: Floats, y: Floats, weights: Floats, options: _core.OnlineOptions
) -> _core.OnlineLWPLS:
    """Learn the rows in order, and again shuffled if they are sorted. Return the better model.

    One pass along a path teaches little detail. But shuffling a recording hides its changes, and
    makes the standard deviation too small, since each row is then tested beside its near copies.
    """
    stream = _core.fit_online(X, y, weights, options, quiet_execution())
    if options.half_life is not None or stream.n_samples_seen < 2:
        return stream
    if weights.size:
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    # Unlike a Generator, this gives the same order in every release of NumPy.
    order = np.random.RandomState(0).permutation(len(X))

    def is_serial(columns: Floats) -> bool:
        """Whether in some column successive rows are correlated by more than about a half."""
        return any(2 * _mean_step(c) ** 2 < _mean_step(c[order]) ** 2 for c in columns.T)

    if not (is_serial(X) or is_serial(y)):
        return stream
    shuffled_weights = weights[order] if weights.size else weights
    table = _core.fit_online(X[order], y[order], shuffled_weights, options, quiet_execution())

    spread = np.abs(y - np.median(y, axis=0)).mean(axis=0)
    stream_errors, table_errors = (
        (model.predict(X, quiet_execution())[0] - y) / np.where(spread > 0, spread, np.inf)
        for model in (stream, table)
    )

    def size(errors: Floats, rows: slice = slice(None)) -> Floats:
        """Of each output. It is not squared, so that a glitch adds alike to both models'."""
        shares = weights[rows] if weights.size else None
        return np.asarray(np.average(np.abs(errors[rows]), axis=0, weights=shares))

    # After a real change the stream's model rightly misses the earlier rows.
    latest = slice(-_LATEST, None)
    is_current = size(stream_errors, latest) < _FAR_BETTER * size(table_errors, latest)
    if stream.n_changes > 0 and is_current.any():
        return stream
    # Errors that follow one another mark a recording, which is shuffled only for a large gain.
    share = _FAR_BETTER if is_serial(table_errors) else 1
    return table if size(table_errors).sum() < share * size(stream_errors).sum() else stream


def _mean_step(column: Floats) -> float:
    return float(np.abs(np.diff(column)).mean())
