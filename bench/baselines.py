"""Other ways to do localdr's work: its PyPI peers, and well-written NumPy.

Each function takes the training data and returns a function from queries to predictions.
All use the tricube kernel without scaling, except nirs4all-methods, which has its own.
"""

import numpy as np
from ikpls.numpy import PLS
from n4m.roles import LWPLS
from sklearn.decomposition import FactorAnalysis
from sklearn.neighbors import NearestNeighbors


def tricube(distances):
    u = distances / (1.1 * distances.max(axis=-1, keepdims=True))
    w = 1 - u * u * u
    w = w * w * w
    return w / w.sum(axis=-1, keepdims=True)


def all_distances(X, queries):
    squared = (X**2).sum(axis=1) + (queries**2).sum(axis=1)[:, None] - 2 * queries @ X.T
    return np.sqrt(np.maximum(squared, 0))


def per_query(X, y, n_neighbors, predict_one):
    """One search for the batch, then `predict_one(X, y, weights, query)` for each query."""
    search = NearestNeighbors(n_neighbors=n_neighbors).fit(X) if n_neighbors else None

    def predict(queries):
        if search:
            distances, rows = search.kneighbors(queries)
        else:
            distances, rows = all_distances(X, queries), [slice(None)] * len(queries)
        cases = zip(rows, tricube(distances), queries, strict=True)
        return np.array([predict_one(X[near], y[near], w, query) for near, w, query in cases])

    return predict


def ikpls(X, y, k, n_neighbors):
    model = PLS(scale_X=False, scale_Y=False)

    def predict_one(X, y, w, query):
        return model.fit(X, y, k, w).predict(query[None], k).item()

    return per_query(X, y, n_neighbors, predict_one)


def nirs4all_methods(X, y, k, n_neighbors):
    mode = "knn" if n_neighbors else "weighted"
    return LWPLS(n_components=k, n_neighbors=n_neighbors or len(X), mode=mode).fit(X, y).predict


def batched_numpy(X, y, k):
    """PLS on all rows. The queries advance together, so a component is two matrix products."""
    center = X.mean(axis=0)
    X = X - center

    def predict(queries):
        queries = queries - center
        w = tricube(all_distances(X, queries))
        means, predictions = w @ X, w @ y
        offsets = queries - means
        cross = (w * (y - predictions[:, None])) @ X
        rotations, loadings = np.empty((2, len(queries), k, X.shape[1]))
        for a in range(k):
            overlaps = loadings[:, :a] @ cross[:, :, None]
            r = cross - (overlaps.transpose(0, 2, 1) @ rotations[:, :a])[:, 0]
            scores = r @ X.T
            scores *= w
            product = scores @ X - means * np.einsum("ij,ij->i", means, r)[:, None]
            variance = np.einsum("ij,ij->i", r, product)
            b = np.einsum("ij,ij->i", r, cross) / variance
            predictions += b * np.einsum("ij,ij->i", r, offsets)
            cross -= b[:, None] * product
            rotations[:, a], loadings[:, a] = r, product / variance[:, None]
        return predictions

    return predict


def numpy_loop(method, X, y, k, n_neighbors):
    """PCR and joint PCA from the smaller Gram matrix, and scikit-learn's factor analysis."""

    def leading_axes(Z):
        if len(Z) > Z.shape[1]:
            return np.linalg.eigh(Z.T @ Z)[1][:, -k:]
        values, vectors = np.linalg.eigh(Z @ Z.T)
        return Z.T @ (vectors[:, -k:] / np.sqrt(values[-k:]))

    def pcr(Z):
        U = leading_axes(Z[:, :-1])
        scores = Z[:, :-1] @ U
        return U @ (Z[:, -1] @ scores / (scores**2).sum(axis=0))

    def pca(Z):
        U = leading_axes(Z)
        return U[:-1] @ U[-1] / (1 - U[-1] @ U[-1])

    def fa(Z):
        # Mirrored rows have mean zero, which keeps the weighted centring. Its tolerance is for
        # the sum over the rows.
        units = np.linalg.norm(Z, axis=0)
        rows = np.r_[Z, -Z] * np.sqrt(len(Z)) / units
        model = FactorAnalysis(k, tol=1e-10 * len(rows)).fit(rows)
        U, scaled = model.components_, model.components_[:, :-1] / model.noise_variance_[:-1]
        slopes = U[:, -1] @ np.linalg.solve(np.eye(k) + scaled @ U[:, :-1].T, scaled)
        return slopes * units[-1] / units[:-1]

    def predict_one(X, y, w, query):
        Z = np.c_[X, y]
        mean = w @ Z
        slopes = {"pcr": pcr, "pca": pca, "fa": fa}[method]((Z - mean) * np.sqrt(w)[:, None])
        return mean[-1] + (query - mean[:-1]) @ slopes

    return per_query(X, y, n_neighbors, predict_one)
