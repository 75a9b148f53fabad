"""What the benchmarks share: data folders, timing and tables."""

import time
from collections import namedtuple
from pathlib import Path

import numpy as np

import localdr

PARTS = ("X_train", "y_train", "X_test", "y_test")


class Task(namedtuple("Task", PARTS)):
    groups = None


def load_folder(folder, patterns=None, classes=False):
    """The .npz files under `folder` that hold X_train, y_train, X_test and y_test, by name.

    A pattern is a name such as "wheat", or a path such as "raw/*". Classes have text as y.
    """
    tasks = {}
    for path in sorted(Path(folder).rglob("*.npz")):
        if not any(path.with_suffix("").match(pattern) for pattern in patterns or ["*"]):
            continue
        with np.load(path) as file:
            if set(PARTS) <= set(file) and (file["y_train"].dtype.kind == "U") == classes:
                task = Task(
                    *(
                        file[part] if classes and "y" in part else file[part].astype(float)
                        for part in PARTS
                    )
                )
                task.groups = file.get("groups_train")
                tasks[f"{path.parent.name}/{path.stem}" if path.stem in tasks else path.stem] = task
    if not tasks:
        raise SystemExit(f"no .npz file with {', '.join(PARTS)} under {folder}")
    return tasks


def tecator(target="fat"):
    meat = localdr.datasets.load_tecator(target)
    return Task(*(meat[part] for part in PARTS))


def generated(rows, columns, queries=400, seed=0):
    """Mixtures of up to 30 sources of falling strength, with noise, and a curved y."""
    rng = np.random.default_rng(seed)
    count = min(columns, 30)
    sources = rng.standard_normal((rows + queries, count))
    X = (sources * 0.8 ** np.arange(count)) @ rng.standard_normal((count, columns))
    X += 0.01 * rng.standard_normal(X.shape)
    y = np.sin(sources[:, 0]) + sources[:, 1:8].sum(axis=1) / 2 + 0.1 * rng.standard_normal(len(X))
    return Task(X[:rows], y[:rows], X[rows:], y[rows:])


def seconds(call, budget=0.7, least_runs=3, clock=time.perf_counter):
    """The shortest of repeated runs, since interference only ever adds time."""
    times = []
    while len(times) < least_runs or sum(times) < budget:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def rmse(predicted, measured):
    return float(np.sqrt(np.mean((np.reshape(predicted, measured.shape) - measured) ** 2)))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def print_table(title, header, rows):
    """As Markdown, a row at a time, so that a slow benchmark shows its progress."""

    def cell(value):
        if isinstance(value, float):
            return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return "" if value is None else str(value)

    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
