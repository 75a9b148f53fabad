"""Any cloud has a principal curve. Resampling shows whether its order means anything."""

import matplotlib.pyplot as plt
import numpy as np

from localdr import PrincipalCurve, plot

rng = np.random.default_rng(0)
angle = rng.uniform(0, np.pi, 150)
arc = 2 * np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.3, (150, 2))
arc[0] = [0, -4.5]  # a mistyped row
clouds = {"an arc": arc, "a round cloud": rng.normal(size=(150, 2))}

figure, panels = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
spreads = []
for (upper, lower), (name, X) in zip(panels.T, clouds.items(), strict=True):
    model = PrincipalCurve().fit(X)
    ranks = model.resample(X, 30, random_state=0)
    spreads.append(np.median(ranks.std(axis=0)))
    print(f"{name}: strays {np.flatnonzero(model.strays_)}, spread of a rank {spreads[-1]:.3f}")
    plot.principal_curve(model, X, ax=upper).set_title(name)
    plot.order_certainty(ranks, ax=lower)
figure.savefig("certainty.png", dpi=80)

assert spreads[0] < 0.02 < 0.08 < spreads[1]
