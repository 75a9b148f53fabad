"""The labels of columns and rows are checked."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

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
    assert (model.predict(frame.iloc[:, ::-1]) == model.predict(frame)).all()
    with pytest.raises(
        ValueError, match=r"lacks the fitted column '850\.0', and has a column '851"
    ):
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


FRAMES = {
    "pandas": lambda values, names: pd.DataFrame(values, columns=names),
    "MultiIndex": lambda values, names: pd.DataFrame(
        values, columns=pd.MultiIndex.from_product([["plant"], names])
    ),
    "polars": lambda values, names: pl.DataFrame(values, schema=names, orient="row"),
    "table": lambda values, names: pa.table(list(values.T.copy()), names),
    "batch": lambda values, names: pa.record_batch(list(values.T.copy()), names),
    "xarray": lambda values, names: xr.DataArray(values, {"tag": names}, ("index", "tag")),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize(
    ("estimator", "call"),
    [
        (LWPLS, "predict"),
        (localdr.OnlineLWPLS, "predict"),
        (localdr.ReciprocalCurves, "predict"),
        (localdr.PrincipalCurve, "transform"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_every_estimator_realigns_every_frame(estimator, call, frame, tmp_path):
    names = list("abcde")
    estimator().fit(frame(X, names), y).save(tmp_path / "model.ldr")
    answer = getattr(localdr.load(tmp_path / "model.ldr"), call)
    assert (answer(frame(X[:, ::-1], names[::-1])) == answer(X)).all()
    assert (answer(frame(X, names)) == answer(X)).all()
    with pytest.raises(ValueError, match=r"lacks the fitted column '.*c', and has a column '.*z'"):
        answer(frame(X, list("abzde")))


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_outputs_are_realigned_and_named(frame):
    Y = np.c_[y, 5 - y]
    model = LWPLS().fit(X[:40], frame(Y[:40], ["fat", "water"]))
    model.partial_fit(X[40:], frame(Y[40:, ::-1], ["water", "fat"]))
    assert (model.training_data().y == Y).all()
    assert model.score(X, frame(Y[:, ::-1], ["water", "fat"])) == model.score(X, Y)
    assert next(iter(model.diagnose(X).as_dict())).endswith("fat")
    with pytest.raises(ValueError, match="y lacks the fitted column"):
        model.partial_fit(X, frame(Y, ["fat", "salt"]))


def test_default_labels_in_another_order_are_realigned():
    frame = pd.DataFrame(X)
    model = LWPLS().fit(frame, y)
    assert (model.predict(frame[[4, 2, 0, 1, 3]]) == model.predict(X)).all()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_text_in_a_cell_is_named(frame):
    columns = {"a": X[:, 0], "lead": [*map(str, X[:59, 1]), "<0.5"]}
    with pytest.raises(ValueError, match=r"'<0\.5' in row 59, column 'lead'"):
        LWPLS().fit(frame(columns), y)


@pytest.mark.parametrize("convert", [pd.Series, np.array, list, lambda days: days.date])
def test_dates_serve_as_groups(convert):
    days = pd.date_range("2020-01-01", periods=20).repeat(3)
    assert (LWPLS().fit(X, y, groups=convert(days)).groups_ == np.arange(60) // 3).all()


@pytest.mark.parametrize(
    ("fitted", "given", "message"),
    [
        (["TI1001", "TI2001", "TI3001"], ["TI1007", "TI2001", "TI3001"], "lacks the fitted"),
        (["a", "a", "b"], ["b", "a", "a"], "several are labelled 'a'"),
    ],
)
def test_labels_that_only_look_right_are_refused(fitted, given, message):
    model = LWPLS().fit(pd.DataFrame(X[:, :3], columns=fitted), y)
    with pytest.raises(ValueError, match=message):
        model.predict(pd.DataFrame(X[:, :3], columns=given))
