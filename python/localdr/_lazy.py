"""What every estimator shares that stores its rows: what it says about them, and adding more."""

from __future__ import annotations

import copy
import threading
import warnings
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import GrowingEstimator
from localdr._diagnosis import Diagnosis, Neighbors
from localdr._execution import execution
from localdr._rows import RowNames, group_numbers
from localdr._warnings import DataWarning, describe_value, list_some

Self = TypeVar("Self", bound="LazyEstimator")


class Outlier(NamedTuple):
    """A training value that was set aside. ``pandas.DataFrame(model.outliers_)`` is their table.

    ``row`` counts all rows ever given, and ``label`` is a frame's index there, or None. ``reason``
    is "reference" or "inputs". ``column`` is the output or the input: its label if it has one, and
    else its position. A row that is wrong as a whole has one entry, for the input furthest off.
    """

    row: int
    label: Any
    reason: str
    column: Any
    value: float
    expected: float


class Block(NamedTuple):
    """Columns of X that a model treats alike.

    ``kind`` is "spectrum", "other" or "ignored". A column is ignored if it has no values, or if it
    stands beside a spectrum and says nothing about y. ``columns`` are their positions in X, for a
    spectrum in order of wavelength, and ``labels`` their labels, or their positions again.
    """

    kind: str
    columns: NDArray[np.intp]
    labels: list[Any]

    def __repr__(self) -> str:
        first, last = self.labels[0], self.labels[-1]
        named = (
            self.labels
            if len(self.labels) <= 4
            else f"{len(self.labels)} from {first!r} to {last!r}"
        )
        return f"<Block {self.kind}: {named}>"


class TrainingData(NamedTuple):
    """A model's stored rows as they were given, with their gaps and the values it set aside.

    ``groups`` is None if none were given. ``labels`` has each row's label in its frame's index, or
    else its number among all rows ever given.
    """

    X: Floats
    y: NDArray[Any]
    sample_weight: Floats
    groups: NDArray[Any] | None
    labels: NDArray[Any]


class _Turns:
    """A lock that a copy or a pickle of its estimator does not share."""

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Turns, ()


class LazyEstimator(GrowingEstimator):
    """One that keeps its rows, fills gaps, finds replicates and sets gross errors aside."""

    _allows_gaps = True
    _names: RowNames = RowNames()
    # The rows that a warning has named.
    _reported: frozenset[int] = frozenset()
    # Rows are added in place with the GIL held. More than this would keep other threads waiting, so
    # they go into a copy of the model.
    _most_rows_in_place: ClassVar[int] = 128

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_outlier_labels" in state:  # from release 0.2
            labels = state["_outlier_labels"]
            self._names = RowNames(
                state.get("_indexes")
                or RowNames.restored({"outliers": sorted(labels.items())}).indexes
            )
            self._reported = frozenset(labels)
            del self.__dict__["_outlier_labels"]

    def __copy__(self: Self) -> Self:
        """The copy shares the stored rows until one of the two is updated."""
        twin = object.__new__(type(self))
        twin.__dict__ = vars(self) | {"_turns": _Turns()}
        if "_model" in vars(twin):
            twin._model = twin._model.copy()
        return twin

    def _my_turn(self) -> Any:
        """Whoever changes the model holds this."""
        return self.__dict__.setdefault("_turns", _Turns()).lock

    def _options(self) -> Any:
        """The parameters for the library, without the columns' labels."""
        raise NotImplementedError

    def _labelled_options(self) -> Any:
        options = self._options()
        options.labels = self._columns.texts
        return options

    def _references(self, y: Any) -> NDArray[Any]:
        """Later values of y, as the library takes them."""
        return self._targets(y)

    def _given_references(self, values: Floats) -> NDArray[Any]:
        return self._outputs(values)

    @property
    def n_samples_fit_(self) -> int:
        """The training rows that are stored now."""
        return int(self._fitted().n_samples)

    @property
    def scale_(self) -> bool:
        """Whether the columns are divided by their standard deviations."""
        return bool(self._fitted().scale)

    @property
    def outliers_(self) -> list[Outlier]:
        """The stored values that were set aside, by row."""
        return [self._named(each) for each in self._fitted().outliers]

    def _named(self, outlier: _core.Outlier) -> Outlier:
        reason, column = outlier.reason.name, outlier.column
        names = self._input_labels if reason == "inputs" else self._output_names
        label, name = self._names.label(outlier.row), names[column] if names else column
        return Outlier(outlier.row, label, reason, name, outlier.value, outlier.expected)

    @property
    def wavelengths_(self) -> Floats | None:
        """Each column's wavelength, read from its label, or NaN. None if no column has one."""
        wavelengths: Floats = self._fitted().wavelengths
        if wavelengths.size or self._model.options.labels:
            return wavelengths if wavelengths.size else None
        return _frames.column_numbers(self._columns.labels)  # release 0.1 saved only the labels

    @property
    def blocks_(self) -> list[Block]:
        """The spectra and the other columns in the order of X, and then any that are ignored."""
        labels = self._input_labels or range(self._fitted().n_features)
        return [
            Block(block.kind.name, np.array(block.columns), [labels[j] for j in block.columns])
            for block in self._fitted().blocks
        ]

    @property
    def groups_(self) -> NDArray[np.intp]:
        """A group number for each row ever given: given or found, and -1 if it is not stored."""
        return np.asarray(self._fitted().groups)

    def training_data(self) -> TrainingData:
        """Return the stored rows as they were given, as a `TrainingData`.

        Rows of weight 0, rows without any reference and those that ``max_samples`` has retired are
        not stored.
        """
        with self._my_turn():
            data = self._fitted().training_data()
            return TrainingData(
                np.array(data.X),
                self._given_references(np.array(data.y)),
                np.array(data.sample_weight),
                self._names.named_groups(data.groups) if data.groups.size else None,
                self._names.labels(data.labels),
            )

    def _query(self, method: str, X: ArrayLike) -> Any:
        queries = self._inputs(X)
        with execution(self.n_jobs, self.verbose, method) as run:
            return getattr(self._model, method)(queries, run)

    def diagnose(self, X: ArrayLike) -> Diagnosis:
        """Return a `Diagnosis`: what the local model did at each row, and whether to trust it."""
        return Diagnosis._from_core(self._query("diagnose", X), self._flat_y, self._output_names)

    def kneighbors(self, X: ArrayLike) -> Neighbors:
        """Return the distances, training row numbers and weights of each row's neighbours."""
        found = self._query("kneighbors", X)
        return Neighbors(found.distances, found.indices, found.weights)

    def transfer(self: Self, X_new: ArrayLike, X_old: ArrayLike) -> Self:
        """Return a model for another instrument, and leave this one as it is.

        ``X_new`` and ``X_old`` are scans of the same five or more samples, in the same order, on
        the new instrument and on the one that this model knows. They need no references. If both
        are frames with wavelengths, these may differ. The stored rows are moved to the new
        instrument, and the model is fitted to them again.
        """
        _frames.require_aligned(X_old, X_new=X_new)
        with self._my_turn():
            old = self._inputs(X_old)
            moved = copy.copy(self)
        has_labels = not _frames.are_positions(_frames.column_labels(X_new))
        new = (
            moved._inputs(X_new, reset=True)
            if has_labels
            else check.matrix("X_new", check.unmasked(X_new))
        )
        labels = moved._columns.texts if has_labels else []
        old_labels = _frames.FittedColumns(_frames.column_labels(X_old)).texts
        scans = _core.PairedScans(new, old, labels, np.empty(0), old_labels)
        with execution(self.n_jobs, self.verbose, "transfer") as run:
            moved._model = moved._model.transfer(scans, run)
        moved._report_outliers()
        return moved

    def _fit(self, X: ArrayLike, y: Any, sample_weight: Any, groups: Any) -> None:
        _frames.require_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        with self._my_turn():
            with self._unchanged_on_error(), execution(self.n_jobs, self.verbose, "fit") as run:
                inputs = self._inputs(X, reset=True)
                self._model = self._fit_model(inputs, y, check.weights(sample_weight), groups, run)
            self._note_rows(X, groups, len(inputs))

    def _fit_model(self, X: Floats, y: Any, weights: Floats, groups: Any, run: Any) -> Any:
        raise NotImplementedError

    def _add_rows(self, X: ArrayLike, y: Any, sample_weight: Any, groups: Any) -> None:
        options, fitted = self._options(), self._model.options
        options.labels, options.wavelengths = fitted.labels, fitted.wavelengths
        self._require_fitted_options(options)
        _frames.require_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        with self._unchanged_on_error():
            rows = self._inputs(X), self._references(y), check.weights(sample_weight)
            numbers = group_numbers(groups)
            in_place = len(rows[0]) <= self._most_rows_in_place and not self._model.is_shared
            if not (in_place and self._model.try_append(*rows, numbers)):
                with execution(self.n_jobs, self.verbose, "partial_fit") as run:
                    self._model = self._model.copy().partial_fit(*rows, run, numbers)
        self._note_rows(X, groups, len(rows[0]))

    def _note_rows(self, X: Any, groups: Any, count: int) -> None:
        """Keeps the labels of the `count` rows just learnt, and warns about any new outliers."""
        if (first := self._model.n_samples_seen - count) == 0:
            self._names, self._reported = RowNames(), frozenset()
        self._names = self._names.extended(X, groups, first, self._model.oldest_row)
        self._report_outliers(stacklevel=5)

    def _report_outliers(self, stacklevel: int = 3) -> None:
        outliers, known = self._model.outliers, self._reported
        self._reported = frozenset(each.row for each in outliers)
        if new := [each for each in outliers if each.row not in known]:
            count = (
                "1 value as a gross error"
                if len(new) == 1
                else f"{len(new)} values as gross errors"
            )
            warnings.warn(
                f"Set aside {count}: {list_some(new, self._describe)}. "
                "See outliers_, or pass outliers='keep'.",
                DataWarning,
                stacklevel=stacklevel,
            )

    def _describe(self, outlier: _core.Outlier) -> str:
        row, label, reason, column, value, expected = self._named(outlier)
        text = describe_value(
            row, label, column, "X" if reason == "inputs" else "y", value, expected
        )
        return f"{text}, and is wrong as a whole" if outlier.whole_row else text

    def _to_bytes(self) -> bytes:
        with self._my_turn():
            return super()._to_bytes()

    def _saved_state(self) -> dict[str, Any]:
        groups = self._model.training_data().groups.tolist() if self._names.groups else ()
        return self._names.saved(groups)

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        if not self._columns.labels and (wavelengths := self._model.options.wavelengths).size:
            self._columns = _frames.FittedColumns(
                wavelengths.tolist() if np.isfinite(wavelengths).all() else ()
            )
        self._names, self._turns = RowNames.restored(state), _Turns()
        self._reported = frozenset(each.row for each in self._model.outliers)
