"""Test error, interval coverage and time to tune, beside methods that users tune by grid search.

    python bench/accuracy.py [FOLDER] [--sets NAME ...] [--methods METHOD ...] [--prepared]

FOLDER holds .npz files with X_train, y_train, X_test and y_test, and perhaps groups_train. Without
it, this runs on Tecator. Every method gets one core and contiguous folds that keep groups
whole. Each peer also searches eight treatments of the spectra, unless the data is `--prepared`.
The peers come with the `bench` extra.
"""

import argparse
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

import localdr
from common import geometric_mean, load_folder, print_table, rmse, seconds, tecator
from tuned_peers import (
    TREATMENTS,
    best_catboost,
    best_cubist,
    best_global_pls,
    best_lightgbm,
    best_local_pls,
)


def ours(estimator, **options):
    def tune(task, treatments):
        return (
            estimator(n_jobs=1, **options)
            .fit(task.X_train, task.y_train, groups=task.groups)
            .predict
        )

    return tune


METHODS = {
    "AutoLWPLS": ours(localdr.AutoLWPLS),
    "no-steps": ours(localdr.AutoLWPLS, preprocess=None),
    "LWPLS": ours(localdr.LWPLS),
    "PLS": best_global_pls,
    "local-PLS": best_local_pls,
    "Cubist": best_cubist,
    "LightGBM": best_lightgbm,
    "CatBoost": best_catboost,
}


def measure(method, task, treatments):
    """The test RMSE, seconds to tune, µs a query, and the coverage of 90% intervals."""
    start = time.process_time()
    predict = METHODS[method](task, treatments)
    tuning = time.process_time() - start
    error = rmse(predict(task.X_test), task.y_test)
    query = 1e6 * seconds(lambda: predict(task.X_test), 0.1, 1) / len(task.X_test)
    model = getattr(predict, "__self__", None)
    if not hasattr(model, "predict_interval"):
        return error, tuning, query, np.nan
    lower, upper = model.predict_interval(task.X_test)
    return error, tuning, query, np.mean((lower <= task.y_test) & (task.y_test <= upper))


def report(tasks, methods, treatments):
    results = []

    def errors():
        for name, task in tasks.items():
            results.append(
                row := np.array([measure(method, task, treatments) for method in methods])
            )
            covered = None if np.isnan(row[0, 3]) else f"{row[0, 3]:.0%}"
            yield [name, "{:,} × {:,}".format(*task.X_train.shape), *row[:, 0], covered]

    print_table("Test RMSE", ["Data", "Size", *methods, f"Coverage of {methods[0]}"], errors())
    error, tuning, query, _ = np.transpose(results)
    print_table(
        "Geometric means",
        ["Method", "RMSE", f"{methods[0]}'s over it", "Tuning (s)", "Query (µs)", "Tasks it wins"],
        (
            [
                method,
                *map(geometric_mean, (error[m], error[0] / error[m], tuning[m], query[m])),
                np.sum(error[m] < error[0]),
            ]
            for m, method in enumerate(methods)
        ),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--sets", nargs="+", help="the files to use, as patterns such as 'raw/*'")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--prepared", action="store_true", help="the peers take the data as it is")
    arguments = parser.parse_args()
    if arguments.folder:
        tasks = load_folder(arguments.folder, arguments.sets)
    else:
        tasks = {f"tecator_{target}": tecator(target) for target in ("fat", "water", "protein")}
    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    warnings.simplefilter("ignore", localdr.DataWarning)
    warnings.filterwarnings("ignore", "X does not have valid feature names")  # Cubist invents them
    with threadpool_limits(1):
        report(tasks, arguments.methods, TREATMENTS[:1] if arguments.prepared else TREATMENTS)


if __name__ == "__main__":
    main()
