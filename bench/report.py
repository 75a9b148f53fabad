"""Prints the time and size of reports on 3,000 generated spectra, for docs/reference/report.md."""

import time

import numpy as np

import localdr

ROWS = 3000


def blends(rng):
    """Mixtures of two Tecator spectra, with 100 channels."""
    meat = localdr.datasets.load_tecator()
    shares = rng.random((2 * ROWS, 1))
    first, second = np.c_[meat.X_train, meat.y_train][rng.integers(172, size=(2, 2 * ROWS))]
    mixed = shares * first + (1 - shares) * second
    return rng.normal(mixed[:, :-1], 1e-4), rng.normal(mixed[:, -1], 0.3)


def bands(rng):
    """Twelve bands on 700 channels, with a varying gain and baseline."""
    amounts = rng.random((2 * ROWS, 12))
    spectra = amounts @ np.exp(-(((np.arange(700) - rng.uniform(0, 700, (12, 1))) / 25) ** 2))
    spectra = spectra * rng.normal(1, 0.05, (2 * ROWS, 1)) + rng.normal(0, 1, (2 * ROWS, 1))
    return rng.normal(spectra, 0.002), rng.normal(amounts[:, 2] + 0.3 * amounts[:, 3] ** 2, 0.01)


def main():
    print("| Channels | Rows of X | Seconds | MB |\n|---|---|---|---|")
    for make in (blends, bands):
        X, y = make(np.random.default_rng(0))
        model = localdr.AutoLWPLS().fit(X[:ROWS], y[:ROWS])
        for count in (0, 300, ROWS):
            new = (X[ROWS : ROWS + count], y[ROWS : ROWS + count]) if count else ()
            start = time.perf_counter()
            size = len(localdr.report(model, *new).html.encode()) / 1e6
            print(f"| {X.shape[1]} | {count:,} | {time.perf_counter() - start:.1f} | {size:.2f} |")


if __name__ == "__main__":
    main()
