"""Time localdr beside its peers, on one core and on all.

    python bench/speed.py [FOLDER] [--sets NAME ...] [--parts PART ...]

FOLDER holds .npz files with X_train, y_train, X_test and y_test. Without it, this runs on Tecator
and on generated data. The peers come with the `bench` extra.
"""

import argparse
import warnings
from functools import partial

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

import baselines
import localdr
from common import generated, geometric_mean, load_folder, print_table, seconds, tecator

BATCH, COMPONENTS, NEIGHBORS = 400, 10, 100
# nirs4all-methods fits a model at every training row in `fit`, which takes minutes beyond this.
NIRS4ALL_MOST_ROWS = 1000
CORES = localdr.build_config()["threads"]


def bare(estimator, X, y, n_neighbors, k=COMPONENTS):
    options = {"n_neighbors": n_neighbors, "scale": False, "extrapolation": "linear"}
    return estimator(k, **options).fit(X, y).set_params(n_jobs=1)


def microseconds(predict, queries, threads=1, budget=0.7):
    with threadpool_limits(threads):
        return seconds(partial(predict, queries), budget) / len(queries) * 1e6


def dgemm_microseconds(X, n_neighbors):
    """Per query, the textbook operations (distances, two products a component) at dgemm speed."""
    square = np.random.default_rng(0).standard_normal((800, 800))
    with threadpool_limits(1):
        per_second = 2 * 800**3 / seconds(lambda: square @ square, budget=0.3)
    n, p = X.shape
    return (2 * n * p + 4 * COMPONENTS * min(n_neighbors or n, n) * p) / per_second * 1e6


def compare(name, task, n_neighbors):
    X, y, queries, _ = task
    queries = np.resize(queries, (BATCH, X.shape[1]))
    model = bare(localdr.LWPLS, X, y, n_neighbors)
    ours = microseconds(model.predict, queries)
    diagnose = microseconds(model.diagnose, queries)
    threaded = microseconds(model.set_params(n_jobs=-1).predict, queries)

    peers = [baselines.ikpls(X, y, COMPONENTS, n_neighbors), None]
    if not n_neighbors:
        peers[1] = baselines.batched_numpy(X, y, COMPONENTS)
    elif len(X) <= NIRS4ALL_MOST_ROWS:
        peers[1] = baselines.nirs4all_methods(X, y, COMPONENTS, n_neighbors)
    times = [peer and microseconds(peer, queries) for peer in peers]
    best_time, best = min((time, i) for i, time in enumerate(times) if time)
    return [
        f"{name} {len(X)}×{X.shape[1]}",
        ours,
        *times,
        best_time / ours,
        threaded,
        microseconds(peers[best], queries, CORES),
        ours / threaded,
        f"{dgemm_microseconds(X, n_neighbors) / ours:.0%}",
        diagnose / ours,
    ]


def pls_table(tasks, n_neighbors):
    rival = "nirs4all-methods" if n_neighbors else "batched NumPy"
    header = ["Data", "localdr", "ikpls", rival, "Lead", f"localdr, {CORES} cores"]
    header += [f"Best other, {CORES} cores", "Thread gain", "Of dgemm speed", "diagnose / predict"]
    print_table(
        f"PLS on {n_neighbors or 'all'} rows: µs per query, on one core unless stated",
        header,
        (compare(name, task, n_neighbors) for name, task in tasks.items()),
    )


def methods_table(tasks):
    name, (X, y, queries, _) = max(tasks.items(), key=lambda item: item[1][0].shape[1])

    def row(method, estimator, count):
        ours = microseconds(bare(estimator, X, y, NEIGHBORS).predict, queries[:count])
        loop = baselines.numpy_loop(method, X, y, COMPONENTS, NEIGHBORS)
        theirs = microseconds(loop, queries[:count])
        fit = seconds(lambda: estimator(n_jobs=1).fit(X, y), budget=0, least_runs=1)
        return [estimator.__name__, ours, theirs, theirs / ours, fit]

    methods = [("pcr", localdr.LWPCR, 96), ("pca", localdr.LWPCA, 96), ("fa", localdr.LWFA, 6)]
    print_table(
        f"The other methods on {name}, {NEIGHBORS} neighbours, one core: µs per query",
        ["Method", "localdr", "Per-query loop", "Lead", "fit with defaults (s)"],
        (row(*method) for method in methods),
    )


def raw_table(tasks, components=20):
    def row(name, task):
        X, y, queries = task.X_train, task.y_train, task.X_test[:100]
        ours = microseconds(
            bare(localdr.LWPLS, X, y, NEIGHBORS, components).predict, queries, budget=0.1
        )
        theirs = microseconds(baselines.ikpls(X, y, components, NEIGHBORS), queries, budget=0.1)
        return [f"{name} {len(X)}×{X.shape[1]}", ours, theirs, theirs / ours]

    rows = [row(name, task) for name, task in tasks.items() if len(task.y_train) > 1.2 * NEIGHBORS]
    print_table(
        f"PLS with {components} components on {NEIGHBORS} rows, one core: µs per query",
        ["Data", "localdr", "ikpls", "Lead"],
        [*rows, ["Geometric mean", *map(geometric_mean, np.array([r[1:] for r in rows]).T)]],
    )


def mixtures(spectra, count, rng):
    """Blends of three real spectra each, with a little noise."""
    shares = rng.dirichlet([0.5] * 3, count)
    X = sum(share[:, None] * spectra[rng.integers(0, len(spectra), count)] for share in shares.T)
    return X + 0.003 * spectra.std(axis=0).mean() * rng.standard_normal(X.shape)


def large_table(tasks, batch=1000):
    def row(kind, rows):
        queries, X = rows[:batch], rows[batch:]
        model = localdr.LWPLS(COMPONENTS, scale=False, n_jobs=1)
        fit = seconds(lambda: model.fit(X, np.sin(X[:, 0]) + X[:, -1]), budget=0, least_runs=1)
        index = faiss.IndexFlatL2(X.shape[1])
        index.add(X.astype(np.float32))
        times = [
            microseconds(call, part)
            for part in (queries, queries[:1])
            for call in (
                model.predict,
                lambda part: index.search(part.astype(np.float32), NEIGHBORS),
            )
        ]
        return [f"{kind}, {len(X):,}×{X.shape[1]}", *times, fit]

    rng = np.random.default_rng(0)
    name, task = max(tasks.items(), key=lambda item: len(item[1].y_train))
    libraries = {
        f"Mixtures of {name}": lambda: mixtures(task.X_train, 200_000 + batch, rng),
        "Independent columns": lambda: rng.standard_normal((100_000 + batch, 200)),
        "Few columns": lambda: rng.standard_normal((200_000 + batch, 5)),
    }
    print_table(
        "Large libraries, one core: µs per whole prediction, and for faiss's exact search alone",
        ["Data", "localdr", "faiss", "localdr, one query", "faiss, one query", "fit (s)"],
        (row(kind, make()) for kind, make in libraries.items()),
    )


def main():
    parts = {
        "neighbors": lambda tasks: pls_table(tasks, NEIGHBORS),
        "all-rows": lambda tasks: pls_table(tasks, None),
        "methods": methods_table,
        "raw": raw_table,
        "large": large_table,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--sets", nargs="+", help="the files to use, as patterns such as 'raw/*'")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    if arguments.folder:
        tasks = load_folder(arguments.folder, arguments.sets)
    else:
        shapes = {"spectra": (415, 100), "wide": (485, 700), "tall": (6991, 20)}
        tasks = {"tecator": tecator()} | {name: generated(*shape) for name, shape in shapes.items()}

    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    print(localdr.build_config())
    for part in arguments.parts:
        parts[part](tasks)


if __name__ == "__main__":
    main()
