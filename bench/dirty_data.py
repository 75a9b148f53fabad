"""What typos and gaps cost, and what screening costs.

    python bench/dirty_data.py [FOLDER] [--sets NAME ...] [--parts PART ...]

FOLDER holds .npz files with X_train, y_train, X_test and y_test. Without it, this runs on Tecator.
"""

import argparse
import warnings

import numpy as np

import localdr
from common import generated, geometric_mean, load_folder, print_table, rmse, seconds, tecator


def with_typos(y, rng):
    """3% of the values get a slipped decimal point or a code for "missing"."""
    typed = y.copy()
    rows = rng.choice(len(y), max(round(0.03 * len(y)), 1), replace=False)
    typed[rows] = np.choose(np.arange(len(rows)) % 3, [10 * y[rows], y[rows] / 10, -999])
    return typed


def dirt_row(estimator, tasks):
    def ratios(task):
        rng = np.random.default_rng(0)
        X, y, queries, measured = task[:4]
        typed = with_typos(y, rng)
        gappy = [np.where(rng.random(rows.shape) < 0.05, np.nan, rows) for rows in (X, queries)]
        cases = [("keep", X, y, queries), ("auto", X, y, queries), ("keep", X, typed, queries)]
        cases += [("auto", X, typed, queries), ("auto", gappy[0], y, gappy[1])]
        errors = [
            rmse(estimator(outliers=mode).fit(a, b).predict(c), measured) for mode, a, b, c in cases
        ]
        return np.array(errors[1:]) / errors[0]

    return [
        estimator.__name__,
        *map(geometric_mean, np.transpose([ratios(task) for task in tasks.values()])),
    ]


def time_row(estimator, rows, columns):
    X, y = generated(rows, columns)[:2]
    kept, screened = (
        seconds(lambda mode=mode: estimator(outliers=mode, n_jobs=1).fit(X, y), 0.3, 1)
        for mode in ("keep", "auto")
    )
    return [estimator.__name__, f"{rows:,} × {columns}", kept, screened, screened / kept]


def main():
    parts = ["dirt", "time"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument(
        "--sets", nargs="+", help="the files to use, as patterns such as 'spectra/*'"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    warnings.simplefilter("ignore", localdr.DataWarning)
    folder, sets = arguments.folder, arguments.sets
    estimators = localdr.LWPLS, localdr.AutoLWPLS
    if "dirt" in arguments.parts:
        tasks = load_folder(folder, sets) if folder else {"tecator": tecator()}
        print_table(
            'Test RMSE over that on clean data with outliers="keep", as a geometric mean',
            ["Estimator", "Clean", 'Typos, "keep"', "Typos", "5% of X missing"],
            (dirt_row(estimator, tasks) for estimator in estimators),
        )
    if "time" in arguments.parts:
        shapes = [(300, 500), (5000, 20), (200_000, 20)]
        print_table(
            "Seconds to fit generated data on one core",
            ["Estimator", "Data", '"keep"', '"auto"', "Ratio"],
            (time_row(estimator, *shape) for estimator in estimators for shape in shapes),
        )


if __name__ == "__main__":
    main()
