from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

_Floats = NDArray[np.float64]

class Execution:
    def __init__(
        self, n_jobs: int, report: Callable[[int, int], None] | None, interruptible: bool = False
    ) -> None: ...

def build_config() -> dict[str, Any]: ...
def thread_count(n_jobs: int) -> int: ...

# Model files

class Metadata:
    feature_names: list[str]
    class_labels: list[str]
    python: str
    output_names: list[str]
    def __init__(
        self,
        feature_names: Sequence[str],
        class_labels: Sequence[str],
        python: str,
        output_names: Sequence[str] = (),
    ) -> None: ...

class ModelInfo:
    type: str
    metadata: Metadata

def model_info(data: bytes) -> ModelInfo: ...
def read_model_file(path: str | PathLike[str]) -> bytes: ...
def write_model_file(path: str | PathLike[str], data: bytes) -> None: ...

class _Model:
    def __init__(self, data: bytes) -> None: ...
    def to_bytes(self, metadata: Metadata) -> bytes: ...
    @property
    def n_features(self) -> int: ...

# Curves

class Curve:
    vertices: _Floats
    length: float
    closed: bool
    df: float
    def locate(self, x: _Floats, execution: Execution, report: Report | None) -> _Floats: ...
    def is_far(self, x: _Floats, execution: Execution) -> NDArray[np.bool_]: ...
    def project(self, x: _Floats, execution: Execution) -> _Floats: ...
    def distance(self, x: _Floats, execution: Execution) -> _Floats: ...
    def evaluate(self, arc_lengths: _Floats) -> _Floats: ...

class CurveInit:
    auto: CurveInit
    pca: CurveInit
    polyline: CurveInit
    name: str

class PrincipalCurveOptions:
    df: float | None
    init: CurveInit
    initial_curve: _Floats
    closed: bool
    start: _Floats | None
    max_iter: int
    tol: float

class PrincipalCurve(_Model):
    curve: Curve
    data_forks: bool
    options: PrincipalCurveOptions
    strays: list[int]
    n_samples: int
    n_iter: int
    converged: bool
    @staticmethod
    def fit(
        x: _Floats, options: PrincipalCurveOptions, weights: _Floats, execution: Execution
    ) -> PrincipalCurve: ...
    def score(self, x: _Floats, weights: _Floats, execution: Execution) -> float: ...
    def resample(
        self, x: _Floats, n_resamples: int, seed: int, weights: _Floats, execution: Execution
    ) -> _Floats: ...

class PrincipalTreeOptions:
    start: _Floats | None

class PrincipalTree(_Model):
    n_branches: int
    parents: list[int]
    lineages: list[list[int]]
    vertices: list[_Floats]
    strays: list[int]
    n_samples: int
    options: PrincipalTreeOptions
    @staticmethod
    def fit(
        x: _Floats, options: PrincipalTreeOptions, weights: _Floats, execution: Execution
    ) -> PrincipalTree: ...
    def locate(
        self, x: _Floats, execution: Execution
    ) -> tuple[NDArray[np.intp], _Floats, _Floats, NDArray[np.bool_]]: ...
    def project(self, x: _Floats, execution: Execution) -> _Floats: ...
    def resample(
        self, x: _Floats, n_resamples: int, seed: int, weights: _Floats, execution: Execution
    ) -> tuple[_Floats, dict[int, float]]: ...

class ReciprocalCurvesOptions:
    df: float | None
    scale: bool
    whiten: bool
    whiten_components: int | None
    n_components: int
    max_iter: int
    tol: float

class ReciprocalCurves(_Model):
    x_curve: Curve
    y_curve: Curve
    x_origin: float
    y_origin: float
    correlation: float
    cv_correlation: float | None
    strays: list[int]
    n_samples: int
    all_converged: bool
    n_outputs: int
    options: ReciprocalCurvesOptions
    n_iter: int
    converged: bool
    @staticmethod
    def fit(
        x: _Floats,
        y: _Floats,
        options: ReciprocalCurvesOptions,
        weights: _Floats,
        execution: Execution,
    ) -> ReciprocalCurves: ...
    def transform(self, x: _Floats, execution: Execution, report: Report) -> _Floats: ...
    def transform_both(
        self, x: _Floats, y: _Floats, execution: Execution, report: Report
    ) -> tuple[_Floats, _Floats]: ...
    def inner_relation(self, x_scores: _Floats) -> _Floats: ...
    def predict(self, x: _Floats, execution: Execution, report: Report) -> _Floats: ...

# Local regression

class _Enum:
    __members__: ClassVar[dict[str, Any]]
    name: str

class Method(_Enum): ...
class Kernel(_Enum): ...
class Metric(_Enum): ...
class Extrapolation(_Enum): ...
class Outliers(_Enum): ...
class SNV: ...

class SavitzkyGolay:
    window: int
    order: int
    derivative: int

class Log: ...

class Stretch:
    part: int
    parts: int
    def __init__(self, part: int, parts: int, /) -> None: ...

class Band:
    start: float
    stop: float

class Columns:
    start: int | None
    stop: int | None

class ModelOptions:
    method: Method
    n_components: int | None
    variance: float | None
    max_iter: int
    tol: float

class LocalOptions(ModelOptions):
    n_neighbors: int | None
    kernel: Kernel
    bandwidth: float | None
    metric: Metric
    metric_components: int
    metric_matrix: _Floats
    scale: bool | None
    extrapolation: Extrapolation
    outliers: Outliers
    preprocess: list[SNV | SavitzkyGolay | Band | Columns]
    wavelengths: _Floats
    max_samples: int | None
    half_life: float | None
    labels: list[str]

class FactorSummary:
    noise_variance: _Floats
    at_noise_floor: NDArray[np.bool_]
    log_likelihood: float
    n_iter: int
    global_weight: float
    converged: bool

class LocalModel(_Model):
    method: Method
    coef: _Floats
    intercept: _Floats
    center: _Floats
    components: _Floats
    loadings: _Floats
    explained_variance_ratio: _Floats
    effective_sample_size: float
    vip: _Floats
    factors: FactorSummary | None
    def predict(self, X: _Floats, /) -> _Floats: ...
    def transform(self, X: _Floats, /) -> _Floats: ...

def fit_weighted(
    X: _Floats, y: _Floats, weights: _Floats, options: ModelOptions, execution: Execution, /
) -> LocalModel: ...

class Report:
    def __bool__(self) -> bool: ...
    far_rows: int
    held_back_rows: int
    uncertain_rows: int
    unfamiliar_rows: int
    repairs: list[Outlier]

class Reason(_Enum): ...

class Outlier:
    row: int
    reason: Reason
    column: int
    value: float
    expected: float
    whole_row: bool

class Review:
    rows: NDArray[np.intp]
    references: _Floats
    errors: _Floats
    distances: _Floats

class DomainLimits:
    t2: float
    q_residual: float
    neighbor_distance: float
    global_distance: float

class Diagnosis:
    prediction: _Floats
    coef: _Floats
    intercept: _Floats
    n_components: NDArray[np.intp]
    effective_sample_size: _Floats
    t2: _Floats
    q_residual: _Floats
    neighbor_distance: _Floats
    global_distance: _Floats
    n_missing: NDArray[np.intp]
    local_share: _Floats
    in_domain: NDArray[np.bool_]
    limits: DomainLimits
    reason: list[str]
    contributions: _Floats

class Neighbors:
    distances: _Floats
    indices: NDArray[np.intp]
    weights: _Floats

def local_dimension(
    X: _Floats,
    queries: _Floats,
    variance: float,
    n_neighbors: int | None,
    scale: bool,
    execution: Execution,
    /,
) -> NDArray[np.intp]: ...

# Columns and stored rows

NO_GROUP: int

class BlockKind(_Enum): ...

class Block:
    kind: BlockKind
    columns: NDArray[np.intp]

class PairedScans:
    def __init__(
        self,
        X_new: _Floats,
        X_old: _Floats,
        labels: Sequence[str],
        wavelengths: _Floats,
        old_labels: Sequence[str],
        /,
    ) -> None: ...

class TrainingData:
    X: _Floats
    y: _Floats
    sample_weight: _Floats
    groups: NDArray[np.intp]
    labels: NDArray[np.intp]

def match_columns(
    fitted: Sequence[str], given: Sequence[str], name: str, /
) -> NDArray[np.intp]: ...

class _LazyModel(_Model):
    outliers: list[Outlier]
    groups: NDArray[np.intp]
    blocks: list[Block]
    wavelengths: _Floats
    is_shared: bool
    n_outputs: int
    n_samples: int
    scale: bool
    n_samples_seen: int
    oldest_row: int
    def copy(self) -> Self: ...
    def partial_fit(
        self,
        X: _Floats,
        y: NDArray[Any],
        weights: _Floats,
        run: Execution,
        groups: NDArray[np.intp],
        /,
    ) -> Self: ...
    def try_append(
        self, X: _Floats, y: NDArray[Any], weights: _Floats, groups: NDArray[np.intp], /
    ) -> bool: ...
    def transfer(self, scans: PairedScans, execution: Execution, /) -> Self: ...
    def training_data(self) -> TrainingData: ...
    def diagnose(self, X: _Floats, execution: Execution, /) -> Diagnosis: ...
    def kneighbors(self, X: _Floats, execution: Execution, /) -> Neighbors: ...
    def local_model(self, x: _Floats, execution: Execution, /) -> LocalModel: ...
    def review(self, execution: Execution, /) -> Review: ...

class _LazyRegressor(_LazyModel):
    def predict(self, X: _Floats, execution: Execution, report: Report, /) -> _Floats: ...

class LocalRegressor(_LazyRegressor):
    options: LocalOptions
    n_components: int | None
    n_iter: int
    def __init__(self, source: LocalOptions | bytes, /) -> None: ...
    def fit(
        self, X: _Floats, y: _Floats, weights: _Floats, run: Execution, groups: NDArray[np.intp], /
    ) -> LocalRegressor: ...
    def predict_path(self, X: _Floats, execution: Execution, report: Report, /) -> _Floats: ...

# Incremental learning

class OnlineOptions:
    max_fields: int
    half_life: float | None
    input_scale: _Floats
    def __init__(
        self, max_fields: int, half_life: float | None, input_scale: _Floats, /
    ) -> None: ...

class OnlineLWPLS(_Model):
    options: OnlineOptions
    n_outputs: int
    n_fields: int
    n_samples_seen: int
    n_skipped: int
    n_changes: int
    def update(self, x: _Floats, y: _Floats, weight: float, /) -> _Floats: ...
    def partial_fit(
        self, X: _Floats, y: _Floats, weights: _Floats, execution: Execution, /
    ) -> None: ...
    def feedforward(self, x: _Floats, /) -> _Floats: ...
    def predict(self, X: _Floats, execution: Execution, /) -> tuple[_Floats, _Floats]: ...
    def jacobian(self, x: _Floats, /) -> _Floats: ...

def fit_online(
    X: _Floats, y: _Floats, weights: _Floats, options: OnlineOptions, execution: Execution, /
) -> OnlineLWPLS: ...

# Classification

class _LazyClassifier(_LazyModel):
    n_classes: int
    has_sets: bool
    cv_predictions: NDArray[np.intp]
    cv_accuracy: float
    def predict_proba(self, X: _Floats, execution: Execution, report: Report, /) -> _Floats: ...
    def predict_set(
        self, X: _Floats, coverage: float, execution: Execution, report: Report, /
    ) -> NDArray[np.bool_]: ...

class LocalClassifier(_LazyClassifier):
    options: LocalOptions
    regressor: LocalRegressor
    def __init__(self, source: LocalOptions | bytes, /) -> None: ...
    def fit(
        self,
        X: _Floats,
        y: NDArray[np.intp],
        weights: _Floats,
        execution: Execution,
        groups: NDArray[np.intp],
        /,
    ) -> LocalClassifier: ...

# The stack

class Split:
    def __init__(self, train: NDArray[np.intp], test: NDArray[np.intp], /) -> None: ...

class CrossValidation:
    folds: int
    groups: NDArray[np.intp]
    splits: list[Split]

class StackMetric(_Enum): ...

class StackMember:
    view: str
    method: str
    output: int
    metric: StackMetric
    metric_components: int
    n_neighbors: int | None
    kernel: Kernel
    bandwidth: float | None
    weights: _Floats

class Intervals:
    lower: _Floats
    upper: _Floats

class AutoOptions:
    preprocess: list[Any] | None
    then_automatic: bool
    labels: list[str]
    wavelengths: _Floats
    max_samples: int | None
    scale: bool | None
    outliers: Outliers

class AutoLWPLS(_LazyRegressor):
    options: AutoOptions
    members: list[StackMember]
    cv_predictions: _Floats
    cv_rmse: _Floats
    bias: _Floats
    def __init__(self, source: AutoOptions | bytes, /) -> None: ...
    def fit(
        self, X: _Floats, y: _Floats, weights: _Floats, cv: CrossValidation, execution: Execution, /
    ) -> AutoLWPLS: ...
    def predict_interval(
        self, X: _Floats, coverage: float, execution: Execution, report: Report, /
    ) -> Intervals: ...

class AutoLWPLSClassifier(_LazyClassifier):
    options: AutoOptions
    members: list[StackMember]
    def __init__(self, source: AutoOptions | bytes, /) -> None: ...
    def fit(
        self,
        X: _Floats,
        y: NDArray[np.intp],
        weights: _Floats,
        cv: CrossValidation,
        execution: Execution,
        /,
    ) -> AutoLWPLSClassifier: ...

# Validation

VALIDATED_COVERAGE: float

class Predicted:
    def __init__(
        self, predictions: _Floats, lower: _Floats, upper: _Floats, in_domain: NDArray[np.bool_], /
    ) -> None: ...

class Validation:
    rows: NDArray[np.intp]
    references: _Floats
    predictions: _Floats
    is_outlier: NDArray[np.bool_]
    outliers: NDArray[np.intp]
    rmsep: float
    r2: float
    rsq: float
    bias: float
    sep: float
    bias_limit: float
    slope: float
    intercept: float
    rpd: float
    rpiq: float
    bias_significant: bool
    slope_significant: bool
    coverage: float | None
    in_domain: float | None

class ClassValidation:
    confusion: NDArray[np.intp]
    accuracy: float
    sensitivity: _Floats
    specificity: _Floats
    coverage: float | None
    empty_sets: float | None
    set_size: float | None
    mistakes: NDArray[np.intp]

def validate_quantity(
    predicted: Predicted, references: _Floats, groups: NDArray[np.intp], /
) -> Validation: ...
def validate_classes(
    probabilities: _Floats,
    sets: NDArray[np.bool_],
    y: NDArray[np.intp],
    groups: NDArray[np.intp],
    /,
) -> ClassValidation: ...
