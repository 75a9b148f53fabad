"""AutoLWPLS for one output and up to 128 untreated spectra, written from its description."""

import numpy as np
from scipy.optimize import nnls

from reference.local import local_fits

TIGHT = {"n_neighbors": 30, "kernel": "lesnoff", "bandwidth": 1.0}
USUAL = {"n_neighbors": 100, "kernel": "tricube", "bandwidth": None}
BROAD = {"n_neighbors": 240, "kernel": "tricube", "bandwidth": None}
GLOBAL = {"n_neighbors": None, "kernel": "uniform", "bandwidth": None}
LOCAL_MEMBERS = [("euclidean", None, locality) for locality in (TIGHT, USUAL, BROAD)] + [
    (metric, directions, locality)
    for metric, directions in [("pls", 6), ("pls", 20), ("slopes", 20)]
    for locality in (TIGHT, USUAL)
]


def spread_sample(rows, count):
    """One row from each of equal stretches, by the Mersenne twister with C++'s default seed."""
    edges = np.arange(count + 1) * rows // count
    draws = np.random.RandomState(5489).randint(2**32, size=count, dtype=np.uint32)
    return edges[:-1] + draws % np.diff(edges)


def slope_metric(X, y):
    sample = X[spread_sample(len(X), min(len(X), 32))]
    slopes = local_fits("pls", X, y, sample, min(10, X.shape[1]), scale=False).coef
    _, sizes, directions = np.linalg.svd(slopes, full_matrices=False)
    return directions.T * sizes @ directions


def bare_candidates(X, y, queries):
    """The global predictions for each count; the local ones and their T² per component."""
    counts = range(1, X.shape[1] + 1)
    wide = [local_fits("pls", X, y, queries, k, scale=False, **GLOBAL).prediction for k in counts]
    metrics = {"euclidean": "euclidean", "pls": "pls", "slopes": slope_metric(X, y)}
    local, remoteness = [], []
    for metric, directions, locality in LOCAL_MEMBERS:
        options = {"metric": metrics[metric], "metric_components": directions, **locality}
        for k in counts:
            fits = local_fits("pls", X, y, queries, k, scale=False, **options)
            local.append(fits.prediction)
            remoteness.append(fits.t2 / k)
    return np.array(wide), np.array(local), np.array(remoteness)


def convex_weights(errors, unseen, ridge=0.3):
    """Minimises ‖Σ w e‖² + ridge · Σ w² ‖e‖² over the simplex, with one more error in each e."""
    errors = np.c_[errors, unseen * np.linalg.norm(errors, axis=1)]
    root = np.linalg.cholesky(errors @ errors.T + np.diag(ridge * np.sum(errors**2, axis=1)))
    weights = nnls(root.T, np.linalg.solve(root, np.ones(len(errors))))[0]
    return weights / weights.sum()


def huber_weights(errors, unseen):
    weights = convex_weights(errors, unseen)
    for _ in range(2):
        sizes = np.abs(weights @ errors)
        limit = 2.2 * np.quantile(sizes, 0.5, method="inverted_cdf")
        sizes = np.minimum(sizes, np.quantile(np.abs(errors), 0.5, 0, method="inverted_cdf"))
        weights = convex_weights(errors * np.sqrt(limit / np.maximum(sizes, limit)), unseen)
    return weights


def pruned_weights(errors, unseen, least=0.08):
    weights = huber_weights(errors, unseen)
    while True:
        of_fits = weights.reshape(1 + len(LOCAL_MEMBERS), -1).sum(axis=1)
        light = of_fits[(of_fits > 0) & (of_fits < least)]
        if not light.size:
            return weights
        stays = of_fits > np.quantile(light, 0.5, method="inverted_cdf")
        kept = (weights > 0) & np.repeat(stays, len(weights) // len(stays))
        weights = np.zeros_like(weights)
        weights[kept] = huber_weights(errors[kept], unseen[kept])


class Stack:
    def __init__(self, X, y, folds):
        self.unit = X.std(axis=0)
        self.X, self.y = X / self.unit, y
        parts = np.array_split(np.arange(len(y)), folds)
        self.fold = np.repeat(range(folds), [len(part) for part in parts])
        trials = [
            bare_candidates(np.delete(self.X, part, 0), np.delete(y, part), self.X[part])
            for part in parts
        ]
        wide, local, remoteness = (np.hstack(tables) for tables in zip(*trials, strict=True))
        wide_errors, local_errors = (np.mean((each - y) ** 2, axis=1) for each in (wide, local))
        self.global_count = wide_errors.argmin() + 1
        self.limit = np.clip(8 * (wide_errors.min() / local_errors.min()) ** 2, 8, 256)

        candidates = self.after_fallback(wide, local, remoteness)
        best = wide[self.global_count - 1] - y
        self.drift = np.mean([len(part) * best[part].mean() ** 2 for part in parts]) / np.mean(
            best**2
        )
        unseen = 0.6 * max(1 - 4 / self.drift, 0) * (np.arange(len(candidates)) >= len(wide))
        self.weights = pruned_weights(candidates - y, unseen)
        held_out = [
            average(candidates[:, part], pruned_weights(np.delete(candidates - y, part, 1), unseen))
            for part in parts
        ]
        self.cv_predictions, self.cv_spreads = np.hstack(held_out)

    def after_fallback(self, wide, local, remoteness):
        """The global candidates, then the local ones."""
        best = wide[self.global_count - 1]
        share = np.minimum(1, self.limit / remoteness) ** 2
        return np.vstack([wide, share * local + (1 - share) * best])

    def predict(self, queries):
        """The predictions, the members' spread, and whether any member with weight fell back."""
        tables = bare_candidates(self.X, self.y, queries / self.unit)
        fell_back = (tables[2][self.weights[self.X.shape[1] :] > 0] > self.limit).any(axis=0)
        return *average(self.after_fallback(*tables), self.weights), fell_back


def average(candidates, weights):
    mean = weights @ candidates
    return np.array([mean, np.sqrt(weights @ (candidates - mean) ** 2)])
