"""Regression and curves for data that is high-dimensional overall but low-dimensional locally."""

from localdr._build import build_config, get_cmake_dir
from localdr._warnings import ExtrapolationWarning

__version__: str = build_config()["version"]

__all__ = [
    "ExtrapolationWarning",
    "build_config",
    "get_cmake_dir",
]
