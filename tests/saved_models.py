"""One small model of each type. Run this once after raising the format version, to add its files.

Files of earlier versions are never written again: they are what later releases must still open.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import localdr
from localdr.preprocess import SNV, Band, Columns, SavitzkyGolay

FOLDER = Path(__file__).with_name("models")
COLUMNS = ["température", "flow $1", "p"]
WAVELENGTHS = 900 + 2 * np.arange(16)


def queries(columns=3):
    if columns == 3:
        return pd.DataFrame((2 * np.arange(3)[:, None] + np.arange(3) - 3) / 4, columns=COLUMNS)
    return pd.DataFrame(np.outer([0.25, 0.5, 0.75], np.cos(np.arange(16) / 9)), columns=WAVELENGTHS)


def fitted_models():
    rng = np.random.default_rng(0)
    t = rng.uniform(-1.5, 1.5, 24)
    rows = np.c_[t, t + 0.3 * t**2, np.sin(t)] + 0.2 * rng.standard_normal((24, 3))
    X = pd.DataFrame(rows, columns=COLUMNS)
    Y = np.c_[t + 0.2 * t**2, -t] + 0.2 * rng.standard_normal((24, 2))
    y = Y[:, 0]
    stream = pd.DataFrame(rng.standard_normal((600, 3)), columns=COLUMNS)
    growing = localdr.LWPLS(n_neighbors=12, metric="pls", max_samples=22, half_life=30)
    dirty = X.copy()
    dirty.iloc[3, 1], dirty.iloc[7, 0] = np.nan, -9999
    spectra = np.c_[t, t**2, Y[:, 1]] @ np.cos(np.outer([1, 2, 3], np.arange(16)) / 9)
    spectra = pd.DataFrame(spectra + 0.05 * rng.standard_normal((24, 16)), columns=WAVELENGTHS)
    steps = [SavitzkyGolay(5, 2, 1), SNV(), Band(904, 928), Columns(1)]
    arms = np.linspace(1, 0, 30)[:, None] * np.eye(3)[:, None]
    forked = pd.DataFrame(
        np.vstack(arms) + 0.03 * np.sin(np.arange(270).reshape(90, 3) ** 2), columns=COLUMNS
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", localdr.DataWarning)
        screened = localdr.LWPLS().fit(
            dirty, np.where(Y > 2, np.nan, Y), groups=np.arange(24) // 2 * 3 % 25
        )
        updated = (
            localdr.AutoLWPLS(3, max_samples=21)
            .fit(spectra[:20], y[:20])
            .partial_fit(spectra[20:], y[20:] + 1)
        )
    return {
        "screened": screened,
        "steps": localdr.LWPLS(2, preprocess=steps).fit(spectra, y),
        "spectra": updated,
        "lwpls": growing.fit(X[:20], y[:20]).partial_fit(X[20:], y[20:]),
        "lwpcr": localdr.LWPCR(0.9, kernel="kim", metric="correlation").fit(X, Y),
        "lwpca": localdr.LWPCA(1, kernel="gaussian", metric=np.diag([1, 2, 3])).fit(X, y),
        "lwfa": localdr.LWFA(1, n_neighbors=None, scale=False).fit(X, y, 2 + t),
        "auto": localdr.AutoLWPLS(4).fit(X, Y),
        "classifier": localdr.LWPLSClassifier().fit(
            X, np.take(["lo", "mid", "hi"], (t + 1.5).astype(int))
        ),
        "principal_curve": localdr.PrincipalCurve(df=3).fit(X),
        "principal_tree": localdr.PrincipalTree(forked[:2]).fit(forked),
        "reciprocal_curves": localdr.ReciprocalCurves(df=3).fit(X, Y),
        "online": localdr.OnlineLWPLS(8, half_life=500).fit(
            stream, np.sin(2 * stream.to_numpy()[:, :2])
        ),
    }


def result_of(model):
    """What tests/cpp/use_model.cpp returns too."""
    rows = queries(getattr(model, "n_features_in_", 3))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", localdr.ExtrapolationWarning)
        if isinstance(model, localdr.AutoLWPLS):
            return model.predict_interval(rows)[1]
        if isinstance(model, localdr.LWPLSClassifier):
            return model.predict_proba(rows)
        if isinstance(model, localdr.PrincipalCurve):
            return model.inverse_transform(model.transform(rows))
        if isinstance(model, localdr.PrincipalTree):
            return np.c_[model.transform(rows), model.predict(rows)]
        return model.predict(rows)


if __name__ == "__main__":
    folder = FOLDER / f"v{localdr.build_config()['format_version']}"
    folder.mkdir()
    models = fitted_models()
    for name, model in models.items():
        model.save(folder / f"{name}.ldr")
        np.savetxt(folder / f"{name}.txt", result_of(model), "%.12g")
    # Python only pickles this type, but C++ programs may keep its bytes.
    local = models["lwfa"].local_model(queries()[:1])
    (folder / "local_model.ldr").write_bytes(local._model.__reduce__()[1][0])
    np.savetxt(folder / "local_model.txt", result_of(local), "%.12g")
