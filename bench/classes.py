"""The classifiers beside a tuned SVM, their sets, and samples of a class that they never saw.

    python bench/classes.py FOLDER [--sets NAME ...] [--parts accuracy strangers svm]

FOLDER holds .npz files with X_train, y_train, X_test and y_test, whose classes are text.
"""

import argparse
import time
import warnings

import numpy as np
from scipy.signal import savgol_filter
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import localdr
from common import load_folder, print_table

MOST_ROWS_FOR_SEARCH = 600
MOST_ROWS_FOR_STRANGERS = 1000


def timed_fit(model, X, y, groups):
    start = time.process_time()
    model.fit(X, y, groups=groups)
    return time.process_time() - start


def accuracy_row(name, task):
    X, y, queries, truth = task
    model, plain = localdr.AutoLWPLSClassifier(n_jobs=1), localdr.LWPLSClassifier(n_jobs=1)
    seconds = timed_fit(model, X, y, task.groups)
    numbers = np.unique(y, return_inverse=True)[1]
    regression = timed_fit(localdr.AutoLWPLS(n_jobs=1), X, numbers, task.groups)
    found = localdr.validate(model, queries, truth)
    return [
        name,
        f"{len(X):,} × {X.shape[1]:,}, {len(model.classes_)}",
        found.accuracy,
        plain.fit(X, y, groups=task.groups).score(queries, truth),
        float(model.predict_proba(queries).max(axis=1).mean()),
        f"{found.coverage:.0%}",
        found.set_size,
        seconds,
        seconds / regression,
    ]


def svm_row(name, task):
    """A Gaussian SVM, over four treatments, three widths and three costs."""
    rows = np.r_[task.X_train, task.X_test]
    n, snv = len(task.y_train), scale(rows, axis=1)
    some = np.random.default_rng(0).permutation(n)[:MOST_ROWS_FOR_SEARCH]
    groups = some if task.groups is None else task.groups[some]
    folds = StratifiedGroupKFold(min(5, len(set(groups))))
    tried = []
    for view in rows, snv, *(savgol_filter(each, 11, 2, 1) for each in (rows, snv)):
        view = (view - view[:n].mean(axis=0)) / np.sqrt(view[:n].var(axis=0).sum())
        search = GridSearchCV(
            SVC(), {"gamma": [0.03, 0.3, 3], "C": [1, 30, 1000]}, cv=folds, refit=False
        )
        search.fit(view[some], task.y_train[some], groups=groups)
        tried.append((search.best_score_, search.best_params_, view))
    _, settings, view = max(tried, key=lambda each: each[0])
    return [name, float(SVC(**settings).fit(view[:n], task.y_train).score(view[n:], task.y_test))]


def stranger_row(name, task):
    """Each of the last three classes is left out of a fit in turn."""
    X, y, queries, truth = task
    shares = []
    for absent in np.unique(y)[-3:]:
        known = y != absent
        groups = None if task.groups is None else task.groups[known]
        model = localdr.AutoLWPLSClassifier().fit(X[known], y[known], groups=groups)
        both = X[~known], queries[truth != absent]
        shares.append([np.mean(~model.predict_set(rows).any(axis=1)) for rows in both])
    return [name, *(f"{share:.0%}" for share in np.mean(shares, axis=0))]


def main():
    parts = ["accuracy", "strangers", "svm"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument(
        "--sets", nargs="+", help="the files to use, as patterns such as 'classes/*'"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    tasks = load_folder(arguments.folder, arguments.sets, classes=True).items()
    if "accuracy" in arguments.parts:
        header = ["Data", "Rows × columns, classes", "Accuracy", "LWPLSClassifier", "Confidence"]
        header += ["90% sets cover", "Their size", "fit (s)", "Over AutoLWPLS's"]
        print_table("AutoLWPLSClassifier", header, (accuracy_row(*each) for each in tasks))
    if "strangers" in arguments.parts:
        print_table(
            "Empty sets",
            ["Data", "Unseen class", "Known classes"],
            (
                stranger_row(name, task)
                for name, task in tasks
                if len(set(task.y_train)) > 2 and len(task.y_train) < MOST_ROWS_FOR_STRANGERS
            ),
        )
    if "svm" in arguments.parts:
        print_table("A tuned SVM", ["Data", "Accuracy"], (svm_row(*each) for each in tasks))


if __name__ == "__main__":
    main()
