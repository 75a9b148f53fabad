"""Time the calls that users make, for every estimator, on small and large generated inputs.

    python bench/calls.py [--cpp PROGRAM] [--against FOLDER] [--estimators NAME ...]

PROGRAM is built from bench/calls_cpp, and makes the same calls from C++. FOLDER holds another
release, as `pip install --no-deps --target FOLDER` leaves it. All times are for one core.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

import localdr
from common import generated, print_table, seconds

QUERIES = 300


def spectra(rows, columns):
    """Twelve overlapping bands that saturate, under scatter, a sloping baseline and noise."""
    rng, axis = np.random.default_rng(0), np.linspace(0, 1, columns)
    bands = np.exp(-(((axis - rng.random((12, 1))) / rng.uniform(0.03, 0.15, (12, 1))) ** 2))
    amounts = rng.lognormal(0, 0.3, (rows + QUERIES, 12))
    X = np.log1p(amounts @ bands) * rng.normal(1, 0.05, (len(amounts), 1))
    X += rng.normal(0, 0.05, (len(X), 2)) @ [axis**0, axis] + rng.normal(0, 0.001, X.shape)
    return X, amounts[:, 0] + rng.normal(0, 0.01, len(X))


def classes(rows, columns):
    X, y = spectra(rows, columns)
    return X, np.digitize(y, [0.9, 1.15])


def table(rows, columns):
    X, y, queries, truth = generated(rows, columns, QUERIES)
    return np.r_[X, queries], np.r_[y, truth]


def arc(rows, columns):
    rng = np.random.default_rng(0)
    t = rng.uniform(-2, 2, rows + QUERIES)
    X = np.c_[np.sin(t), np.cos(t), t / 2] @ rng.standard_normal((3, columns))
    return X + rng.normal(0, 0.1, X.shape), t + rng.normal(0, 0.1, len(t))


SPECTRA = [(spectra, 150, 700), (spectra, 3000, 200)]
CLASSES = [(classes, 150, 700), (classes, 3000, 200)]
ARCS = [(arc, 500, 20), (arc, 50_000, 20)]
INPUTS = {
    "AutoLWPLS": [*SPECTRA, (table, 5000, 20)],
    "LWPLS": [*SPECTRA, (table, 100_000, 20)],
    "LWPCR": SPECTRA,
    "LWPCA": SPECTRA,
    "AutoLWPLSClassifier": CLASSES,
    "LWPLSClassifier": CLASSES,
    "PrincipalCurve": ARCS,
    "PrincipalTree": ARCS,
    "ReciprocalCurves": ARCS,
    "OnlineLWPLS": ARCS,
}


def in_python(name, X, y):
    """Seconds to fit, to answer all queries and one, and to save and load."""
    model = getattr(localdr, name)()
    options = {"n_jobs": 1} | ({"n_components": 10} if name in ("LWPCR", "LWPCA") else {})
    model.set_params(**{key: options[key] for key in options.keys() & model.get_params().keys()})
    answer = model.transform if name.startswith("Principal") else model.predict
    calls = [
        lambda: model.fit(X[:-QUERIES], y[:-QUERIES]),
        lambda: answer(X[-QUERIES:]),
        lambda: answer(X[-QUERIES:][:1]),
        lambda: pickle.loads(pickle.dumps(model)),
    ]
    return [seconds(call, 0.3, 1, time.process_time) for call in calls]


def in_cpp(program, name, X, y):
    command = [program, name, *map(str, (len(X) - QUERIES, X.shape[1], QUERIES))]
    output = subprocess.check_output(command, input=np.c_[X, y].tobytes())
    return [float(word) for word in output.split()]


def in_release(folder, name):
    command = [sys.executable, __file__, "--json", "--estimators", name]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}))


def rows_of(name, arguments):
    units = np.array([1e3, 1e6 / QUERIES, 1e6, 1e3])
    earlier = in_release(arguments.against, name) if arguments.against else []
    for i, (make, rows, columns) in enumerate(INPUTS[name]):
        data = make(rows, columns)
        times = np.array(in_python(name, *data))
        cpp = in_cpp(arguments.cpp, name, *data) * units if arguments.cpp else [None] * 4
        ratios = ", ".join(f"{ratio:.2f}" for ratio in times / earlier[i]) if earlier else ""
        both = [value for pair in zip(times * units, cpp, strict=True) for value in pair]
        yield [f"`{name}`", f"{make.__name__} {rows:,} × {columns}", *both, ratios]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cpp", metavar="PROGRAM")
    parser.add_argument("--against", metavar="FOLDER")
    parser.add_argument("--estimators", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--json", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.json:
        [name] = arguments.estimators
        inputs = INPUTS[name] if hasattr(localdr, name) else []
        print(json.dumps([in_python(name, *make(*shape)) for make, *shape in inputs]))
        return
    calls = ["Fit (ms)", "A query (µs)", "One alone (µs)", "Save and load (ms)"]
    print_table(
        f"Through Python and C++. A query is one of {QUERIES}.",
        ["Estimator", "Data", *(title for call in calls for title in (call, "C++")), "Over other"],
        (row for name in arguments.estimators for row in rows_of(name, arguments)),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
