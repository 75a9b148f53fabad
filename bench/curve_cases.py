"""Generated data with a known curve, for the benchmark, the tests and the pictures."""

import numpy as np
from numpy import cos, pi, sin
from scipy.spatial import KDTree
from scipy.stats import spearmanr


def _columns(*columns):
    return np.column_stack(np.broadcast_arrays(*columns))


def _s_shape(t):
    angle = 3 * pi * (t - 0.5)
    return _columns(sin(angle), np.sign(angle) * (cos(angle) - 1))


def _spiral(turns):
    return lambda t: (
        (0.5 + 0.75 * turns * t)[:, None]
        * _columns(cos(2 * pi * turns * t), sin(2 * pi * turns * t))
    )


def _helix(turns):
    return lambda t: _columns(cos(2 * pi * turns * t), sin(2 * pi * turns * t), turns * t)


def _trefoil(t):
    a = 2 * pi * t
    return _columns(sin(a) + 2 * sin(2 * a), cos(a) - 2 * cos(2 * a), -sin(3 * a))


def _horseshoe(t):
    radius, angle = 1.5 + 0.5 * cos(2 * pi * t), 2.5 * sin(2 * pi * t)
    return _columns(radius * cos(angle), radius * sin(angle))


# Curves for t in (0, 1).
OPEN = {
    "half circle": lambda t: _columns(cos(pi * t), sin(pi * t)),
    "S": _s_shape,
    "spiral": _spiral(2),
    "helix": _helix(2),
    "spiral, 4 turns": _spiral(4),
    "helix, 5 turns": _helix(5),
    "wave": lambda t: _columns(6 * t, sin(8 * pi * t)),
    "corner": lambda t: _columns(2 * t, 4 * np.abs(t - 0.5)),
    "crossing": lambda t: _columns(
        1.5 * (3.2 * t - 1.6) ** 2, (3.2 * t - 1.6) ** 3 * 1.5 - (3.2 * t - 1.6) * 1.5
    ),
}
CLOSED = {
    "circle": lambda t: _columns(cos(2 * pi * t), sin(2 * pi * t)),
    "figure of eight": lambda t: _columns(2 * cos(2 * pi * t), sin(4 * pi * t)),
    "trefoil": _trefoil,
    "horseshoe": _horseshoe,
}
SHAPES = OPEN | CLOSED


def _arc(t):
    return _columns(sin(pi * t / 2), cos(pi * t / 2), 0.0)


def _coil(t):
    return _columns(cos(1.5 * pi * t), sin(1.5 * pi * t), t)


def _parabola(t):
    return _columns(t, t**2)


# The curves of X and Y for t in (−1, 1), and the extra noise on the last column of X.
PAIRS = {
    "arc": (_arc, _parabola, 0),
    "helix": (_coil, _parabola, 0),
    "both bent": (_coil, lambda t: _columns(sin(0.85 * pi * t), cos(0.85 * pi * t)), 0),
    "nuisance": (_arc, _parabola, 5),
    "both wind": (lambda t: _helix(3)((t + 1) / 2), lambda t: _spiral(2)((t + 1) / 2), 0),
}


def shape(name, seed=0, rows=1000, noise=0.1):
    """Noisy points of a curve, and their true places t."""
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, 1, rows)
    points = SHAPES[name](t)
    return points + rng.normal(0, noise, points.shape), t


def skewed(name, seed=0, rows=500):
    """Points that crowd the beginning of a curve and thin out along it."""
    rng = np.random.default_rng(seed)
    t = rng.lognormal(size=rows)
    points = SHAPES[name](t / t.max())
    return points + rng.normal(0, 0.03, points.shape), t


def crowded(seed=0):
    """A spiral with 19 rows in 20 in its first eighth. Only the others have a known place."""
    rng = np.random.default_rng(seed)
    t = np.concatenate([rng.uniform(1 / 8, 1, 100), rng.uniform(0, 1 / 8, 1900)])
    return SHAPES["spiral"](t) + rng.normal(0, 0.02, (2000, 2)), t[:100]


# The parent of each branch.
TREES = {
    "one fork": [-1, 0, 0],
    "three ways": [-1, 0, 0, 0],
    "two forks": [-1, 0, 0, 1, 1],
    "three forks": [-1, 0, 0, 1, 1, 2, 2],
    "V": [-1, -1],
}


def tree(name, seed=0, rows=1000, noise=0.1, columns=20):
    """Noisy points of a tree that grows from the origin, their progress, and their branches.

    Each branch is an arc with a length of 1.2 to 2.4, and turns 55° off its parent's way.
    """
    rng = np.random.default_rng(seed)
    parents = TREES[name]
    ways = iter(rotation(2 * len(parents), columns, seed))
    branches = rng.integers(len(parents), size=rows)
    X, progress = rng.normal(0, noise, (rows, columns)), np.zeros(rows)
    ends = {-1: (0, 0, 0)}  # the point, progress and heading
    for branch, parent in enumerate(parents):
        point, before, heading = ends[parent]
        heading = 0.7 * heading + next(ways)
        heading, aside, length = (
            heading / np.linalg.norm(heading),
            next(ways),
            rng.uniform(1.2, 2.4),
        )
        t = np.append(rng.uniform(0, 1, np.sum(branches == branch)), 1)[:, None]
        points = point + 2 * length * (sin(t / 2) * heading + (1 - cos(t / 2)) * aside)
        X[branches == branch] += points[:-1]
        progress[branches == branch] = before + length * t[:-1, 0]
        ends[branch] = points[-1], before + length, cos(0.5) * heading + sin(0.5) * aside
    return X, progress, branches


def genes(seed=0, cells=500, columns=1500):
    """Logarithms of overdispersed counts. One gene in six is on for a part of the way."""
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, 1, cells)
    bumps = np.exp(-60 * (t[:, None] - rng.uniform(0, 1, columns)) ** 2)
    means = rng.lognormal(size=columns) * np.exp(2 * bumps * (np.arange(columns) % 6 == 0))
    return np.log1p(rng.negative_binomial(3, 3 / (3 + means))), t


def pair(name, seed=0, rows=500, noise=0.1):
    """Two noisy blocks, and their true places t."""
    rng = np.random.default_rng(seed)
    x_curve, y_curve, nuisance = PAIRS[name]
    t = rng.uniform(-1, 1, rows)
    X, Y = (block + rng.normal(0, noise, block.shape) for block in (x_curve(t), y_curve(t)))
    X[:, -1] += rng.normal(0, nuisance, rows)
    return X, Y, t


def rotation(columns, dimensions, seed=0):
    """Orthonormal rows that turn points with `columns` coordinates into more dimensions."""
    normal = np.random.default_rng(seed).normal(size=(dimensions, columns))
    return np.linalg.qr(normal)[0].T


def order_agreement(index, t):
    """The absolute rank correlation."""
    return abs(spearmanr(np.ravel(index), t)[0])


def distance_to_truth(name, points):
    """The mean distance from points to the true curve."""
    truth = SHAPES[name](np.linspace(0, 1, 20_000))
    return KDTree(truth).query(points)[0].mean()
