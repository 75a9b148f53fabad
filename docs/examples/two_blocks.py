"""Two bent blocks: one PLS component is misled, and reciprocal curves are not."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.cross_decomposition import PLSRegression

from localdr import ReciprocalCurves, plot

rng = np.random.default_rng(0)


def blocks(rows):
    t = rng.uniform(-1, 1, rows)
    X = np.column_stack([np.cos(1.5 * np.pi * t), np.sin(1.5 * np.pi * t), t])
    Y = np.column_stack([np.sin(0.85 * np.pi * t), np.cos(0.85 * np.pi * t)])
    return X + rng.normal(0, 0.1, X.shape), Y + rng.normal(0, 0.1, Y.shape), t


X, Y, _ = blocks(500)
X_new, Y_new, t_new = blocks(2000)
pls = PLSRegression(1, scale=False).fit(X, Y)
curves = ReciprocalCurves().fit(X, Y)

figure, panels = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
for ax, name, model in zip(panels, ["PLS", "Reciprocal curves"], [pls, curves], strict=True):
    title = f"{name}: R² = {model.score(X_new, Y_new):.2f}"
    print(title)
    ax.scatter(t_new, model.transform(X_new), s=4, linewidths=0)
    ax.set(title=title, xlabel="true position", ylabel="score of X")
figure.savefig("two_blocks_scores.png", dpi=80)

plot.reciprocal_curves(curves, X, Y)[0].figure.savefig("two_blocks.png", dpi=80)

assert pls.score(X_new, Y_new) < 0.6 < 0.95 < curves.score(X_new, Y_new)
