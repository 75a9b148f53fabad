"""A soft sensor whose labels arrive late: a fixed model, one that grows, and one that also forgets.

    python bench/late_labels.py FOLDER --sets NAME ... [--delay ROWS]

FOLDER holds .npz files with X_train, y_train, X_test and y_test, in time order.
"""

import argparse
import warnings

import numpy as np

import localdr
from common import load_folder, print_table, rmse

SMOOTH = {"n_components": 9, "n_neighbors": None, "kernel": "kim", "bandwidth": 4}
SETTINGS = {"Defaults": {}, "Broad kernel": SMOOTH}


def replay(task, delay, **options):
    X, y, rows, labels = task
    model = localdr.LWPLS(**options).fit(X, y)
    predictions = np.empty(len(rows))
    for now in range(len(rows)):
        if now >= delay:
            model.partial_fit(rows[[now - delay]], labels[[now - delay]])
        predictions[now] = model.predict(rows[[now]])[0]
    return rmse(predictions, labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--sets", nargs="+", help="the files to use, without .npz")
    parser.add_argument("--delay", type=int, default=24)
    parser.add_argument("--half-life", type=float, default=173)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    rows = (
        [
            name,
            label,
            replay(task, len(task[2]), **options),
            replay(task, arguments.delay, **options),
            replay(task, arguments.delay, half_life=arguments.half_life, **options),
        ]
        for name, task in load_folder(arguments.folder, arguments.sets).items()
        for label, options in SETTINGS.items()
    )
    print_table("Test RMSE", ["Data", "Settings", "Fixed", "Growing", "Also forgetting"], rows)


if __name__ == "__main__":
    main()
