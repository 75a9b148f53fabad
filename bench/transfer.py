"""A calibration that is moved to another instrument with ten pairs of scans.

    python bench/transfer.py FOLDER

FOLDER holds .npz files with X_train, y_train and y_test, and with X_train_2 and X_test_2 for the
same samples on a second instrument. A third has the suffix _3.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import localdr
from common import print_table, rmse

PAIRS = 10
DRAWS = 5


def row_of(name, data, suffix):
    old, new, queries = (
        data[key].astype(float) for key in ("X_train", f"X_train{suffix}", f"X_test{suffix}")
    )
    model, truth = localdr.AutoLWPLS().fit(old, data["y_train"]), data["y_test"]
    full = localdr.AutoLWPLS().fit(new, data["y_train"])
    figures = []
    for seed in range(DRAWS):
        rows = np.random.default_rng(seed).choice(len(old), PAIRS, replace=False)
        found = localdr.validate(model.transfer(new[rows], old[rows]), queries, truth)
        figures.append([found.rmsep, found.coverage, found.in_domain])
    error, coverage, in_domain = np.mean(figures, axis=0).tolist()
    unmoved, native = (rmse(each.predict(queries), truth) for each in (model, full))
    return [
        f"{name}, instrument {suffix[1:]}",
        unmoved,
        error,
        native,
        f"{coverage:.0%}",
        f"{in_domain:.0%}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    warnings.simplefilter("ignore", UserWarning)
    files = {
        path.stem: dict(np.load(path))
        for path in sorted(Path(parser.parse_args().folder).glob("*.npz"))
    }
    print_table(
        f"Test RMSE, as the mean of {DRAWS} draws of the pairs",
        ["Data", "Not moved", "Moved", "Full calibration", "90% intervals cover", "In domain"],
        (
            row_of(name, data, suffix)
            for name, data in files.items()
            for suffix in ("_2", "_3")
            if f"X_train{suffix}" in data
        ),
    )


if __name__ == "__main__":
    main()
