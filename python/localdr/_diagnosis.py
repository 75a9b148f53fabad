"""What the local models did at each query, and the local dimension of a data set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr import _arguments as check
from localdr import _core
from localdr._arguments import Floats
from localdr._base import ColumnRecord
from localdr._execution import execution


class DomainLimits(NamedTuple):
    """The largest values that held-out training rows make ordinary."""

    t2: float
    q_residual: float
    neighbor_distance: float
    global_distance: float


class Neighbors(NamedTuple):
    """Each query's neighbours, nearest first, as arrays of shape (n_queries, n_neighbors).

    Ties can give a query more than ``n_neighbors``, of which up to twice that many are listed.
    Shorter rows are then filled with infinite distance, index -1 and weight 0.
    """

    distances: Floats
    indices: NDArray[np.intp]
    weights: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What the local model did at each query. Each array has one entry a query.

    Attributes
    ----------
    prediction, coef, intercept
        The prediction, and the linear model that gives it. With 2-D y they have an axis for the
        outputs after the one for the queries.
    n_components
        The components used, after capping at the local rank.
    effective_sample_size
        (Σw)² / Σw² over the neighbours.
    t2
        The query's squared Mahalanobis distance in its local scores.
    q_residual
        The squared length of the part of the (scaled) query that the local components miss.
    neighbor_distance
        The distance to the nearest training row, in the model's metric.
    global_distance
        The squared Mahalanobis distance of the raw row from all the training rows.
    n_missing
        The inputs that were missing or wrong, and have been filled in.
    local_share
        The local model's share of the prediction. The rest is the global model's.
    in_domain
        Whether the four distances are within ``limits``, no input contradicts the others, no
        constant column has moved, no decisive input is missing, and no prediction was held back.
    limits : DomainLimits
    reason
        In plain words, the test that the row failed. It is empty for a row in domain.
    contributions
        Of shape (n_queries, n_features): how far each reading lies from what the rest of its row
        predicts, in the standard deviations that training rows show there.
    """

    prediction: Floats
    coef: Floats
    intercept: Floats
    n_components: NDArray[np.intp]
    effective_sample_size: Floats
    t2: Floats
    q_residual: Floats
    neighbor_distance: Floats
    global_distance: Floats
    n_missing: NDArray[np.intp]
    local_share: Floats
    in_domain: NDArray[np.bool_]
    limits: DomainLimits
    reason: NDArray[np.object_]
    contributions: Floats
    _names: Sequence[str] = ()

    @classmethod
    def _from_core(
        cls, result: _core.Diagnosis, flat_y: bool, names: Sequence[str], order: Any = slice(None)
    ) -> Diagnosis:
        values = {field.name: getattr(result, field.name) for field in fields(cls)[:-1]}
        values["reason"] = np.array(values["reason"], dtype=object)
        values["coef"] = result.coef.reshape(*result.prediction.shape, -1)
        for name in ("prediction", "coef", "intercept"):
            values[name] = values[name][:, 0 if flat_y else order]
        limits = (getattr(result.limits, name) for name in DomainLimits._fields)
        values["limits"] = DomainLimits(*limits)
        return cls(**values, _names=names)

    def __repr__(self) -> str:
        return (
            f"<Diagnosis of {len(self.in_domain):,} rows: {self.in_domain.sum():,} in domain, "
            f"{np.count_nonzero(self.n_missing):,} with gaps; as_dict() gives the columns>"
        )

    def as_dict(self) -> dict[str, NDArray[Any]]:
        """Return every array but ``coef`` and ``contributions`` as 1-D columns for a data frame.

        With 2-D y there are columns such as ``prediction_fat`` for each output, by its name or else
        its position.
        """
        columns = {}
        for name, values in vars(self).items():
            if name in ("coef", "contributions", "limits", "_names"):
                continue
            if values.ndim == 1:
                columns[name] = values
            else:
                is_named = len(set(self._names)) == values.shape[1]
                outputs = self._names if is_named else range(values.shape[1])
                columns |= {f"{name}_{output}": values[:, j] for j, output in enumerate(outputs)}
        return columns


def local_dimension(
    X: ArrayLike,
    queries: ArrayLike | None = None,
    variance: float = 0.9,
    n_neighbors: int | None = 100,
    *,
    scale: bool = False,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> NDArray[np.intp]:
    """Count the principal components that explain a share of the variance around each query.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    queries : array-like of shape (n_queries, n_features), optional
        By default the rows of X.
    variance : float in (0, 1)
    n_neighbors : int or None
        The rows around each query, weighted by the tricube kernel. None is all rows.
    scale : bool
        Divide each column by its standard deviation first. Set it for columns in mixed units.
    n_jobs, verbose
        As for `LWPLS`.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import local_dimension
    >>> t = np.linspace(0, 6, 1000)
    >>> np.unique(local_dimension(np.c_[np.cos(t), np.sin(t), t])).tolist()
    [1]
    """
    columns = ColumnRecord()
    rows = columns._inputs(X, reset=True)
    points = rows if queries is None else columns._samples(queries)
    with execution(n_jobs, verbose, "local_dimension") as run:
        return _core.local_dimension(
            rows,
            points,
            check.number("variance", variance),
            check.optional_integer("n_neighbors", n_neighbors),
            check.flag("scale", scale),
            run,
        )
