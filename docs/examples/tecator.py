"""Calibrate the fat content of meat from raw near-infrared spectra, with no settings."""

import time

from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV

import localdr
from localdr.preprocess import SNV, SavitzkyGolay

meat = localdr.datasets.load_tecator()
X_train, X_test = meat.X_train, meat.X_test
# AutoLWPLS finds its own preprocessing. The plain estimators get the usual one for these spectra.
steps = [SNV(), SavitzkyGolay(15, 3, derivative=2)]
models = {
    "Global PLS, tuned": GridSearchCV(PLSRegression(), {"n_components": range(1, 21)}, cv=10),
    "AutoLWPLS": localdr.AutoLWPLS(),
    "LWPLS": localdr.LWPLS(preprocess=steps),
    "LWPCR": localdr.LWPCR(preprocess=steps),
    "LWPCA": localdr.LWPCA(preprocess=steps),
    "LWFA": localdr.LWFA(preprocess=steps),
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
