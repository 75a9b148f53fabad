"""The Tecator meat spectra."""

from pathlib import Path

import numpy as np
from sklearn.utils import Bunch

from localdr import _arguments as check

_FOLDER = Path(__file__).parent
_TRAINING_ROWS = 172
_TARGETS: dict[str, int | slice] = {"water": 0, "fat": 1, "protein": 2, "all": slice(0, 3)}


def load_tecator(target: str = "fat") -> Bunch:
    """Load 215 near-infrared spectra of meat, split as usual into 172 and 43.

    They were recorded on a Tecator Infratec Food and Feed Analyzer. ``DESCR`` has the credit and
    the permission note.

    Parameters
    ----------
    target : {"fat", "water", "protein", "all"}
        In per cent. "all" gives three columns: water, fat and protein.

    Returns
    -------
    Bunch
        ``X_train``, ``y_train``, ``X_test``, ``y_test``, ``wavelengths`` (nm) and ``DESCR``.

    Examples
    --------
    >>> from localdr.datasets import load_tecator
    >>> load_tecator().X_train.shape
    (172, 100)
    """
    columns = check.choice("target", target, _TARGETS)
    table = np.loadtxt(_FOLDER / "tecator.csv", delimiter=",", skiprows=1)
    X, y = table[:, 3:].copy(), table[:, columns].copy()
    return Bunch(
        X_train=X[:_TRAINING_ROWS],
        y_train=y[:_TRAINING_ROWS],
        X_test=X[_TRAINING_ROWS:],
        y_test=y[_TRAINING_ROWS:],
        wavelengths=np.linspace(850, 1050, X.shape[1]),
        DESCR=(_FOLDER / "TECATOR.txt").read_text(encoding="utf-8"),
    )
