"""Other packages' principal curves. Each function returns None if its package is missing."""

import importlib.util
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Fit(NamedTuple):
    index: np.ndarray
    points: np.ndarray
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

    index, points, least = np.zeros(len(X)), np.zeros(X.shape), np.full(len(X), np.inf)
    for k, step in enumerate(np.diff(nodes, axis=0)):
        fraction = np.clip((X - nodes[k]) @ step / (step @ step), 0, 1)
        feet = nodes[k] + np.outer(fraction, step)
        distances = np.linalg.norm(X - feet, axis=1)
        nearer = distances < least
        index[nearer], points[nearer] = k + fraction[nearer], feet[nearer]
        least[nearer] = distances[nearer]
    return Fit(index, points, seconds)
