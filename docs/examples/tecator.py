"""Calibrate the fat content of meat from near-infrared spectra, with no settings."""

import time

from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV

import localdr


def preprocess(spectra):
    """The usual recipe for these spectra: standard normal variate, then a second derivative."""
    centered = spectra - spectra.mean(axis=1, keepdims=True)
    return savgol_filter(centered / centered.std(axis=1, keepdims=True), 15, 3, deriv=2)


meat = localdr.datasets.load_tecator()
X_train, X_test = preprocess(meat.X_train), preprocess(meat.X_test)
models = {
    "Global PLS, tuned": GridSearchCV(PLSRegression(), {"n_components": range(1, 21)}, cv=10),
    "AutoLWPLS": localdr.AutoLWPLS(),
    "LWPLS": localdr.LWPLS(),
    "LWPCR": localdr.LWPCR(),
    "LWPCA": localdr.LWPCA(),
    "LWFA": localdr.LWFA(),
}

print(f"Tecator: {len(X_train)} training and {len(X_test)} test spectra\n")
print(f"{'':18}{'RMSE (% fat)':>13}{'fit (ms)':>10}{'predict (ms)':>14}")
for name, model in models.items():
    start = time.perf_counter()
    model.fit(X_train, meat.y_train)
    fitted = time.perf_counter()
    predicted = model.predict(X_test)
    end = time.perf_counter()
    error = root_mean_squared_error(meat.y_test, predicted)
    print(f"{name:18}{error:13.2f}{1e3 * (fitted - start):10.0f}{1e3 * (end - fitted):14.1f}")
