"""Accuracy and speed of the curves and of principal trees, beside other packages where installed.

    python bench/curves.py [PART ...] [--data FOLDER]

The parts are shapes, uneven, trees, pairs, real, speed, tree_speed and scaling. The peers are
elpigraph-python and R's princurve. FOLDER holds the real data sets that
docs/methods/curve-benchmarks.md lists. Times are processor time; for one core, set
OMP_NUM_THREADS=1 and NUMBA_NUM_THREADS=1.
"""

import argparse
import multiprocessing
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.model_selection import KFold, cross_val_predict

import curve_cases as cases
from curve_peers import TreeFit, elpigraph, elpigraph_tree, princurve
from localdr import PrincipalCurve, PrincipalTree, ReciprocalCurves

SEEDS = range(20)
TIMED = {
    'PrincipalCurve(df=5, init="pca")': PrincipalCurve(df=5, init="pca", n_jobs=1),
    "PrincipalCurve()": PrincipalCurve(n_jobs=1),
    "ReciprocalCurves()": ReciprocalCurves(n_jobs=1),
    "PrincipalTree()": PrincipalTree(n_jobs=1),
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def shapes(_):
    def cell(name, results):
        distance = max(cases.distance_to_truth(name, points) for _, points, _ in results)
        agreement = min(cases.order_agreement(index, t) for index, _, t in results)
        return f"{distance:.3f}" + ("" if name in cases.CLOSED else f", {agreement:.3f}")

    header("Shape: distance, ρ", "localdr, worst of 20", "princurve", "elpigraph")
    for name in cases.SHAPES:
        closed = name in cases.CLOSED
        ours = []
        for X, t in (cases.shape(name, seed) for seed in SEEDS):
            model = PrincipalCurve(closed=closed).fit(X)
            ours.append((model.transform(X), model.project(X), t))
        X, t = cases.shape(name)
        fits = [peer(X, closed) for peer in (princurve, elpigraph)]
        peers = [cell(name, [(fit.index, fit.points, t)]) if fit else "" for fit in fits]
        row(name, cell(name, ours), *peers)


def mean_and_worst(samples):
    """A cell each for localdr and princurve. A sample's t may cover only its first rows."""
    ours = [PrincipalCurve().fit_transform(X) for X, _ in samples]
    # princurve smooths one column at a time, which takes too long on wide data.
    theirs = [fit.index for X, _ in samples if X.shape[1] <= 100 and (fit := princurve(X))]
    for indices in ours, theirs:
        found = [
            cases.order_agreement(index[: len(t)], t)
            for index, (_, t) in zip(indices, samples, strict=False)
        ]
        yield f"{np.mean(found):.2f}, {min(found):.2f}" if found else ""


def uneven(_):
    header("Case: mean and worst ρ of 10", "localdr", "princurve")
    for name, make in [
        ("skewed S", partial(cases.skewed, "S")),
        ("skewed spiral", partial(cases.skewed, "spiral")),
        ("sparse part of a crowded spiral", cases.crowded),
        ("500 cells × 1,500 genes", cases.genes),
    ]:
        row(name, *mean_and_worst([make(seed) for seed in range(10)]))


def our_tree(X, start):
    model = PrincipalTree(start).fit(X)
    return TreeFit(model.transform(X)[:, 0], model.predict(X), model.n_branches_, np.nan)


def trees(folder):
    def cell(name, method):
        found = []
        for seed, noise in enumerate([0.05, 0.1, 0.15, 0.2]):
            X, progress, branches = cases.tree(name, seed, noise=noise)
            if not (fit := method(X, np.zeros(X.shape[1]))):
                return ""
            is_right = fit.n_branches == len(cases.TREES[name])
            rand = adjusted_rand_score(branches, fit.branches)
            found.append((spearmanr(fit.progress, progress)[0], rand, is_right))
        return "{:.2f}, {:.2f}, {:.0%}".format(*np.mean(found, axis=0))

    methods = our_tree, elpigraph_tree
    header("Tree: ρ, Rand index, right count", "localdr", "elpigraph")
    for name in cases.TREES:
        row(name, *(cell(name, method) for method in methods))
    if folder is None:
        return
    header("Data: ρ, branches", "localdr", "elpigraph")
    for name in ("paul", "guo", "kouno", "ginhoux"):
        data = np.load(folder / f"{name}.npz")
        X, t = data["X"].astype(float), data["t"]
        fits = [method(X, X[t == t.min()].mean(axis=0)) for method in methods]
        row(
            name,
            *(
                f"{spearmanr(fit.progress, t)[0]:.2f}, {fit.n_branches}" if fit else ""
                for fit in fits
            ),
        )


def pairs(_):
    def cell(name, model):
        results = []
        for seed in SEEDS:
            X, Y, t = cases.pair(name, seed)
            X_new, Y_new, _ = cases.pair(name, 1000 + seed, rows=2000)
            r2 = r2_score(Y_new, model.fit(X, Y).predict(X_new), multioutput="variance_weighted")
            results.append((cases.order_agreement(model.transform(X), t), r2))
        return "{:.3f}, {:.3f}".format(*np.min(results, axis=0))

    header("Case: ρ, R², worst of 20", "Defaults", "whiten=True", "One PLS component")
    models = [ReciprocalCurves(), ReciprocalCurves(whiten=True), PLSRegression(1, scale=False)]
    for name in cases.PAIRS:
        row(name, *(cell(name, model) for model in models))


def real(folder):
    if folder is None:
        print("\nThe real data sets need --data.")
        return
    real_orders(folder)
    real_pairs(folder)


def real_orders(folder):
    header("Data: ρ", "localdr", "princurve", "elpigraph")
    subsets = {}
    for name in ("abernethy", "guo", "ginhoux", "gaia"):
        data = np.load(folder / f"{name}.npz")
        X, t = data["X"].astype(float), data["t"]
        fits = [peer(X) for peer in (princurve, elpigraph)]
        peers = [f"{cases.order_agreement(fit.index, t):.3f}" if fit else "" for fit in fits]
        row(name, f"{cases.order_agreement(PrincipalCurve().fit_transform(X), t):.3f}", *peers)
        masks = np.random.default_rng(0).random((len(SEEDS), len(X))) < 0.85
        subsets[name] = [(X[mask], t[mask]) for mask in masks]

    header("85% of the rows: mean and worst ρ of 20", "localdr", "princurve")
    for name in ("abernethy", "guo", "ginhoux"):
        row(name, *mean_and_worst(subsets[name]))


def real_pairs(folder):
    def cell(model, name, repeats):
        data = np.load(folder / f"{name}.npz")
        X, Y = data["X"].astype(float), data["Y"].astype(float)
        Y = (Y - Y.mean(axis=0)) / Y.std(axis=0)
        splits = [KFold(5, shuffle=True, random_state=seed) for seed in range(repeats)]
        return (
            f"{np.mean([r2_score(Y, cross_val_predict(model, X, Y, cv=cv)) for cv in splits]):.3f}"
        )

    header("Held-out R²", "pollen", "doubs")
    models = [ReciprocalCurves(n_components=k) for k in (1, 2, 3)]
    for model in models + [PLSRegression(k, scale=False) for k in (1, 3, 10)]:
        row(model, cell(model, "pollen", 1), cell(model, "doubs", 20))


def timing_data(label, rows):
    if label.startswith("PrincipalTree"):
        return cases.tree("two forks", rows=rows, columns=10)[0], None
    if label.startswith("Reciprocal"):
        return cases.pair("arc", rows=rows)[:2]
    X = cases.shape("half circle", rows=rows, noise=0)[0] @ cases.rotation(2, 10)
    return X + np.random.default_rng(1).normal(0, 0.1, X.shape), None


def seconds_to_fit(label, rows):
    X, Y = timing_data(label, rows)
    times = []
    for _ in range(5):
        start = time.process_time()
        TIMED[label].fit(X, Y)
        times.append(time.process_time() - start)
    return min(times)


def speed(_):
    elpigraph(cases.shape("half circle")[0])  # compiles its kernels
    header("100,000 rows", "Seconds", "elpigraph", "princurve")
    peers = {}
    for label in [label for label in TIMED if label != "PrincipalTree()"]:
        seconds = seconds_to_fit(label, 100_000)
        X, Y = timing_data(label, 100_000)
        # For two blocks, a peer is timed on whichever it fits sooner.
        blocks = [X] if Y is None else [X, Y]
        if X.shape not in peers:
            runs = [[peer(block) for block in blocks] for peer in (elpigraph, princurve)]
            peers[X.shape] = [min(fit.seconds for fit in fits) if all(fits) else 0 for fits in runs]
        cells = [
            f"{other:.2f} ({other / seconds:.0f}×)" if other else "" for other in peers[X.shape]
        ]
        row(label, f"{seconds:.3f}", *cells)


def tree_speed(_):
    label = "PrincipalTree()"
    elpigraph_tree(timing_data(label, 200)[0], 0)  # compiles its kernels
    header("Rows", f"{label}, seconds", "elpigraph")
    for rows in 1000, 100_000:
        seconds = seconds_to_fit(label, rows)
        fit = elpigraph_tree(timing_data(label, rows)[0], 0)
        row(
            f"{rows:,}",
            f"{seconds:.3f}",
            f"{fit.seconds:.2f} ({fit.seconds / seconds:.0f}×)" if fit else "",
        )


def megabytes_to_fit(label, rows):
    """The rise in peak resident memory during a fit, as Linux reports it."""

    def peak():
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000

    X, Y = timing_data(label, rows)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    TIMED[label].fit(X, Y)
    return peak() - before


def scaling(_):
    header("100,000 → 1,000,000 rows", "Seconds", "MB")
    sizes = (100_000, 1_000_000)
    for label in TIMED:
        small, large = (seconds_to_fit(label, rows) for rows in sizes)
        memory = ""
        if Path("/proc/self/clear_refs").exists():
            # A new process for each, so that none reuses memory that an earlier fit freed.
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                less, more = (pool.apply(megabytes_to_fit, (label, rows)) for rows in sizes)
            memory = f"{less:.0f} → {more:.0f} ({more / less:.1f}×)"
        row(label, f"{small:.3f} → {large:.3f} ({large / small:.1f}×)", memory)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (shapes, uneven, trees, pairs, real, speed, tree_speed, scaling)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of {', '.join(parts)}")
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    warnings.simplefilter("ignore", UserWarning)  # of strays, far rows and forks
    for name in arguments.parts or parts:
        parts[name](arguments.data)
