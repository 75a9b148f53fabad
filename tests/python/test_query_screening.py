"""A wrong reading in a query becomes a gap. Any other unusual query is left as it is."""

import warnings

import numpy as np
import pandas as pd
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS, DataWarning, ExtrapolationWarning
from problems import assert_close, sheet

MEAT = localdr.datasets.load_tecator()


@pytest.fixture(scope="module", params=[LWPLS(), AutoLWPLS(preprocess=None)], ids=repr)
def model(request):
    return request.param.fit(MEAT.X_train, MEAT.y_train)


@pytest.mark.parametrize("columns", [[0], [37], [12, 80], [50, 51, 52]])
def test_spikes_are_as_if_missing(model, columns):
    spiked, gappy = MEAT.X_test.copy(), MEAT.X_test.copy()
    spiked[:, columns] += 0.5
    gappy[:, columns] = np.nan
    with pytest.warns(DataWarning, match=f"row 0 has .* in column {columns[0]} of X") as caught:
        predicted = model.predict(spiked)
    assert len(caught) == 1
    assert (predicted == model.predict(gappy)).all()
    assert (model.diagnose(spiked).n_missing == len(columns)).all()
    assert (model.kneighbors(spiked).indices == model.kneighbors(gappy).indices).all()
    assert_close(model.local_model(spiked[0]).center, model.local_model(gappy[0]).center, 0)


def test_a_result_does_not_depend_on_its_batch(model):
    queries = MEAT.X_test.copy()
    queries[::3, 20] = -9999
    queries[::4, 70] = np.nan
    together = model.diagnose(queries)
    assert together.n_missing.tolist() == [(i % 3 == 0) + (i % 4 == 0) for i in range(43)]
    alone = [model.diagnose(row[None]).prediction[0] for row in queries]
    assert together.prediction.tolist() == alone


def test_a_new_band_is_left_and_out_of_domain(model):
    found = model.diagnose(MEAT.X_test + 0.1 * np.exp(-(((np.arange(100) - 40) / 3) ** 2)))
    assert not found.n_missing.any()
    assert not found.in_domain.any()


def test_a_moved_set_point_is_left_and_a_code_there_is_not():
    X, y = sheet(0)
    X[:, 0] = np.random.default_rng(1).normal(80, 0.1, 400)
    fitted = LWPLS().fit(X[:300], y[:300])
    X[300:, 0] = 120
    with pytest.warns(ExtrapolationWarning):
        fitted.predict(X[300:])
    assert not fitted.diagnose(X[300:]).n_missing.any()
    X[300:, 0] = -9999
    assert fitted.diagnose(X[300:]).n_missing.all()


@pytest.mark.parametrize("seed", range(3))
def test_a_moved_set_point_beside_a_spectrum_is_left(seed):
    heat = np.random.default_rng(seed).normal(20, 0.1, 172)
    fitted = LWPLS(10).fit(np.c_[MEAT.X_train, heat], MEAT.y_train)
    found = fitted.diagnose(np.c_[MEAT.X_test, np.full(43, 25)])
    assert not found.n_missing.any()
    assert not found.in_domain.any()


def test_two_readings_that_contradict_only_each_other_are_left():
    X, y = sheet(0)
    twins = np.random.default_rng(1).normal(size=(400, 1)) + 0.01 * sheet(2, p=2)[0]
    fitted = LWPLS().fit(np.c_[X, twins], y)
    found = fitted.diagnose(np.c_[X, np.tile([1.0, -1.0], (400, 1))])
    assert not found.n_missing.any()
    assert not found.in_domain.any()


def test_a_level_that_was_never_seen_is_left():
    X, y = sheet(0)
    fitted = LWPLS().fit(np.c_[X, np.eye(3)[np.arange(400) % 3]], y)
    assert not fitted.diagnose(np.c_[X, np.zeros((400, 3))]).n_missing.any()


def test_the_warning_uses_the_frames_labels():
    X, y = sheet(0)
    frame = pd.DataFrame(X, [f"lot {i}" for i in range(400)]).add_prefix("T")
    fitted = localdr.LWPLSClassifier().fit(frame[:300], y[:300] > 0)
    frame.loc["lot 302", "T4"] = 500
    with pytest.warns(DataWarning, match=r"row 2 \('lot 302'\) has 500 in column 'T4' of X"):
        fitted.predict_proba(frame[300:])


def test_keep_repairs_nothing_and_the_file_remembers_it(tmp_path):
    LWPLS(outliers="keep").fit(MEAT.X_train, MEAT.y_train).save(tmp_path / "kept.ldr")
    kept, spiked = localdr.load(tmp_path / "kept.ldr"), MEAT.X_test + 0.5 * (np.arange(100) == 9)
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        warnings.simplefilter("ignore", ExtrapolationWarning)
        kept.predict(spiked)
    assert not kept.diagnose(spiked).n_missing.any()
