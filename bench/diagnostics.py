"""Measure which rows are in domain, and the local dimension of data.

    python bench/diagnostics.py [FOLDER] [--sets NAME ...] [--parts PART ...] [--methods ...]

FOLDER holds .npz files with X_train, y_train, X_test and y_test. Without it, this runs on Tecator.
speed.py measures what `diagnose` costs.
"""

import argparse
import warnings

import numpy as np
from sklearn.preprocessing import scale

import localdr
from common import load_folder, print_table, tecator

METHODS = ["LWPLS", "LWPCR", "LWPCA", "LWFA"]
# The white noise that must put a row out of domain, in each column's standard deviations.
NOISE = 3
VARIANCE = 0.9


def domain_row(estimator, X, y, X_test):
    model = estimator().fit(X, y)
    rows = np.r_[X, X_test]
    noisy = rows + NOISE * X.std(axis=0) * np.random.default_rng(0).standard_normal(rows.shape)
    train, test, disturbed = (model.diagnose(part).in_domain for part in (X, X_test, noisy))
    return [f"{train.mean():.1%}", f"{test.mean():.1%}", f"{disturbed.sum()} of {len(disturbed)}"]


def domain_table(tasks, method):
    print_table(
        f"Rows in domain, {method} with its defaults",
        ["Data", "Training rows", "Test rows", "Both, with noise"],
        ([name, *domain_row(getattr(localdr, method), *task[:3])] for name, task in tasks.items()),
    )


def curved_sheet(rows=3000, columns=12):
    """A sheet that bends through six dimensions, rotated into more, with a little noise."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-2, 2, (2, rows))
    sheet = np.c_[np.sin(a), np.cos(a), np.sin(b), np.cos(b), a * b / 4, (a + b) / 2]
    rotation = np.linalg.qr(rng.standard_normal((columns, sheet.shape[1])))[0]
    return sheet @ rotation.T + 0.003 * rng.standard_normal((rows, columns))


def dimension_row(X):
    whole = localdr.fit_weighted(scale(X), np.zeros(len(X)), method="pcr", n_components=VARIANCE)
    local = (localdr.local_dimension(X, None, VARIANCE, count, scale=True) for count in (100, 30))
    return [X.shape[1], whole.n_components, *(float(np.median(counts)) for counts in local)]


def dimension_table(tasks):
    inputs = {"curved sheet": curved_sheet()} | {name: task[0] for name, task in tasks.items()}
    print_table(
        f"Components for {VARIANCE:.0%} of the variance of the standardised training rows",
        ["Data", "Columns", "All rows", "Median, 100 neighbours", "Median, 30 neighbours"],
        ([name, *dimension_row(X)] for name, X in inputs.items()),
    )


def main():
    parts = ["domain", "dimension"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--sets", nargs="+", help="the files to use, without .npz")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["LWPLS"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", localdr.DataWarning)
    if arguments.folder:
        tasks = load_folder(arguments.folder, arguments.sets)
    else:
        tasks = {"tecator": tecator()}

    if "domain" in arguments.parts:
        for method in arguments.methods:
            domain_table(tasks, method)
    if "dimension" in arguments.parts:
        dimension_table(tasks)


if __name__ == "__main__":
    main()
