"""Data to try the methods on."""

from localdr.datasets._study import make_local_regression
from localdr.datasets._tecator import load_tecator

__all__ = ["load_tecator", "make_local_regression"]
