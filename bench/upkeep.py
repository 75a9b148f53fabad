"""A calibration in use: some rows get their reference late, and the model learns from them.

    python bench/upkeep.py FOLDER --sets NAME ... [--every ROWS] [--delay ROWS] [--endurance]

FOLDER holds .npz files with X_train, y_train, X_test and y_test, in time order.
"""

import argparse
import pickle
import time
import warnings

import numpy as np

import localdr
from common import generated, geometric_mean, load_folder, print_table, rmse

MOST_TEST_ROWS = 3000


def timed(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def covered(bounds, measured):
    return f"{np.mean((bounds[0] <= measured) & (measured <= bounds[1])):.0%}"


def replay(name, task, every, delay):
    rows, measured = task.X_test[:MOST_TEST_ROWS], task.y_test[:MOST_TEST_ROWS]
    model = localdr.AutoLWPLS(n_jobs=1)
    fit = timed(model.fit, task.X_train, task.y_train)
    frozen, frozen_bounds = model.predict(rows), model.predict_interval(rows)
    live, updates = np.array([frozen, *frozen_bounds]), []
    for known in range(0, len(rows) - delay, every):
        updates.append(timed(model.partial_fit, rows[[known]], measured[[known]]))
        now = slice(known + delay, known + delay + every)
        live[:, now] = model.predict(rows[now]), *model.predict_interval(rows[now])
    errors = rmse(frozen, measured), rmse(live[0], measured)
    shares = covered(frozen_bounds, measured), covered(live[1:], measured)
    return [
        name,
        *errors,
        errors[1] / errors[0],
        *shares,
        fit,
        1e3 * np.mean(updates),
        1e3 * max(updates),
    ]


def endurance(window=1000, updates=20_000, stages=4):
    X, y, rows, measured = generated(window, 20, updates)[:4]
    model = localdr.AutoLWPLS(max_samples=window, n_jobs=1).fit(X, y)
    for stage in np.split(np.arange(updates), stages):
        times = 1e3 * np.array([timed(model.partial_fit, rows[[i]], measured[[i]]) for i in stage])
        yield [
            stage[-1] + 1,
            times.mean(),
            np.median(times),
            times.max(),
            len(pickle.dumps(model)) / 1e3,
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--sets", nargs="+", help="the files to use, as patterns such as 'drift/*'")
    parser.add_argument("--every", type=int, default=5)
    parser.add_argument("--delay", type=int, default=4)
    parser.add_argument("--endurance", action="store_true", help="also run a long generated stream")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
    warnings.simplefilter("ignore", localdr.DataWarning)
    tasks = load_folder(arguments.folder, arguments.sets)
    rows = [replay(name, task, arguments.every, arguments.delay) for name, task in tasks.items()]
    header = ["Data", "Frozen", "Updated", "Ratio", "Coverage, frozen", "Coverage, updated"]
    header += ["fit (s)", "Mean update (ms)", "Longest (ms)"]
    print_table(
        "Test RMSE",
        header,
        [*rows, ["Geometric mean", None, None, geometric_mean([r[3] for r in rows])]],
    )
    if arguments.endurance:
        header = ["Updates", "Mean (ms)", "Median (ms)", "Longest (ms)", "Model (kB)"]
        print_table("A window of 1,000 rows × 20 columns", header, endurance())


if __name__ == "__main__":
    main()
