"""Redraws the pictures of the page on plots, and of the calibration guide."""

import os
import re
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from localdr import LWPLS, AutoLWPLS, plot
from localdr.datasets import load_tecator
from localdr.preprocess import SNV

folder = Path(__file__).resolve().parent
meat = load_tecator("fat")
channels = [f"{nm:.1f} nm" for nm in meat.wavelengths]
X, fat = pd.DataFrame(meat.X_train, columns=channels), pd.Series(meat.y_train, name="fat (%)")
new = pd.DataFrame(meat.X_test, [f"V-{i}" for i in range(43)], channels)
model = AutoLWPLS().fit(X, fat)
faulty = new.copy()
faulty.iloc[::10, 40:60] += 0.05 * np.hanning(20)

figure, axes = plt.subplots(2, 2, figsize=(9.5, 7.4), layout="constrained")
plot.predicted_vs_measured(model, faulty, meat.y_test, ax=axes[0, 0])
axes[0, 0].set_title("predicted_vs_measured")
plot.domain(model, faulty, ax=axes[0, 1]).set_title("domain")
many = LWPLS(20, preprocess=[SNV()]).fit(X, fat)
plot.component_errors(many, new, meat.y_test, ax=axes[1, 0]).set_title("component_errors")
a, b = np.random.default_rng(0).uniform(-3, 3, (2, 3000))
sheet = np.c_[np.sin(a), np.cos(a), np.sin(b), np.cos(b), a * b / 4, (a + b) / 3]
plot.local_dimension(sheet, ax=axes[1, 1]).set_title("local_dimension, of a curved sheet")
figure.savefig(folder / "diagnostics.png", dpi=100)

figure, axes = plt.subplots(3, figsize=(8.5, 7.4), layout="constrained")
plot.importance(model, ax=axes[0]).set_title("importance")
plot.coefficients(model, ax=axes[1]).set_title("coefficients")
plot.contributions(model, faulty.loc["V-20"], ax=axes[2])
figure.savefig(folder / "columns.png", dpi=100)

# The guide's own code draws its pictures, so that they show what a reader gets.
guide = (folder.parent / "guides" / "calibration.md").read_text(encoding="utf-8")
names = {}
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for block in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        plt.close("all")
        exec(block, names)
        for name in ("outliers", "validation"):
            if f"plot.{name}(" in block:
                plt.figure(plt.get_fignums()[0]).savefig(folder / f"{name}.png", dpi=100)
    os.chdir(folder)
