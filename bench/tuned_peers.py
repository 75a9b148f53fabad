"""Global PLS, kNN-LWPLS, Cubist and boosted trees, each set up as a careful user would.

A peer's `best_` function takes a task and the treatments to try, and returns its predictor.
"""

import itertools
import warnings
from functools import reduce

import numpy as np
from ikpls.numpy import PLS
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.metrics import pairwise_distances

FOLDS = 10
GLOBAL_COMPONENTS, LOCAL_COMPONENTS = 30, 20
# The local search tries these metrics, as counts of global PLS scores, and neighbour counts.
SCORES, NEIGHBORS = (0, 15), (40, 100, 240)
MOST_TESTED = 300
# LightGBM tries these counts of leaves, each with the fewest rows in a leaf.
TREE_SHAPES = (8, 20), (31, 5)
# The slower peers take every so many columns of a wider spectrum, once it has been treated.
MOST_COLUMNS = 600


def snv(X):
    return zscore(X, axis=1)


def first(X):
    return savgol_filter(X, int(np.clip(X.shape[1] // 50, 7, 15)) | 1, 2, deriv=1)


def second(X):
    return savgol_filter(X, int(np.clip(X.shape[1] // 20, 13, 41)) | 1, 3, deriv=2)


TREATMENTS = [
    (),
    (snv,),
    (first,),
    (second,),
    (snv, first),
    (snv, second),
    (first, snv),
    (second, snv),
]


def treated(X, steps, most_columns=None):
    X = reduce(lambda rows, step: step(rows), steps, X)
    return X[:, :: -(-X.shape[1] // most_columns)] if most_columns else X


def folds(task, count=FOLDS):
    """Stretches of the groups, in the order in which they first appear."""
    groups = np.arange(len(task.y_train)) if task.groups is None else task.groups
    in_order = groups[np.sort(np.unique(groups, return_index=True)[1])]
    for part in np.array_split(in_order, min(count, len(in_order))):
        yield np.flatnonzero(~np.isin(groups, part)), np.flatnonzero(np.isin(groups, part))


def fit_pls(X, y, components, weights=None):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # ikpls warns when it runs out of rank
        count = min(components, X.shape[1], len(X) - 1)
        return PLS(scale_X=False, scale_Y=False).fit(X, y, count, weights)


def pls_path(model, queries, components):
    """Predictions for each count, (components, queries)."""
    path = model.predict(queries)[:, :, 0]
    return path[np.minimum(np.arange(components), len(path) - 1)]


def global_choice(task, treatments):
    def errors(X, y):
        for train, test in folds(task):
            path = pls_path(
                fit_pls(X[train], y[train], GLOBAL_COMPONENTS), X[test], GLOBAL_COMPONENTS
            )
            yield ((path - y[test]) ** 2).sum(axis=1)

    table = np.array(
        [sum(errors(treated(task.X_train, steps), task.y_train)) for steps in treatments]
    )
    treatment, count = np.unravel_index(np.nanargmin(table), table.shape)
    return treatments[treatment], count + 1


def best_treatment(task, treatments):
    return global_choice(task, treatments)[0] if len(treatments) > 1 else treatments[0]


def best_global_pls(task, treatments):
    steps, count = global_choice(task, treatments)
    model = fit_pls(treated(task.X_train, steps), task.y_train, count)
    return lambda queries: model.predict(treated(queries, steps))[-1, :, 0]


def best_cubist(task, treatments):
    """20 committees and 5 neighbours, on the treatment that suits global PLS."""
    from cubist import Cubist

    steps = best_treatment(task, treatments)
    X = treated(task.X_train, steps, MOST_COLUMNS)
    unit = X.std()  # Cubist rounds its numbers
    model = Cubist(n_committees=20, neighbors=5, random_state=0).fit(X / unit, task.y_train)
    return lambda queries: model.predict(treated(queries, steps, MOST_COLUMNS) / unit)


def best_lightgbm(task, treatments):
    """The leaves, the leaf size and the count of trees, by three folds with early stopping."""
    import lightgbm

    steps = best_treatment(task, treatments)
    X = treated(task.X_train, steps, MOST_COLUMNS)

    def trial(leaves, leaf_size):
        settings = {"num_leaves": leaves, "min_data_in_leaf": leaf_size, "feature_fraction": 0.8}
        settings |= {"learning_rate": 0.05, "metric": "l2", "num_threads": 1, "verbose": -1}
        errors = lightgbm.cv(
            settings,
            lightgbm.Dataset(X, task.y_train),
            2000,
            folds=list(folds(task, 3)),
            callbacks=[lightgbm.early_stopping(50, verbose=False)],
        )["valid l2-mean"]
        return errors[-1], len(errors), settings

    _, trees, settings = min((trial(*each) for each in TREE_SHAPES), key=lambda found: found[0])
    model = lightgbm.train(settings, lightgbm.Dataset(X, task.y_train), trees)
    return lambda queries: model.predict(treated(queries, steps, MOST_COLUMNS), num_threads=1)


def best_catboost(task, treatments):
    """Its defaults."""
    from catboost import CatBoostRegressor

    steps = best_treatment(task, treatments)
    model = CatBoostRegressor(thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(treated(task.X_train, steps, MOST_COLUMNS), task.y_train)
    return lambda queries: model.predict(treated(queries, steps, MOST_COLUMNS), thread_count=1)


class KnnLWPLS:
    """Lesnoff's kNN-LWPLSR, searching on `scores` global PLS scores, or on X itself for 0."""

    def __init__(self, X, y, scores):
        self.X, self.y, self.map = X, y, None
        if scores:
            rotations = fit_pls(X, y, scores).R
            self.map = rotations / np.maximum((X @ rotations).std(axis=0), 1e-300)
        self.points = self.embed(X)

    def embed(self, X):
        return X if self.map is None else X @ self.map

    def predict(self, queries, n_neighbors):
        """As `pls_path`."""
        distances = pairwise_distances(self.embed(queries), self.points)
        rows = np.argsort(distances, axis=1)[:, :n_neighbors]
        d = np.take_along_axis(distances, rows, axis=1)
        median = np.median(d, axis=1, keepdims=True)
        spread = 1.4826 * np.median(np.abs(d - median), axis=1, keepdims=True) + 1e-300
        weights = np.exp((d[:, :1] - d) / (2 * spread)) * (d <= median + 4 * spread)
        models = (
            fit_pls(self.X[i], self.y[i], LOCAL_COMPONENTS, w)
            for i, w in zip(rows, np.maximum(weights, 1e-4), strict=True)
        )
        return np.hstack(
            [pls_path(m, q[None], LOCAL_COMPONENTS) for m, q in zip(models, queries, strict=True)]
        )


def best_local_pls(task, treatments):
    y = task.y_train
    tested = np.linspace(0, len(y) - 1, min(len(y), MOST_TESTED)).astype(int)
    errors = np.zeros((len(treatments), len(SCORES), len(NEIGHBORS), LOCAL_COMPONENTS))
    for t, steps in enumerate(treatments):
        X = treated(task.X_train, steps, MOST_COLUMNS)
        for (train, test), (s, scores) in itertools.product(folds(task), enumerate(SCORES)):
            model, test = KnnLWPLS(X[train], y[train], scores), np.intersect1d(test, tested)
            for n, neighbors in enumerate(NEIGHBORS):
                errors[t, s, n] += ((model.predict(X[test], neighbors) - y[test]) ** 2).sum(axis=1)
    t, s, n, count = np.unravel_index(np.nanargmin(errors), errors.shape)
    model = KnnLWPLS(treated(task.X_train, treatments[t], MOST_COLUMNS), y, SCORES[s])
    return lambda queries: model.predict(
        treated(queries, treatments[t], MOST_COLUMNS), NEIGHBORS[n]
    )[count]
