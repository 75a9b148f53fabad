"""Global PLS and kNN-LWPLS on ikpls, each tuned by cross-validation as a careful user would."""

import itertools
import warnings

import numpy as np
from ikpls.numpy import PLS
from sklearn.neighbors import NearestNeighbors

COMPONENTS = 20
# As many rows as AutoLWPLS tests, so that their times compare.
MOST_TESTED = 600


def pls_path(X, y, queries, weights=None):
    """Predictions for 1 to 20 components, (components, queries)."""
    count = min(COMPONENTS, X.shape[1], len(X) - 1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # ikpls warns when it runs out of rank
        path = PLS(scale_X=False, scale_Y=False).fit(X, y, count, weights).predict(queries)
    return path[np.minimum(np.arange(COMPONENTS), count - 1), :, 0]


class GlobalPLS:
    def __init__(self, folds):
        self.folds = folds

    def fit(self, X, y):
        errors = sum(
            ((pls_path(X[train], y[train], X[test]) - y[test]) ** 2).sum(axis=1)
            for train, test in self.folds.split(X)
        )
        self.X, self.y, self.best = X, y, errors.argmin()
        return self

    def predict(self, queries):
        return pls_path(self.X, self.y, queries)[self.best]


class KnnLWPLS:
    """Lesnoff's kNN-LWPLSR, searching on `scores` global PLS scores, or on X itself for 0."""

    def __init__(self, X, y, scores):
        self.X, self.y, self.map = X, y, None
        if scores:
            count = min(scores, X.shape[1])
            rotations = PLS(scale_X=False, scale_Y=False).fit(X, y, count).R
            self.map = rotations / np.maximum((X @ rotations).std(axis=0), 1e-300)
        self.index = NearestNeighbors().fit(self.embed(X))

    def embed(self, X):
        return X if self.map is None else X @ self.map

    def predict(self, queries, n_neighbors, bandwidth):
        """As `pls_path`."""
        d, rows = self.index.kneighbors(self.embed(queries), min(n_neighbors, len(self.X)))
        median = np.median(d, axis=1, keepdims=True)
        spread = 1.4826 * np.median(np.abs(d - median), axis=1, keepdims=True) + 1e-300
        weights = np.exp((d[:, :1] - d) / (bandwidth * spread)) * (d <= median + 4 * spread)
        cases = zip(rows, np.maximum(weights, 1e-4), queries, strict=True)
        return np.hstack([pls_path(self.X[i], self.y[i], query[None], w) for i, w, query in cases])


class GridLWPLS:
    """4 metrics × 4 neighbour counts × 3 bandwidths × 20 components, keeping the winner."""

    SCORES = (0, 3, 6, 20)
    LOCALITIES = tuple(itertools.product((30, 60, 120, 240), (1.0, 2.0, 4.0)))

    def __init__(self, folds):
        self.folds = folds

    def fit(self, X, y):
        tested = np.linspace(0, len(X) - 1, min(len(X), MOST_TESTED)).astype(int)
        errors = np.zeros((len(self.SCORES), len(self.LOCALITIES), COMPONENTS))
        for train, test in self.folds.split(X):
            test = np.intersect1d(test, tested)
            for by_locality, scores in zip(errors, self.SCORES, strict=True):
                model = KnnLWPLS(X[train], y[train], scores)
                for by_count, locality in zip(by_locality, self.LOCALITIES, strict=True):
                    by_count += ((model.predict(X[test], *locality) - y[test]) ** 2).sum(axis=1)
        metric, locality, self.best = np.unravel_index(np.nanargmin(errors), errors.shape)
        self.model, self.locality = KnnLWPLS(X, y, self.SCORES[metric]), self.LOCALITIES[locality]
        return self

    def predict(self, queries):
        return self.model.predict(queries, *self.locality)[self.best]
