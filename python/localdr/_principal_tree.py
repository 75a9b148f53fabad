"""Principal trees."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._ordering import (
    OrderingEstimator,
    RandomState,
    given_start,
    require_columns,
    seed_from,
    start_rows,
)


class TreeResamples(NamedTuple):
    """What `PrincipalTree.resample` finds.

    Attributes
    ----------
    ranks : ndarray of shape (n_resamples, n_samples)
        The ranks of the rows' distances from the root, from 0 to 1.
    forks : dict
        For each fork, the share of the resamples that have it too. The key is the branch that ends
        in the fork, or -1 if the fork is the root.
    """

    ranks: Floats
    forks: dict[int, float]


class _Locations(NamedTuple):
    branch: NDArray[np.intp]
    progress: Floats
    distance: Floats
    is_far: NDArray[np.bool_]


class PrincipalTree(OrderingEstimator):
    """Principal curves joined at forks, which order the rows by their distance from a root.

    A branch runs between the root, forks and ends. It must earn its place on held-out rows, and
    data without a fork gets its `PrincipalCurve`. Distances are Euclidean, so scale columns whose
    units differ. Isolated rows are left out of the fit with a `DataWarning`. `transform` and
    `predict` issue one `ExtrapolationWarning` if any rows are far from the tree.

    Parameters
    ----------
    start : array of shape (n_features,) or (rows, n_features), optional
        A point, or several rows, at the root. The root may lie within a branch, which makes a V
        two branches. Without it, the root is an end of the longest path: the lower one in the
        column in which those two differ most.
    n_jobs : int or None, default=-1
        Threads; -1 is all cores. The result does not depend on it.

    Attributes
    ----------
    n_branches_ : int
        Branches are numbered from the root outwards, and of siblings the longer first.
    parents_ : ndarray of int, of shape (n_branches_,)
        The branch before each, or -1 for one that begins at the root.
    lineages_ : list of list of int
        For each end, the branches from the root to it.
    vertices_ : list of ndarray of shape (vertices, n_features)
        Each branch as a polyline that runs away from the root.
    strays_ : ndarray of bool, of shape (n_samples,)
        The training rows that were left out as isolated.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import PrincipalTree
    >>> t = np.linspace(0, 1, 100)[:, None]
    >>> X = np.vstack([t * [1, 0], [1, 0] + t * [1, 2], [1, 0] + t * [1, -1]])
    >>> tree = PrincipalTree(start=[0, 0]).fit(X)
    >>> tree.lineages_
    [[0, 1], [0, 2]]
    >>> tree.predict([[0.5, 0], [2, -1]]).tolist()
    [0, 2]
    >>> tree.transform([[0.5, 0], [2, -1]]).round(1)
    array([[0.5],
           [2.4]])
    """

    def __init__(self, start: ArrayLike | None = None, n_jobs: int | None = -1) -> None:
        self.start = start
        self.n_jobs = n_jobs

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> PrincipalTree:
        """Fit the tree to the rows of X. A weight counts as that many copies; `y` is ignored."""
        _frames.require_aligned(X, sample_weight=sample_weight)
        options = _core.PrincipalTreeOptions()
        weights = check.weights(sample_weight)
        with self._unchanged_on_error():
            points = self._inputs(X, reset=True)
            require_columns("start", self.start, X)
            options.start = start_rows(self.start, points.shape[1])
            model = _core.PrincipalTree.fit(points, options, weights, self._execution())
            self._warn_of_strays(model.strays, model.n_samples, stacklevel=3)
            self._model = model
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return each row's distance from the root along the tree, as one column."""
        found = self._locate(X)
        self._warn_of_far_rows(int(found.is_far.sum()), len(found.is_far), "is_far", stacklevel=4)
        return found.progress[:, None]

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """Return the number of the branch that is nearest to each row."""
        found = self._locate(X)
        self._warn_of_far_rows(int(found.is_far.sum()), len(found.is_far), "is_far")
        return found.branch

    def project(self, X: ArrayLike) -> Floats:
        """Return the nearest point of the tree to each row."""
        points = self._inputs(X)
        feet: Floats = self._model.project(points, self._execution())
        return feet

    def distance(self, X: ArrayLike) -> Floats:
        """Return the distance of each row from the tree, as a 1-D array."""
        return self._locate(X).distance

    def is_far(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each row lies much farther from the tree than the training rows."""
        return self._locate(X).is_far

    def resample(
        self,
        X: ArrayLike,
        n_resamples: int,
        random_state: RandomState = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> TreeResamples:
        """Fit trees to bootstrap samples of the rows, to show how certain order and forks are.

        The arguments are those of `PrincipalCurve.resample`. Every tree has this one's root.
        """
        _frames.require_aligned(X, sample_weight=sample_weight)
        points = self._inputs(X)
        count = check.integer("n_resamples", n_resamples)
        weights = check.weights(sample_weight)
        found = self._model.resample(
            points, count, seed_from(random_state), weights, self._execution()
        )
        return TreeResamples(*found)

    @property
    def n_branches_(self) -> int:
        return int(self._fitted().n_branches)

    @property
    def parents_(self) -> NDArray[np.intp]:
        return np.array(self._fitted().parents, dtype=np.intp)

    @property
    def lineages_(self) -> list[list[int]]:
        return list(self._fitted().lineages)

    @property
    def vertices_(self) -> list[Floats]:
        return list(self._fitted().vertices)

    def _locate(self, X: ArrayLike) -> _Locations:
        points = self._inputs(X)
        return _Locations(*self._model.locate(points, self._execution()))

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        return {"start": given_start(model.options.start)}
