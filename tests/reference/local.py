"""Local regression, one query at a time."""

from types import SimpleNamespace

import numpy as np

from reference.methods import METHODS, center


def kernel_weights(kernel, d, h):
    if kernel == "gaussian":
        return np.exp(-(d**2 - d.min() ** 2) / (2 * (h or d.max() / 2) ** 2))
    if kernel == "tricube":
        return np.maximum(1 - (d / ((h or 1.1) * d.max())) ** 3, 0) ** 3
    if kernel == "kim":
        return np.exp(-(d - d.min()) / ((h or 1) * d.std(ddof=1)))
    if kernel == "lesnoff":
        s = 1.4826 * np.median(np.abs(d - np.median(d)))
        w = np.where(d > np.median(d) + 4 * s, 0, np.exp(-(d - d.min()) / ((h or 2) * s)))
        return np.maximum(w, 1e-4)
    return np.ones_like(d)


def deviations(values, w):
    return np.sqrt(np.average((values - np.average(values, 0, w)) ** 2, 0, w))


def local_fits(
    method,
    X,
    y,
    queries,
    n_components,
    *,
    n_neighbors=100,
    kernel="tricube",
    bandwidth=None,
    metric="euclidean",
    metric_components=10,
    scale=True,
    sample_weight=None,
):
    """The bare local model at each query, as arrays with one entry a query."""
    Y = y.reshape(len(X), -1)
    own = np.ones(len(X)) if sample_weight is None else sample_weight
    x_unit, y_unit = (deviations(X, own), deviations(Y, own)) if scale else (1.0, 1.0)
    Xs, Ys = X / x_unit, Y / y_unit

    if not isinstance(metric, str):
        if kernel == "gaussian":
            bandwidth = bandwidth or 1
    elif metric in ("pls", "pca"):
        *_, Xc, Yc = center(Xs, Ys, own)
        k = min(metric_components, X.shape[1])
        R = METHODS["pls" if metric == "pls" else "pcr"](Xc, Yc, k)[1]
        R = R / np.linalg.norm(Xc @ R, axis=0)

    def distances(x):
        if not isinstance(metric, str):
            return np.sqrt(np.einsum("ij,jk,ik->i", X - x, metric, X - x))
        if metric == "correlation":
            return np.sqrt(np.maximum(2 - 2 * np.corrcoef(x, X)[0, 1:], 0))
        offsets = (X - x) / x_unit
        return np.linalg.norm(offsets if metric == "euclidean" else offsets @ R, axis=1)

    def fit_at(x):
        d = distances(x)
        rows = d <= np.sort(d)[min(n_neighbors or len(X), len(X)) - 1] * (1 + 1e-12)
        w = kernel_weights(kernel, d[rows], bandwidth) * own[rows]
        x_mean, y_mean, Xc, Yc = center(Xs[rows], Ys[rows], w)
        slopes, rotations, loadings = METHODS[method](Xc, Yc, n_components)
        offset = x / x_unit - x_mean
        t = offset @ rotations
        return {
            "prediction": ((y_mean + offset @ slopes) * y_unit).reshape(y.shape[1:]),
            "coef": ((slopes * y_unit).T / x_unit).reshape(*y.shape[1:], -1),
            "t2": np.sum((t @ np.linalg.pinv(Xc @ rotations)) ** 2),
            "q_residual": np.sum((offset - loadings @ t) ** 2),
            "neighbor_distance": d.min(),
            "effective_sample_size": w.sum() ** 2 / (w @ w),
        }

    fits = [fit_at(x) for x in queries]
    return SimpleNamespace(**{name: np.array([fit[name] for fit in fits]) for name in fits[0]})
