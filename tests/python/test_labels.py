"""The labels of columns and rows are checked."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS
from problems import sheet

X, y = sheet(0, 60, 5)
WAVELENGTHS = np.linspace(850, 858.1, 5)


@pytest.mark.parametrize("labels", [WAVELENGTHS, WAVELENGTHS.astype(str)], ids=["numbers", "text"])
@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS, localdr.LWPLSClassifier])
def test_wavelengths_must_match_to_rounding(estimator, labels, tmp_path):
    frame = pd.DataFrame(X, columns=labels)
    estimator().fit(frame, y > 0).save(tmp_path / "model.ldr")
    model = localdr.load(tmp_path / "model.ldr")
    rounded = frame.set_axis(WAVELENGTHS.astype(np.float32), axis=1)
    assert (model.predict(rounded) == model.predict(frame)).all()
    with pytest.raises(
        ValueError, match=r"column 0 of X is labelled 858\.1, but was fitted as 850"
    ):
        model.predict(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="column 0 of X is labelled 851"):
        model.predict(frame.set_axis(WAVELENGTHS + 1, axis=1))


def test_positions_are_no_labels():
    model = LWPLS().fit(pd.DataFrame(X, columns=WAVELENGTHS), y)
    assert (model.predict(pd.DataFrame(X)) == model.predict(X)).all()


@pytest.mark.parametrize("name", ["y", "sample_weight", "groups"])
def test_an_index_in_another_order_is_refused(name):
    arguments = {"y": y} | {name: pd.Series(np.arange(1, 61))[::-1]}
    with pytest.raises(ValueError, match=rf"pass {name}\.loc\[X\.index\]"):
        LWPLS().fit(pd.DataFrame(X), **arguments)


@pytest.mark.parametrize("estimator", [localdr.OnlineLWPLS, localdr.ReciprocalCurves])
def test_the_other_estimators_check_the_index_too(estimator):
    with pytest.raises(ValueError, match="different orders"):
        estimator().fit(pd.DataFrame(X), pd.Series(y)[::-1])


def test_an_unrelated_index_pairs_by_position():
    model = LWPLS().fit(pd.DataFrame(X), pd.Series(y, np.arange(100, 160)))
    assert (model.predict(X) == LWPLS().fit(X, y).predict(X)).all()


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("origin", [datetime.timedelta(0), datetime.datetime(2020, 1, 1)])
def test_dates_and_durations_are_refused(column, origin):
    values = column([None] + [origin + datetime.timedelta(hours=i) for i in range(59)])
    with pytest.raises(ValueError, match="dates or durations"):
        LWPLS().fit(X, values)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_output_names_are_the_column_names(frame):
    model = LWPLS().fit(X, frame({"fat": y, "water": -y}))
    with pytest.raises(ValueError, match=r"y must have the columns \['fat', 'water'\]"):
        model.partial_fit(X, frame({"water": -y, "fat": y}))
