"""Repeat the Monte Carlo study of Schaal, Vijayakumar and Atkeson, and draw its Figure 1.

    python bench/study.py [--trials 30] [--seed 0] [--figure study.png]

docs/methods/study.md describes the conditions and the result. The figure needs the `plot` extra.
"""

import argparse
import itertools
import time
from functools import cache, partial

import matplotlib.pyplot as plt
import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

import localdr
from common import print_table

# The figure shows the first three of these, and averages over the last two.
CONDITIONS = {
    "noise": ("output", "equal", "unequal"),
    "slopes": ("equal", "unequal"),
    "noise_level": ("low", "high"),
    "quadratic": (False, True),
    "distribution": ("uniform", "kidney"),
}
# Too few components, the right number, and too many.
COUNTS = (4, 5, 6)
# Each column's method, and its n_components where that is not the count under test.
METHODS = {
    "LWFA": ("fa", None),
    "LWPCA": ("pca", None),
    "LWPCR": ("pcr", None),
    "LWPLS": ("pls", None),
    "LWPLS_1": ("pls", 1),
    "LWPLS 90%": ("pls", 0.9),
}
BARS = [("#0072b2", ""), ("#e69f00", "////"), ("#56b4e9", "...."), ("black", "")]
BARS += [("white", ""), ("#bbbbbb", "xxxx")]


def normalized_error(data, method, n_components):
    """The kernel-weighted test error of one model at the origin, over the variance of y."""
    model = localdr.fit_weighted(
        data.X_train, data.y_train, data.w_train, method=method, n_components=n_components
    )
    errors = model.predict(data.X_test) - data.y_test
    spread = data.y_test - np.average(data.y_test, weights=data.w_test)
    return (data.w_test @ errors**2) / (data.w_test @ spread**2)


def run_trial(condition, seed, sizes):
    data = localdr.datasets.make_local_regression(
        **sizes, **condition, random_state=np.random.default_rng(seed)
    )
    error = cache(partial(normalized_error, data))
    return [[error(method, own or count) for method, own in METHODS.values()] for count in COUNTS]


def run(trials=30, seed=0, n_jobs=-1, verbose=False, **sizes):
    """Every nMSE, with an axis for each of CONDITIONS, then for trials, COUNTS and METHODS."""
    grid = [
        dict(zip(CONDITIONS, row, strict=True)) for row in itertools.product(*CONDITIONS.values())
    ]
    jobs = [
        delayed(run_trial)(condition, (seed, number, trial), sizes)
        for number, condition in enumerate(grid)
        for trial in range(trials)
    ]
    results = Parallel(n_jobs, return_as="generator")(jobs)
    errors = list(tqdm(results, total=len(jobs), unit="trial", disable=not verbose))
    return np.reshape(errors, (*map(len, CONDITIONS.values()), trials, len(COUNTS), len(METHODS)))


def by_count(errors):
    """The mean over conditions and trials: a row for each count, a column for each method."""
    return errors.reshape(-1, len(COUNTS), len(METHODS)).mean(axis=0)


def print_summary(errors):
    means = by_count(errors)
    rows = [[count, *row] for count, row in zip(COUNTS, means, strict=True)]
    print_table("Mean nMSE", ["k", *METHODS], [*rows, ["All", *means.mean(axis=0)]])
    rows = [
        [noise, *by_count(part)[COUNTS.index(5)]]
        for noise, part in zip(CONDITIONS["noise"], errors, strict=True)
    ]
    print_table("Mean nMSE at k = 5", ["Noise", *METHODS], rows)


def draw_bars(ax, means):
    """`means` has a row for each group of bars."""
    width = 0.84 / len(METHODS)
    for j, (name, (color, hatch)) in enumerate(zip(METHODS, BARS, strict=True)):
        places = np.arange(len(means)) + (j - (len(METHODS) - 1) / 2) * width
        style = {"color": color, "hatch": hatch, "edgecolor": "black", "linewidth": 0.5}
        ax.bar(places, means[:, j], width, label=name, zorder=2, **style)
    ax.set(yscale="log", ylabel="mean nMSE", xlim=(-0.5, len(means) - 0.5))
    ax.grid(axis="y", color="0.88")


def draw(errors):
    """The paper's layout: a panel for each count, and one for their mean."""
    means = errors.mean(axis=(3, 4, 5)).reshape(-1, len(COUNTS), len(METHODS))
    panels = [*means.swapaxes(0, 1), means.mean(axis=1)]
    titles = ["(a) 4 components: too few", "(b) 5 components: the right number"]
    titles += ["(c) 6 components: too many", "(d) The mean of the three"]
    figure, axes = plt.subplots(4, figsize=(9, 9.5), sharex=True, sharey=True, layout="constrained")
    for ax, panel, title in zip(axes, panels, titles, strict=True):
        draw_bars(ax, panel)
        ax.set_title(title, loc="left")
        for border in (3.5, 7.5):
            ax.axvline(border, color="0.4", linewidth=0.8)
    groups = [f"{slopes} β\n{level}" for slopes in ("equal", "rising") for level in ("low", "high")]
    axes[-1].set_xticks(range(len(means)), groups * 3)
    noises = ["noise on the output only", "equal noise on all columns", "unequal noise"]
    below = axes[-1].secondary_xaxis(-0.24)
    below.set_xticks([1.5, 5.5, 9.5], noises, fontweight="bold")
    below.tick_params(length=0)
    below.spines["bottom"].set_visible(False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=30, help="for each of the 48 conditions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; all cores by default")
    parser.add_argument("--figure", default="study.png", help="the file to draw to")
    arguments = parser.parse_args()
    if arguments.trials < 1 or arguments.seed < 0:
        parser.error("--trials must be at least 1, and --seed at least 0")

    start = time.perf_counter()
    errors = run(arguments.trials, arguments.seed, arguments.jobs, verbose=True)
    print_summary(errors)
    draw(errors).savefig(arguments.figure, dpi=110)
    print(f"\nDrew {arguments.figure}. The study took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
