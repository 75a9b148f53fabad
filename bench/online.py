"""OnlineLWPLS against other incremental learners: test error after one pass, and time per sample.

    python bench/online.py DATA_FOLDER
    python bench/online.py DATA_FOLDER --export FOLDER    # streams for bench/online_cpp

Each .npz file in DATA_FOLDER holds X_train, y_train, X_test and y_test. OnlineLWPLS gets raw
units. The others are given the mean and scale of the whole stream in advance.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.linalg.blas import dsymv, dsyr
from threadpoolctl import threadpool_limits

from common import load_folder, print_table
from localdr import OnlineLWPLS

RIDGE = 1e-3
FOURIER_FEATURES = 400


class RecursiveLeastSquares:
    """On the inputs, or on random Fourier features of a Gaussian kernel of width √inputs."""

    def __init__(self, inputs, outputs, fourier_features=0):
        rng = np.random.default_rng(0)
        self.frequencies = rng.normal(0, inputs**-0.5, (inputs, fourier_features))
        self.phases = rng.uniform(0, 2 * np.pi, fourier_features)
        size = (fourier_features or inputs) + 1
        self.inverse = np.asfortranarray(np.eye(size) / RIDGE)
        self.weights = np.zeros((size, outputs))

    def features(self, X):
        if self.phases.size:
            X = np.sqrt(2 / self.phases.size) * np.cos(X @ self.frequencies + self.phases)
        return np.concatenate([X, np.ones_like(X[..., :1])], axis=-1)

    def update(self, x, y):
        features = self.features(x)
        prediction = features @ self.weights
        gain = dsymv(1.0, self.inverse, features)
        step = 1 / (1 + features @ gain)
        self.weights += np.outer(gain, step * (y - prediction))
        dsyr(-step, gain, a=self.inverse, overwrite_a=True)
        return prediction

    def predict(self, X):
        return self.features(X) @ self.weights


class RiverTrees:
    """One of river's Hoeffding trees for each output, with its default settings."""

    def __init__(self, inputs, outputs):
        from river.tree import HoeffdingTreeRegressor

        self.trees = [HoeffdingTreeRegressor() for _ in range(outputs)]

    def update(self, x, y):
        sample = dict(enumerate(x.tolist()))
        prediction = [tree.predict_one(sample) for tree in self.trees]
        for tree, target in zip(self.trees, y.tolist(), strict=True):
            tree.learn_one(sample, target)
        return prediction

    def predict(self, X):
        samples = (dict(enumerate(x)) for x in X.tolist())
        return np.array([[tree.predict_one(sample) for tree in self.trees] for sample in samples])


LEARNERS = {
    "localdr": lambda inputs, outputs: OnlineLWPLS(),
    "rls": RecursiveLeastSquares,
    "fourier": lambda inputs, outputs: RecursiveLeastSquares(inputs, outputs, FOURIER_FEATURES),
    "river": RiverTrees,
}


def standardized(train, test):
    mean, scale = train.mean(axis=0), train.std(axis=0)
    scale[scale == 0] = 1
    return (train - mean) / scale, (test - mean) / scale


def measure(name, X, y, X_test, y_test):
    """The nMSE averaged over the outputs, the percentage of errors within 2 std if the learner
    gives one, and each step's thread CPU time in microseconds."""
    if name != "localdr":
        X, X_test = standardized(X, X_test)
        y, y_test = standardized(y, y_test)
    learner = LEARNERS[name](X.shape[1], y.shape[1])
    times = []
    for sample in zip(X, y, strict=True):
        start = time.thread_time_ns()
        learner.update(*sample)
        times.append((time.thread_time_ns() - start) / 1000)
    errors = learner.predict(X_test) - y_test
    covered = None
    if name == "localdr":
        covered = 100 * np.mean(np.abs(errors) < 2 * learner.predict(X_test, return_std=True)[1])
    return np.mean(np.mean(errors**2, axis=0) / y_test.var(axis=0)), covered, times


def rows(streams, learners):
    for title, arrays in streams.items():
        for name in learners:
            nmse, covered, times = measure(name, *arrays)
            yield [title, name, nmse, covered, *np.percentile(times, [50, 99, 99.9, 100])]


def export(arrays, path):
    with path.open("wb") as file:
        for array in arrays:
            file.write(np.array(array.shape, np.int64).tobytes() + array.tobytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder of .npz files")
    parser.add_argument("--names", nargs="+", help="only these data sets")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--export", type=Path, help="write streams for the C++ benchmarks here")
    arguments = parser.parse_args()
    streams = {
        title: [array.reshape(len(array), -1) for array in arrays]
        for title, arrays in load_folder(arguments.data, arguments.names).items()
    }

    if arguments.export:
        arguments.export.mkdir(parents=True, exist_ok=True)
        for title, arrays in streams.items():
            export(arrays, arguments.export / f"{title}.bin")
        return

    header = ["Data", "Learner", "nMSE", "Within 2 std, %", "Median", "99%", "99.9%", "Worst"]
    with threadpool_limits(1):
        print_table("One pass; microseconds a sample", header, rows(streams, arguments.learners))


if __name__ == "__main__":
    main()
