"""Test error, interval coverage and time to tune, beside methods that users tune by grid search.

    python bench/accuracy.py [FOLDER] [--sets NAME ...] [--methods METHOD ...]

FOLDER holds .npz files with X_train, y_train, X_test and y_test. Without it, this runs on Tecator.
Every method gets one core and the same ten contiguous folds. The peers come with the `bench` extra.
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

import localdr
from common import geometric_mean, load_folder, print_table, rmse, seconds, tecator
from tuned_peers import GlobalPLS, GridLWPLS, KnnLWPLS

FOLDS = KFold(10)


def tuned_svr():
    model = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    grid = {"regressor__C": [1, 10, 100], "regressor__gamma": np.logspace(-4, -1, 4)}
    return make_pipeline(
        StandardScaler(), GridSearchCV(model, grid, cv=FOLDS, scoring="neg_mean_squared_error")
    )


METHODS = {
    "AutoLWPLS": partial(localdr.AutoLWPLS, n_jobs=1),
    "LWPLS": partial(localdr.LWPLS, n_jobs=1),
    "PLS": partial(GlobalPLS, FOLDS),
    "SVR": tuned_svr,
    "grid": partial(GridLWPLS, FOLDS),
}


def fit_and_test(make, task):
    X, y, queries, measured = task
    start = time.process_time()
    model = make().fit(X, y)
    elapsed = time.process_time() - start
    return model, elapsed, rmse(model.predict(queries), measured)


def auto_row(name, task, model):
    X, y, queries, measured = task
    lower, upper = model.predict_interval(queries)
    peer = KnnLWPLS(X, y, 0)
    ours = seconds(lambda: model.predict(queries[:100]), budget=0.3)
    theirs = seconds(lambda: peer.predict(queries[:100], 240, 1.0), budget=0.3)
    per_query = 1e6 / len(queries[:100])
    covered = float(np.mean((lower <= measured) & (measured <= upper)))
    return [name, model.cv_rmse_, covered, ours * per_query, theirs * per_query]


def report(tasks, methods):
    results = {}

    def errors():
        for name, task in tasks.items():
            results[name] = {method: fit_and_test(METHODS[method], task) for method in methods}
            yield [name, *(error for _, _, error in results[name].values())]
        yield ["Geometric mean"] + [
            geometric_mean([result[method][2] for result in results.values()]) for method in methods
        ]

    print_table("Test RMSE", ["Data", *methods], errors())
    times = ([name, *(fit for _, fit, _ in result.values())] for name, result in results.items())
    print_table("Seconds to tune and fit", ["Data", *methods], times)
    if "AutoLWPLS" in methods:
        print_table(
            "AutoLWPLS, and one ikpls model of 240 neighbours and 20 components",
            ["Data", "cv_rmse_", "Coverage at 0.9", "µs per query", "ikpls, µs per query"],
            (auto_row(name, task, results[name]["AutoLWPLS"][0]) for name, task in tasks.items()),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--sets", nargs="+", help="the files to use, without .npz")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    arguments = parser.parse_args()
    if arguments.folder:
        tasks = load_folder(arguments.folder, arguments.sets)
    else:
        tasks = {f"tecator_{target}": tecator(target) for target in ("fat", "water", "protein")}
    # The peers take one output.
    tasks = {
        name: (X, y.reshape(len(y), -1)[:, 0], queries, measured.reshape(len(measured), -1)[:, 0])
        for name, (X, y, queries, measured) in tasks.items()
    }
    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    with threadpool_limits(1):
        report(tasks, arguments.methods)


if __name__ == "__main__":
    main()
