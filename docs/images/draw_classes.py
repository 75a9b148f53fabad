"""Draws confusion.png, as the guide to classes does."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import localdr
from localdr import plot

meat = localdr.datasets.load_tecator()
names = np.array(["lean", "medium", "fat"])
grades, true_grades = (names[np.digitize(y, [10, 25])] for y in (meat.y_train, meat.y_test))
model = localdr.AutoLWPLSClassifier().fit(meat.X_train, grades)

figure, ax = plt.subplots(figsize=(4.6, 3.6), layout="constrained")
plot.validation(localdr.validate(model, meat.X_test, true_grades), ax=ax)
figure.savefig(Path(__file__).with_name("confusion.png"), dpi=100)
