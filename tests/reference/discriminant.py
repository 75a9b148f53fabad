"""The classifier's local discriminant, before its sharpness, on the usual 100 neighbours."""

import numpy as np

from reference.local import kernel_weights
from reference.methods import METHODS, center


def class_logits(X, classes, queries, count):
    unit = X.std(axis=0)
    X, indicators = X / unit, np.eye(classes.max() + 1)[classes]

    def logits_at(x):
        d = np.linalg.norm(X - x, axis=1)
        rows = np.argsort(d)[:100]
        w = kernel_weights("tricube", d[rows], None)
        w /= w.sum()
        x_mean, priors, Xc, Yc = center(X[rows], indicators[rows], w)
        rotations = METHODS["pls"](Xc, Yc, count)[1]
        scores = (X[rows] - x_mean) @ rotations
        means = (w[:, None] * indicators[rows]).T @ scores / priors[:, None]
        residuals = scores - means[classes[rows]]
        within = residuals.T * w @ residuals + 0.05 * np.diag(w @ scores**2)
        offsets = means - (x - x_mean) @ rotations
        distances = [
            np.sum(offsets[:, :k] @ np.linalg.inv(within[:k, :k]) * offsets[:, :k], axis=1)
            for k in range(1, count + 1)
        ]
        return np.log(priors) - np.mean(distances, axis=0) / 2

    return np.array([logits_at(x) for x in queries / unit])
