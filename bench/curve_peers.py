"""Other packages' principal curves and trees. Each is None if its package is missing."""

import importlib.util
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra


class Fit(NamedTuple):
    index: np.ndarray
    points: np.ndarray
    seconds: float


class TreeFit(NamedTuple):
    progress: np.ndarray
    branches: np.ndarray
    n_branches: int
    seconds: float


_MISSING = 3
_R_PROGRAM = f"""
if (!requireNamespace("princurve", quietly = TRUE)) quit(status = {_MISSING})
a <- commandArgs(TRUE)
x <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), ncol = as.integer(a[2]), byrow = TRUE)
time <- system.time(fit <- princurve::principal_curve(
  x, smoother = a[3], approx_points = if (nrow(x) > 2000) 100 else FALSE))
writeBin(c(time[["user.self"]] + time[["sys.self"]], fit$lambda, t(fit$s)), a[1])
"""


def princurve(X, closed=False):
    """R's princurve with its defaults, and its 100-point shortcut above 2,000 rows."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        program, data = Path(folder, "fit.R"), Path(folder, "data")
        program.write_text(_R_PROGRAM)
        np.asarray(X, float).tofile(data)
        smoother = "periodic_lowess" if closed else "smooth_spline"
        run = subprocess.run(["Rscript", program, data, str(X.shape[1]), smoother])
        if run.returncode == _MISSING:
            return None
        run.check_returncode()
        seconds, index, points = np.split(np.fromfile(data), [1, 1 + len(X)])
    return Fit(index, points.reshape(X.shape), seconds[0])


def elpigraph(X, closed=False):
    """An elastic principal curve with 20 nodes. Only its fit is timed."""
    if closed or not importlib.util.find_spec("elpigraph"):
        return None
    import elpigraph

    start = time.process_time()
    graph = elpigraph.computeElasticPrincipalCurve(np.asarray(X, float), 20)[0]
    seconds = time.process_time() - start

    edges = graph["Edges"][0]
    path = [np.flatnonzero(np.bincount(edges.ravel()) == 1)[0]]
    while len(path) <= len(edges):
        touching = edges[(edges == path[-1]).any(axis=1)]
        path.append(next(node for node in touching.ravel() if node not in path))
    nodes = graph["NodePositions"][path]
    segments, fractions, points = _nearest_on(nodes[:-1], nodes[1:], X)
    return Fit(segments + fractions, points, seconds)


def elpigraph_tree(X, start):
    """An elastic principal tree with 20 nodes, rooted near `start`. Only its fit is timed."""
    if not importlib.util.find_spec("elpigraph"):
        return None
    import elpigraph

    began = time.process_time()
    graph = elpigraph.computeElasticPrincipalTree(np.asarray(X, float), 20)[0]
    seconds = time.process_time() - began

    points, edges = graph["NodePositions"], graph["Edges"][0]
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    links = coo_array((lengths, edges.T), shape=(len(points), len(points))).tocsr()
    root = np.linalg.norm(points - start, axis=1).argmin()
    depths, parents = dijkstra(links, directed=False, indices=root, return_predecessors=True)
    # Each node but the root stands for the edge that leads to it.
    heads = depths.argsort()[1:]
    branch_of, degrees = {}, np.bincount(edges.ravel())
    for node in heads:
        goes_on = parents[node] != root and degrees[parents[node]] == 2
        branch_of[node] = branch_of[parents[node]] if goes_on else node
    segments, fractions, _ = _nearest_on(points[parents[heads]], points[heads], X)
    ends = heads[segments]
    progress = (1 - fractions) * depths[parents[ends]] + fractions * depths[ends]
    branches = np.array([branch_of[node] for node in ends])
    return TreeFit(progress, branches, len(set(branch_of.values())), seconds)


def _nearest_on(tails, heads, X):
    """For each row, the nearest segment, the fraction of the way along it, and the point there."""
    segments, fractions = np.zeros(len(X), int), np.zeros(len(X))
    points, least = np.zeros(X.shape), np.full(len(X), np.inf)
    for k, (tail, step) in enumerate(zip(tails, heads - tails, strict=True)):
        fraction = np.clip((X - tail) @ step / (step @ step), 0, 1)
        feet = tail + np.outer(fraction, step)
        distances = np.linalg.norm(X - feet, axis=1)
        nearer = distances < least
        segments[nearer], fractions[nearer] = k, fraction[nearer]
        points[nearer], least[nearer] = feet[nearer], distances[nearer]
    return segments, fractions, points
