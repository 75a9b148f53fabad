"""Order noisy points along a spiral, where the textbook start fails."""

import matplotlib.pyplot as plt
import numpy as np

from localdr import PrincipalCurve, plot

rng = np.random.default_rng(0)
t = np.sort(rng.uniform(0, 1, 1000))
X = (0.5 + 1.5 * t)[:, None] * np.column_stack([np.cos(4 * np.pi * t), np.sin(4 * np.pi * t)])
X += rng.normal(0, 0.1, X.shape)

models = {
    'init="pca", df=5': PrincipalCurve(init="pca", df=5),
    "defaults": PrincipalCurve(start=[0, 0]),
}
figure, panels = plt.subplots(1, 2, figsize=(9, 4.3), layout="constrained")
for ax, (name, model) in zip(panels, models.items(), strict=True):
    ranks = model.fit_transform(X)[:, 0].argsort().argsort()
    agreement = abs(np.corrcoef(ranks, np.arange(len(t)))[0, 1])
    print(f"{name}: rank correlation with the true order {agreement:.3f}")
    plot.principal_curve(model, X, ax=ax).set_title(f"{name}: ρ = {agreement:.2f}")
figure.savefig("spiral.png", dpi=80)

assert agreement > 0.99
