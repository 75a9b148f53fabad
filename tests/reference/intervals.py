"""Normalised conformal intervals around a reference `Stack`."""

import numpy as np


def clues(stack, x, prediction, spread, rows):
    """What the held-out `rows` say about the error to expect at x."""
    sizes = np.abs(stack.cv_predictions - stack.y)[rows]
    distances = np.linalg.norm(stack.X[rows] - x, axis=1)
    similar = np.abs(stack.cv_predictions[rows] - prediction).argsort()[:30]
    return [
        sizes[distances.argsort()[:20]].mean(),
        np.sort(distances)[:5].mean(),
        sizes[similar].mean(),
        abs(prediction - np.sort(stack.y)[len(stack.y) // 2]),
        spread,
    ]


def half_widths(stack, queries, coverage):
    sizes = np.abs(stack.cv_predictions - stack.y)
    rows = zip(stack.X, stack.cv_predictions, stack.cv_spreads, stack.fold, strict=True)
    held_out = np.array([clues(stack, *row, stack.fold != fold) for *row, fold in rows])

    def variances(table):
        return 0.1 + (table / held_out.mean(axis=0)) ** 2

    guesses, weights = variances(held_out), np.full(5, 0.2)
    for _ in range(40):
        expected = np.sqrt(guesses @ weights)
        weights *= (sizes / expected**3) @ guesses / (expected**-2 @ guesses)
        weights /= weights.sum()
    weights = 0.3 * weights + 0.7 / 5

    ratios = (stack.y - stack.cv_predictions) / np.sqrt(guesses @ weights)
    below, above = np.linalg.norm([np.minimum(ratios, 0), np.maximum(ratios, 0)], axis=1)
    lean = (above - below) / (above + below) * len(ratios) / (len(ratios) + 100)
    ratios = np.sort(np.abs(ratios) / (1 + lean * np.sign(ratios)))
    multiple = ratios[int(np.ceil(coverage * (len(ratios) + 1))) - 1] * (1 + 3 / len(ratios))
    new = zip(queries / stack.unit, *stack.predict(queries)[:2], strict=True)
    found = np.array([clues(stack, *row, slice(None)) for row in new])
    return np.outer([lean - 1, lean + 1], multiple * np.sqrt(variances(found) @ weights))
