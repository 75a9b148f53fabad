"""Redraws the pictures of the README, the calibration guide and the diagnostics page."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from localdr import LWPLS, AutoLWPLS, plot, validate
from localdr.datasets import load_tecator
from localdr.preprocess import SNV

folder = Path(__file__).resolve().parent
meat = load_tecator("fat")
X_train, X_test = meat.X_train, meat.X_test
model = AutoLWPLS().fit(X_train, meat.y_train)
# Every tenth test spectrum gets a fault: one channel reads too high.
faulty = X_test.copy()
faulty[::10, 40] += 0.01


def draw_predictions(ax, X, title):
    plot.predicted_vs_measured(model, X, meat.y_test, ax=ax)
    ax.set(xlabel="measured fat (%)", ylabel="predicted fat (%)", title=title)


def draw_coefficients(ax):
    plot.coefficients(model, X_test, wavelengths=meat.wavelengths, ax=ax)
    ax.set(xlabel="wavelength (nm)", title="Each spectrum has its own model")
    ax.collections[0].colorbar.set_label("predicted fat (%)")


figure, (left, right) = plt.subplots(
    1, 2, figsize=(9.5, 3.7), width_ratios=[1, 1.35], layout="constrained"
)
draw_predictions(left, X_test, "Raw Tecator spectra, AutoLWPLS()")
draw_coefficients(right)
figure.savefig(folder / "tecator.png", dpi=110)

figure, axes = plt.subplots(2, 2, figsize=(9.5, 7.4), layout="constrained")
draw_predictions(axes[0, 0], faulty, "predicted_vs_measured")
plot.domain(model, faulty, ax=axes[0, 1]).set_title("domain")
many = LWPLS(20, preprocess=[SNV()]).fit(X_train, meat.y_train)
plot.component_errors(many, X_test, meat.y_test, ax=axes[1, 0])
axes[1, 0].set(ylabel="RMSE of fat (%)", title="component_errors")
a, b = np.random.default_rng(0).uniform(-3, 3, (2, 3000))
sheet = np.c_[np.sin(a), np.cos(a), np.sin(b), np.cos(b), a * b / 4, (a + b) / 3]
plot.local_dimension(sheet, ax=axes[1, 1]).set_title("local_dimension, of a curved sheet")
figure.savefig(folder / "diagnostics.png", dpi=100)

left, _ = plot.validation(validate(model, X_test, meat.y_test))
left.figure.savefig(folder / "validation.png", dpi=100)

spiked, typed = X_train.copy(), meat.y_train.copy()
spiked[50, 60] += 0.1
typed[30] *= 10
plot.outliers(AutoLWPLS().fit(spiked, typed)).figure.savefig(folder / "outliers.png", dpi=100)
