"""AutoLWPLS.partial_fit: drift, typos, a second instrument, and files in mid-stream."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import localdr
import saved_models
from localdr import AutoLWPLS
from problems import assert_close, rmse, sheet

SEEDS = pytest.mark.parametrize("seed", range(2))
pytestmark = pytest.mark.filterwarnings("ignore::localdr.DataWarning")


def replay(model, X, y, coverages=(0.9,)):
    """Predicts each row and then learns it. Returns the predictions and the shares covered."""
    predictions, covered = [], []
    for x, value in zip(X[:, None], y, strict=True):
        predictions.append(model.predict(x)[0])
        bounds = [model.predict_interval(x, share) for share in coverages]
        covered.append([lower[0] <= value <= upper[0] for lower, upper in bounds])
        model.partial_fit(x, [value])
    return np.array(predictions), np.mean(covered, axis=0)


@SEEDS
def test_a_drifting_offset_is_tracked_and_the_intervals_hold(seed):
    X, y = sheet(seed, 700)
    rng = np.random.default_rng(seed)
    drift = np.maximum(np.arange(700) - 200, 0) / 200
    y += drift + 0.1 * drift * rng.standard_normal(700)
    model = AutoLWPLS().fit(X[:200], y[:200])
    frozen = rmse(model.predict(X[200:]), y[200:])
    predictions, covered = replay(model, X[200:], y[200:], (0.6, 0.9, 0.97))
    assert rmse(predictions, y[200:]) < 0.25 * frozen
    assert_close(covered, [0.6, 0.9, 0.97], 0.04)
    assert model.bias_ > 0.5


@SEEDS
def test_a_steady_process_loses_nothing(seed):
    X, y = sheet(seed, 550)
    model = AutoLWPLS().fit(X[:300], y[:300])
    frozen = rmse(model.predict(X[300:]), y[300:])
    assert model.bias_ == 0
    assert rmse(replay(model, X[300:], y[300:])[0], y[300:]) < 1.04 * frozen
    assert abs(model.bias_) < 0.06


def test_the_offset_is_in_predictions_intervals_and_intercept():
    X, y = sheet(0, 300)
    outputs = np.c_[y, -y]
    outputs[200:, 1] += 3
    model = AutoLWPLS().fit(X[:200], outputs[:200]).partial_fit(X[200:230], outputs[200:230])
    found, (lower, upper) = model.diagnose(X[230:]), model.predict_interval(X[230:])
    assert_close(model.bias_, [0, 3], 0.7)
    assert_close(found.prediction.mean(axis=0), outputs[230:].mean(axis=0), 0.15)
    assert (np.abs((lower + upper) / 2 - found.prediction) < (upper - lower) / 4).all()
    assert_close(
        np.einsum("ijk,ik->ij", found.coef, X[230:]) + found.intercept, found.prediction, 1e-9
    )
    widths = [
        np.subtract(*model.predict_interval(X[:1], c)[::-1]) for c in np.linspace(0.01, 0.999, 60)
    ]
    assert (np.diff(widths, axis=0) >= 0).all()


@pytest.mark.parametrize("shift", [0, 0.3])
def test_a_batch_has_no_order(shift):
    X, y = sheet(1, 260)
    y[200:] += shift
    model = AutoLWPLS().fit(X[:200], y[:200])
    one, other = (
        copy.copy(model).partial_fit(X[rows], y[rows])
        for rows in (np.arange(200, 260), 200 + np.argsort(y[200:]))
    )
    assert_close(one.predict_interval(X), other.predict_interval(X), 1e-9)
    assert_close(np.mean(one.predict(X[:200]) - y[:200]), shift, 0.08)


@SEEDS
@pytest.mark.parametrize("batch", [1, 40])
@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_new_products_correct_only_rows_like_them(seed, batch):
    X, y = sheet(seed, 1000)
    product = np.r_[np.zeros(500, int), np.arange(500) % 2 + 1]
    X += np.r_[np.zeros((1, 10)), 0.3 * np.eye(2, 10)][product]
    y += np.array([0, 0.8, -0.8])[product]
    model = AutoLWPLS().fit(X[:300], y[:300])
    before = rmse(model.predict(X[300:500]), y[300:500])
    for start in range(500, 540, batch):
        model.partial_fit(X[start : start + batch], y[start : start + batch])
    fresh = AutoLWPLS().fit(X[np.r_[:300, 500:540]], y[np.r_[:300, 500:540]])
    usual, new = (
        localdr.validate(model, X[rows], y[rows]) for rows in (np.r_[300:500], np.r_[540:1000])
    )
    assert usual.rmsep < 1.15 * max(before, rmse(fresh.predict(X[300:500]), y[300:500]))
    assert new.rmsep < 1.3 * rmse(fresh.predict(X[540:]), y[540:])
    assert usual.coverage > 0.8
    assert new.coverage > localdr.validate(fresh, X[540:], y[540:]).coverage - 0.05
    assert abs(model.bias_) < 0.05


@SEEDS
def test_equal_counts_are_no_scans(seed):
    X, signal = sheet(seed, 1100)
    rate = 0.2 * np.exp(np.tanh(signal))
    y = np.random.default_rng(seed).poisson(rate)
    model = AutoLWPLS().fit(X[:300], y[:300])
    before = rmse(model.predict(X[500:]), rate[500:])
    for row in range(300, 500):
        model.partial_fit(X[[row]], y[[row]])
    assert rmse(model.predict(X[500:]), rate[500:]) < 1.15 * before


@pytest.mark.parametrize("shifted", [10, 11, 20])
def test_a_tuning_soon_after_a_shift_keeps_it(shifted):
    X, y = sheet(0, 400)
    model = AutoLWPLS(5, max_samples=20).fit(X[:20], y[:20])
    for row in range(20, 20 + shifted):
        model.partial_fit(X[[row]], y[[row]] + 20)
    assert_close(np.mean(model.predict(X[100:]) - y[100:]), 20, 1)


def test_writers_take_turns_and_copies_are_independent():
    X, y = sheet(0, 400)
    model = localdr.LWPLS().fit(X[:50], y[:50])
    twin, before = copy.copy(model), model.predict(X[:5])
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda row: model.partial_fit(X[[row]], y[[row]]), range(50, 400)))
    assert sorted(model.training_data().y) == sorted(y)
    assert (twin.predict(X[:5]) == before).all()


def test_a_file_from_mid_stream_goes_on_learning():
    model = localdr.load(saved_models.FOLDER / "v2" / "spectra.ldr")
    X, y = model.training_data()[:2]
    assert X.shape == (21, 16)
    level = model.predict(X).mean()
    for rows in np.split(np.arange(21), 7) * 2:
        model.partial_fit(X[rows] + 1e-3, y[rows] + 6)
    assert_close(model.predict(X).mean() - level, 6, 1.5)


def test_a_typo_and_a_missing_reference_do_no_harm():
    X, y = sheet(0, 300)
    typed, missing = y.copy(), y.copy()
    typed[220], missing[220] = -999, np.nan
    models = [AutoLWPLS().fit(X[:200], y[:200]) for _ in range(2)]
    results = [
        replay(m, X[200:], v[200:])[0] for m, v in zip(models, (typed, missing), strict=True)
    ]
    assert_close(*results, 1e-9)
    assert [each.row for each in models[0].outliers_] == [220]


def test_further_scans_of_a_sample_are_learnt_but_not_scored():
    X, y = sheet(0, 201)
    once = AutoLWPLS().fit(X[:200], y[:200])
    thrice = copy.copy(once)
    for model in once, thrice, thrice, thrice:
        model.partial_fit(X[[200]], y[[200]] + 0.3)
    assert thrice.bias_ == once.bias_ != 0
    assert thrice.n_samples_fit_ == 203
    X, y = sheet(0, 205)
    once = AutoLWPLS().fit(X[:200], y[:200])
    in_turn, rows = copy.copy(once), np.arange(200, 205)
    for model in once, in_turn, in_turn:
        model.partial_fit(X[rows], y[rows], groups=rows)
    assert in_turn.bias_ == once.bias_


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_ten_standards_move_it_to_a_second_instrument():
    meat = localdr.datasets.load_tecator()

    def second(X):
        return 1.02 * X + 0.012 * np.sin(np.arange(100) / 6)

    model = AutoLWPLS().fit(meat.X_train, meat.y_train)
    errors = model.predict(second(meat.X_test)) - meat.y_test
    assert abs(errors.mean()) > errors.std()  # the second instrument mostly shifts the results
    model.partial_fit(second(meat.X_train[::18]), meat.y_train[::18])
    assert model.outliers_ == []
    report = localdr.validate(model, second(meat.X_test), meat.y_test)
    assert report.rmsep < 1.3 * errors.std()
    assert report.coverage > 0.76  # three standard errors below 0.9, on 43 rows


@pytest.mark.parametrize("max_samples", [None, 50])
def test_a_saved_model_goes_on_exactly(max_samples, tmp_path):
    X, y = sheet(2, 200)
    y[70:] += 5
    model = AutoLWPLS(5, max_samples=max_samples).fit(X[:60], y[:60])
    for start in range(60, 200, 7):
        model.save(tmp_path / "model.ldr")
        both = model, localdr.load(tmp_path / "model.ldr")
        rows = slice(start, start + 7)
        results = [replay(each, X[rows], y[rows]) for each in both]
        assert (results[0][0] == results[1][0]).all()
        assert np.array_equal(*(each.predict_interval(X[:5]) for each in both))
    assert model.n_samples_fit_ == (max_samples or 200)
    assert np.isfinite(model.cv_predictions_[150 if max_samples else 100])


@pytest.mark.parametrize(("max_samples", "batch"), [(None, 1), (None, 250), (100, 1), (100, 99)])
def test_a_shift_survives_tuning_again(max_samples, batch):
    X, y = sheet(3, 650)
    model = AutoLWPLS(max_samples=max_samples).fit(X[:100], y[:100])
    usual, given = rmse(model.predict(X[350:]), y[350:]), y + 5 * (np.arange(650) >= 100)
    given[300] = 700
    for start in range(100, 350, batch):
        rows = slice(start, min(start + batch, 350))
        model.partial_fit(X[rows], given[rows])
        if rows.stop > 130 and start % 5 == 0:
            report = localdr.validate(model, X[350:], given[350:])
            assert report.rmsep < 1.6 * usual
            assert report.coverage > 0.7
    assert [(each.row, each.value) for each in model.outliers_] == [(300, pytest.approx(700))]
    assert np.nanmedian(np.abs(model.cv_predictions_ - given[:350])) < usual


def test_scans_of_one_mistyped_sample_are_no_company_for_each_other():
    X, y = sheet(0, 201)
    model = AutoLWPLS().fit(X[:200], y[:200])
    model.partial_fit(X[[200] * 3], [215, 216, 214], groups=["lot 7"] * 3)
    assert ([each.row for each in model.outliers_], model.bias_) == ([200, 201, 202], 0)


def test_rows_without_references_and_one_long_group_do_not_jam_a_window():
    X, y = sheet(0, 400)
    model = AutoLWPLS(max_samples=60).fit(X[:60], y[:60])
    before = model.predict(X)
    assert (model.partial_fit(X, y * np.nan).predict(X) == before).all()
    model.partial_fit(X[60:300], y[60:300] + 1, groups=["campaign"] * 240)
    assert rmse(model.predict(X[300:]), y[300:] + 1) < 1.5 * rmse(before[300:], y[300:])


def test_a_window_keeps_the_size_flat():
    X, y = sheet(0, 900)
    model = AutoLWPLS(4, max_samples=100).fit(X[:100], y[:100])
    sizes = [
        len(pickle.dumps(model.partial_fit(X[i : i + 20], y[i : i + 20])))
        for i in range(100, 900, 20)
    ]
    assert max(sizes[20:]) < 1.3 * max(sizes[:20])
    assert model.kneighbors(X[:9]).indices.min() >= 800


def test_tuning_again_keeps_the_groups():
    X, y = sheet(0, 120)
    lots = np.arange(120) // 4
    model = AutoLWPLS().partial_fit(X[:60], y[:60], groups=lots[:60])
    model.partial_fit(X[60:], y[60:], groups=lots[60:])
    assert (model.groups_ == lots).all()
    assert (model.cv_predictions_ == AutoLWPLS().fit(X, y, groups=lots).cv_predictions_).all()


def test_a_refused_batch_changes_nothing():
    X, y = sheet(0, 100)
    model = AutoLWPLS().fit(X[:80], y[:80]).partial_fit(X[80:90], y[80:90])
    before = pickle.dumps(model)
    for arguments in [
        (X[:, :3], y),
        (X[90:], np.r_[y[91:], np.inf]),
        (X[90:], y[90:], -np.ones(10)),
    ]:
        with pytest.raises(ValueError, match=r"features|infinity|negative"):
            model.partial_fit(*arguments)
        assert pickle.dumps(model) == before
    with pytest.raises(ValueError, match="parameters have changed"):
        model.set_params(max_samples=50).partial_fit(X, y)


def test_a_version_1_file_can_be_updated():
    model = localdr.load(saved_models.FOLDER / "v1" / "auto.ldr")
    queries = saved_models.queries()
    shifted = model.predict(queries) + 2
    for step in range(12):  # far enough to tune again
        model.partial_fit(queries + 0.01 * step, shifted + 0.001 * step)
    assert_close(model.predict(queries), shifted, 0.5)
    assert model.n_samples_fit_ == 60


@pytest.mark.parametrize("seed", range(4))
def test_a_drift_that_no_input_shows_is_taken_out_before_tuning_again(seed):
    rng = np.random.default_rng(seed)
    hours = 4 * np.arange(420)
    state = np.sin(hours[:, None] / [7, 17, 41] + [0, 1, 2])
    X = state @ rng.normal(size=(3, 12)) + rng.normal(0, 0.05, (420, 12))
    y = np.exp(state[:, 0]) + state[:, 1] * state[:, 2] - hours / 2000 + rng.normal(0, 0.05, 420)
    model = AutoLWPLS().fit(X[:200], y[:200])
    first = model.cv_rmse_
    replay(model, X[200:], y[200:])
    # Left in the references, twice the drift would raise the held-out error.
    assert model.cv_rmse_ < first
