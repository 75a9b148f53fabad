"""Order noisy points along a tree with two forks, from a few rows at its root."""

import matplotlib.pyplot as plt
import numpy as np

from localdr import PrincipalTree, plot

rng = np.random.default_rng(0)
nodes = np.array([[0, 0], [2, 0], [3.5, 1.2], [4.5, -1.5], [4.2, 2.8], [5.5, 1]])
tails, heads = np.array([[0, 1], [1, 2], [1, 3], [2, 4], [2, 5]])[rng.integers(5, size=1500)].T
t = rng.uniform(0, 1, (1500, 1))
X = (1 - t) * nodes[tails] + t * nodes[heads] + rng.normal(0, 0.12, (1500, 2))

tree = PrincipalTree(start=X[(tails == 0) & (t[:, 0] < 0.05)]).fit(X)
print("lineages:", tree.lineages_)
print("how often each fork comes back:", tree.resample(X, 10, random_state=0).forks)

figure, panels = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
plot.principal_tree(tree, X, ax=panels[0])
plot.principal_tree(tree, X, color="distance", ax=panels[1])
figure.savefig("tree.png", dpi=80)

assert tree.n_branches_ == 5
