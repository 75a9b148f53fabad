"""The data of Schaal, Vijayakumar and Atkeson's Monte Carlo study."""

from typing import NamedTuple

import numpy as np
from sklearn.utils import Bunch

from localdr import _arguments as check
from localdr._arguments import Floats

_HIDDEN, _OBSERVED = 5, 10
# The kernel is exp(−½ xᵀDx) with D = 10 I.
_KERNEL_RATE = 5.0
# The kidney lacks the points that the kernel, moved to this center, weighs above the limit.
_BITE_CENTER = np.array([0.5, 0, 0, 0, 0])
_BITE_LIMIT = 0.2
_SLOPES = {"equal": np.ones(_HIDDEN), "unequal": np.arange(1.0, _HIDDEN + 1)}
_CURVATURE = 0.1


class _Noise(NamedTuple):
    inputs: float | Floats
    # None where the output's noise is the same as the inputs'.
    signal_to_noise: float | None


_RAMP = 0.01 * np.arange(1.0, _OBSERVED + 1)
_NOISE = {
    "output": {"low": _Noise(0.0, 20), "high": _Noise(0.0, 2)},
    "equal": {"low": _Noise(0.01, None), "high": _Noise(0.1, None)},
    "unequal": {"low": _Noise(_RAMP, 20), "high": _Noise(_RAMP, 2)},
}


def _kernel(points: Floats) -> Floats:
    weights: Floats = np.exp(-_KERNEL_RATE * np.einsum("ij,ij->i", points, points))
    return weights


def _hidden_points(rng: np.random.Generator, count: int, kidney: bool) -> Floats:
    points = np.empty((0, _HIDDEN))
    while len(points) < count:
        drawn = rng.uniform(-0.5, 0.5, (count, _HIDDEN))
        if kidney:
            drawn = drawn[_kernel(drawn - _BITE_CENTER) <= _BITE_LIMIT]
        points = np.concatenate([points, drawn])
    return points[:count]


def make_local_regression(
    n_train: int = 2000,
    n_test: int = 10_000,
    *,
    distribution: str = "uniform",
    slopes: str = "equal",
    quadratic: bool = False,
    noise: str = "output",
    noise_level: str = "low",
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
) -> Bunch:
    """Generate one trial of the study: five hidden inputs, rotated into ten observed ones.

    Parameters
    ----------
    n_train, n_test : int
    distribution : {"uniform", "kidney"}
        The cube [−½, ½]⁵, or that cube with a bite out of one side.
    slopes : {"equal", "unequal"}
        β = (1, 1, 1, 1, 1) or (1, 2, 3, 4, 5).
    quadratic : bool
        Adds 0.1 Σ βᵢ² vᵢ² to y = βᵀv.
    noise : {"output", "equal", "unequal"}
        On y alone; the same on y and every input; or on y and growing from input to input.
    noise_level : {"low", "high"}
    random_state : int, Generator or RandomState, optional

    Returns
    -------
    Bunch
        ``X_train``, ``y_train``, ``X_test``, ``y_test`` (without noise), and ``w_train`` and
        ``w_test``, the study's kernel weights for a model at the origin.

    Examples
    --------
    >>> from localdr.datasets import make_local_regression
    >>> make_local_regression(noise="unequal", random_state=0).X_train.shape
    (2000, 10)
    """
    for name, count in (("n_train", n_train), ("n_test", n_test)):
        if check.integer(name, count) < 1:
            raise ValueError(f"{name} must be at least 1, got {count}")
    kidney = check.choice("distribution", distribution, {"uniform": False, "kidney": True})
    beta = check.choice("slopes", slopes, _SLOPES)
    level = check.choice("noise_level", noise_level, check.choice("noise", noise, _NOISE))
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    rng = np.random.default_rng(random_state)

    hidden = _hidden_points(rng, n_train + n_test, kidney)
    y = hidden @ beta
    if check.flag("quadratic", quadratic):
        y += _CURVATURE * hidden**2 @ beta**2
    rotation = np.linalg.qr(rng.standard_normal((_OBSERVED, _HIDDEN)))[0]
    X = hidden @ rotation.T + level.inputs * rng.standard_normal((len(hidden), _OBSERVED))
    weights = _kernel(X)

    train, test = slice(n_train), slice(n_train, None)
    deviation = level.inputs
    if level.signal_to_noise is not None:
        deviation = np.sqrt(np.cov(y, aweights=weights, ddof=0)) / level.signal_to_noise
    return Bunch(
        X_train=X[train],
        y_train=y[train] + deviation * rng.standard_normal(n_train),
        w_train=weights[train],
        X_test=X[test],
        y_test=y[test],
        w_test=weights[test],
    )
