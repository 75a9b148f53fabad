from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]

class Execution:
    def __init__(self, n_jobs: int, report: Callable[[int, int], None] | None) -> None: ...

def build_config() -> dict[str, Any]: ...

# Model files

class Metadata:
    feature_names: list[str]
    class_labels: list[str]
    python: str
    def __init__(
        self, feature_names: Sequence[str], class_labels: Sequence[str], python: str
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
