"""Projection onto a polyline by brute force, and the P-spline smoother with dense matrices."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import brentq


def project(X, vertices):
    """The arc length, nearest point and distance of each row."""
    starts, steps = vertices[:-1], np.diff(vertices, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    fractions = np.clip(np.einsum("nkd,kd->nk", X[:, None] - starts, steps) / lengths**2, 0, 1)
    feet = starts + fractions[..., None] * steps
    distances = np.linalg.norm(X[:, None] - feet, axis=2)
    rows, best = np.arange(len(X)), distances.argmin(axis=1)
    arcs = (np.cumsum(lengths) - lengths)[best] + fractions[rows, best] * lengths[best]
    return arcs, feet[rows, best], distances[rows, best]


def smooth(X, index, weights, df, intervals, closed=False):
    """The smooth of X on an index in [0, 1], as a function."""
    knots = np.arange(-3, intervals + 4) / intervals
    size = intervals if closed else intervals + 3
    fold = np.eye(size)[np.arange(intervals + 3) % size]

    def basis(at):
        return BSpline.design_matrix(at, knots, 3, extrapolate=True).toarray() @ fold

    differences = np.diff(fold[: size + 2], 2, axis=0)
    weighted = basis(index).T * weights
    gram = weighted @ basis(index)

    def solve(log_penalty, right):
        return np.linalg.solve(gram + np.exp(log_penalty) * differences.T @ differences, right)

    log_penalty = brentq(lambda guess: np.trace(solve(guess, gram)) - df, -10, 20)
    return lambda at: basis(at) @ solve(log_penalty, weighted @ X)
