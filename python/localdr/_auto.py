"""Local PLS that tunes itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._batch import predict_rows
from localdr._execution import execution
from localdr._local_estimator import QueryRegressor
from localdr._screening import group_numbers
from localdr.preprocess import Step, _from_core, _to_core


class StackMember(NamedTuple):
    """One model in the stack of one output, in the terms of `LWPLS`.

    ``metric`` may also be "slopes": the directions in which local models found that y changes;
    or "gradients" or "relevance", which are learnt in rounds, the latter with one weight a column.
    ``n_neighbors`` is None for the global model. ``component_weights`` splits ``weight`` over 1, 2,
    … components, and ``n_components`` is the count with the largest part. ``view`` says in
    words how it sees the rows. ``method`` is "PLS", or names the kernel and the ridge of a kernel
    member, which counts as one component.
    """

    output: int
    weight: float
    metric: str
    metric_components: int | None
    n_neighbors: int | None
    kernel: str
    bandwidth: float | None
    n_components: int
    component_weights: Floats
    view: str
    method: str


def _cross_validation(cv: Any, X: Floats, y: Floats, groups: Any) -> _core.CrossValidation:
    plan = _core.CrossValidation()
    plan.groups = group_numbers(groups)
    if cv is None or check.is_integer(cv):
        plan.folds = 5 if cv is None else check.integer("cv", cv)  # None is 5 in scikit-learn
        return plan
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(f"cv must be a count, a splitter or (train, test) pairs, got {cv!r}")

    if groups is not None and not hasattr(cv, "split"):
        raise ValueError(
            "groups cannot change the (train, test) pairs in cv; pass only one of them"
        )

    rows = np.arange(len(X))
    try:
        splits = [
            _core.Split(rows[np.asarray(train)], rows[np.asarray(test)])
            for train, test in check_cv(cv).split(X, y, groups)
        ]
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(f"cv gave no (train, test) row indices of X: {error}") from error
    if not splits:
        raise ValueError("cv gave no splits; a generator can be used only once")
    plan.splits = splits
    return plan


class AutoLWPLS(QueryRegressor):
    """Local PLS without settings: a cross-validated average of local models and a global one.

    Each output has its own weights.

    Parameters
    ----------
    cv : int, scikit-learn splitter, or iterable of (train, test) row indices
        A count means contiguous folds, which keep groups whole. Shuffled folds flatter on a time
        series: keep the count, or use ``TimeSeriesSplit``.
    scale : "auto" or bool
        Divide the columns by their standard deviations. "auto" does so for tables. For sampled
        curves, such as spectra, held-out errors decide.
    preprocess : "auto", list of steps, or None
        "auto" stacks members over several treatments, bands and learnt weights of the columns if
        the rows are sampled curves, and leaves tables alone. The steps are in `localdr.preprocess`.
    outliers, max_samples, n_jobs, verbose
        As for `LWPLS`.

    Attributes
    ----------
    cv_predictions_ : ndarray shaped like y
        From members and weights that had not seen the row. At most 5,000 rows are tested, and the
        others are NaN. A value that was set aside has a prediction too.
    cv_rmse_ : float, or ndarray of shape (n_outputs,) for 2-D y
        Without the values that were set aside.
    members_ : list of StackMember
        By output, heaviest first. ``pandas.DataFrame(model.members_)`` shows them as a table.
    scale_ : bool
    bias_ : float, or ndarray of shape (n_outputs,) for 2-D y
        The offset that `partial_fit` has tracked, and that predictions include.
    outliers_, groups_, wavelengths_, n_samples_fit_, n_features_in_, feature_names_in_
        As for `LWPLS`.

    Examples
    --------
    >>> from localdr import AutoLWPLS
    >>> from localdr.datasets import load_tecator
    >>> meat = load_tecator()
    >>> model = AutoLWPLS().fit(meat.X_train, meat.y_train)
    >>> model.score(meat.X_test, meat.y_test) > 0.99
    True
    """

    def __init__(
        self,
        cv: Any = 10,
        *,
        scale: bool | str = "auto",
        preprocess: Sequence[Step] | str | None = "auto",
        outliers: str = "auto",
        max_samples: int | None = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.cv = cv
        self.scale = scale
        self.preprocess = preprocess
        self.outliers = outliers
        self.max_samples = max_samples
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> AutoLWPLS:
        """Cross-validate the candidate models and weigh them.

        Rows with equal ``groups``, such as scans of one sample, are held out together. A splitter
        is given them too. Without them, replicates are found. A row of weight 0 is absent, and NaN
        is a missing value.
        """
        _frames.require_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        with self._unchanged_on_error(), execution(self.n_jobs, self.verbose, "fit") as run:
            inputs = self._inputs(X, reset=True)
            outputs = self._targets(y, reset=True)
            weights = check.weights(sample_weight)
            plan = _cross_validation(self.cv, inputs, self._outputs(outputs), groups)
            self._model = _core.AutoLWPLS(self._options()).fit(inputs, outputs, weights, plan, run)
        self._note_rows(X, len(inputs), reset=True)
        return self

    def _options(self) -> _core.AutoOptions:
        options = _core.AutoOptions()
        options.outliers = check.choice("outliers", self.outliers, _core.Outliers.__members__)
        options.max_samples = check.optional_integer("max_samples", self.max_samples)
        options.wavelengths = self._wavelengths()
        if not check.is_auto(self.scale):
            options.scale = check.flag("scale", self.scale, "True, False or 'auto'")
        if not check.is_auto(self.preprocess):
            options.preprocess = _to_core(self.preprocess, "a list of steps, None or 'auto'")
        return options

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """Return (lower, upper), each shaped like a prediction.

        The bounds held ``coverage`` of the held-out rows. They are wider where those rows' errors
        were larger, where the members disagree and where the query is unusual.
        """
        model, share = self._fitted(), check.number("coverage", coverage)

        def bounds(rows: Floats, run: _core.Execution, report: _core.Report) -> Floats:
            intervals = model.predict_interval(rows, share, run, report)
            return np.hstack([intervals.lower, intervals.upper])

        lower, upper = np.hsplit(predict_rows(self, X, bounds, "predict_interval"), 2)
        return self._outputs(lower), self._outputs(upper)

    @property
    def cv_predictions_(self) -> Floats:
        return self._outputs(self._fitted().cv_predictions)

    @property
    def cv_rmse_(self) -> float | Floats:
        return self._per_output(self._fitted().cv_rmse)

    @property
    def bias_(self) -> float | Floats:
        return self._per_output(self._fitted().bias)

    @property
    def members_(self) -> list[StackMember]:
        return [
            StackMember(
                member.output,
                float(member.weights.sum()),
                member.metric.name,
                member.metric_components or None,
                member.n_neighbors,
                member.kernel.name,
                member.bandwidth,
                int(member.weights.argmax()) + 1,
                member.weights,
                member.view,
                member.method,
            )
            for member in self._fitted().members
        ]

    def _saved_state(self) -> dict[str, Any]:
        """A splitter is code, so it stays out of the file."""
        return super()._saved_state() | ({"cv": int(self.cv)} if check.is_integer(self.cv) else {})

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        super()._restore(state, labels)
        self.cv = state.get("cv", self.cv)

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        options = model.options
        return {
            "scale": "auto" if options.scale is None else options.scale,
            "preprocess": "auto" if options.preprocess is None else _from_core(options.preprocess),
            "outliers": options.outliers.name,
            "max_samples": options.max_samples,
        }
