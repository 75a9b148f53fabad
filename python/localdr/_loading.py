"""Opening model files."""

import json
from os import PathLike, fspath
from typing import Any

import numpy as np

from localdr import _core, _frames
from localdr._auto import AutoLWPLS
from localdr._base import Estimator
from localdr._classifier import LWFAClassifier, LWPCAClassifier, LWPCRClassifier, LWPLSClassifier
from localdr._local_estimator import LocalEstimator
from localdr._online import OnlineLWPLS
from localdr._principal_curve import PrincipalCurve
from localdr._principal_tree import PrincipalTree
from localdr._reciprocal_curves import ReciprocalCurves
from localdr._regressors import LWFA, LWPCA, LWPCR, LWPLS

# By the name of the C++ class.
_ESTIMATORS: dict[str, type[Estimator]] = {
    "AutoLWPLS": AutoLWPLS,
    "OnlineLWPLS": OnlineLWPLS,
    "PrincipalCurve": PrincipalCurve,
    "PrincipalTree": PrincipalTree,
    "ReciprocalCurves": ReciprocalCurves,
}
# These have one estimator for each method.
_BY_METHOD: dict[str, tuple[type[LocalEstimator], ...]] = {
    "LocalRegressor": (LWPLS, LWPCR, LWPCA, LWFA),
    "LocalClassifier": (LWPLSClassifier, LWPCRClassifier, LWPCAClassifier, LWFAClassifier),
}


def load(path: str | PathLike[str]) -> Any:
    """Open a model that an estimator's ``save``, or the C++ library, wrote. It runs no code.

    Returns the fitted estimator. A truncated, damaged or newer file raises a ValueError that says
    which. ``n_jobs`` and ``verbose`` belong to the machine, and are at their defaults.

    Examples
    --------
    >>> import localdr
    >>> localdr.LWPLS(1).fit([[0], [1], [2]], [1, 3, 5]).save("line.ldr")
    >>> localdr.load("line.ldr").predict([[1.5]]).round(6)
    array([4.])
    """
    data = _core.read_model_file(fspath(path))
    info = _core.model_info(data)
    if info.type in _BY_METHOD:
        model = getattr(_core, info.type)(data)
        kinds = {kind._method: kind for kind in _BY_METHOD[info.type]}
        kind: type[Estimator] = kinds[model.options.method.name]
    elif info.type in _ESTIMATORS:
        model, kind = getattr(_core, info.type)(data), _ESTIMATORS[info.type]
    else:
        raise ValueError(
            f"the model is a {info.type!r}, which is no estimator of this release of localdr"
        )

    estimator = kind(**kind._parameters_of(model))
    estimator._model = model
    estimator.n_features_in_ = model.n_features
    try:
        _restore_metadata(estimator, info.metadata)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"the model is damaged: {error}") from error
    return estimator


def _restore_metadata(estimator: Estimator, metadata: _core.Metadata) -> None:
    state = dict(json.loads(metadata.python or "{}"))
    outputs = getattr(estimator._model, "n_outputs", None)
    estimator._flat_y = outputs in (None, 1) and bool(state.get("flat_y", True))
    estimator._output_names = [str(name) for name in state.get("output_names", [])]
    if len(estimator._output_names) not in (0, outputs or len(estimator._output_names)):
        raise ValueError(f"it names {len(estimator._output_names)} of {outputs} outputs")
    if names := metadata.feature_names:
        if len(names) != estimator.n_features_in_:
            raise ValueError(f"it names {len(names)} of {estimator.n_features_in_} columns")
        estimator.feature_names_in_ = np.array(names, dtype=object)
    numbers = _frames.column_numbers(state.get("column_numbers", names))
    if numbers is not None and len(numbers) != estimator.n_features_in_:
        raise ValueError(f"it numbers {len(numbers)} of {estimator.n_features_in_} columns")
    estimator._column_numbers = numbers
    estimator._restore(state, metadata.class_labels)
