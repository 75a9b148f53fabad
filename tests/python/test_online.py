"""OnlineLWPLS: what it learns from a stream, and its Python interface."""

import copy
import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from localdr import OnlineLWPLS, load

NOISE = 0.05


def truth(X):
    return np.sin(2 * X[:, 0]) * X[:, 1] + np.cos(X[:, 0] + X[:, 2])


def stream(rows, seed=0, shift=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (rows, 3)) + np.array([shift, 0, 0])
    return X, rng.normal(truth(X), NOISE)


def resting(rows, jitter):
    rng = np.random.default_rng(1)
    X = rng.normal(0.3, jitter, (rows, 3))
    return X, rng.normal(truth(X), NOISE)


X, y = stream(8000)
QUERIES, NOISY = stream(1000, seed=2)


def nmse(predicted, expected):
    return np.mean((predicted - expected) ** 2) / np.var(expected)


def error(model, queries=QUERIES):
    return nmse(model.predict(queries), truth(queries))


def state(model):
    return pickle.dumps(model._model)


@pytest.fixture(scope="module")
def model():
    return OnlineLWPLS().fit(X, y)


@pytest.mark.parametrize("noise", [0, 0.1, 0.5])
def test_fit_learns_a_sorted_table(noise):
    inputs = np.linspace(0, 6, 3000)[:, None]
    wave = np.sin(2 * inputs[:, 0])
    readings = np.random.default_rng(0).normal(wave, noise)
    readings[50::100] = -9999
    model = OnlineLWPLS().fit(inputs, readings)
    assert nmse(model.predict(inputs), wave) < 0.001 + noise**2 / 25
    assert model.n_samples_seen_ == len(inputs)


def test_fit_does_not_take_groups_of_rows_for_changes():
    group = np.arange(len(X)) // 2000
    inputs = np.c_[X, group]
    model = OnlineLWPLS().fit(inputs, y + 10 * (group % 2))
    assert nmse(model.predict(inputs) - 10 * (group % 2), truth(X)) < 0.05


@pytest.mark.parametrize("rows", [1000, 3000, 30_000])
def test_one_sweep_is_learned_from_end_to_end(rows):
    inputs = np.linspace(0, 6, rows)[:, None]
    wave = np.sin(2 * inputs[:, 0])
    model = OnlineLWPLS().partial_fit(inputs, np.random.default_rng(0).normal(wave, 0.02))
    for part in np.split(model.predict(inputs) - wave, 10):
        assert np.sqrt(np.mean(part**2)) < 0.1 * wave.std()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("grades", "length"), [(2, 1000), (10, 600), (10, 100)])
@pytest.mark.parametrize("continuous", [False, True])
def test_a_switch_of_grade_is_no_change(grades, length, continuous, seed):
    rng = np.random.default_rng(seed)
    time = np.arange(6000)
    inputs = 1.5 * np.sin(np.outer(time / 5, [1, 2**0.5, 0.2])) if continuous else X[time]
    grade, effects = time // length % grades, rng.normal(0, 5, grades)
    inputs, expected = np.c_[inputs, grade], truth(inputs) + effects[grade]
    model = OnlineLWPLS().partial_fit(inputs, rng.normal(expected, NOISE))
    assert model.n_changes_ == 0
    assert nmse(model.predict(inputs), expected) < 0.02


def test_a_change_long_after_a_switch_is_found():
    grade = np.arange(len(X)) >= 2000
    targets = y + 3 * grade + 5 * (np.arange(len(X)) >= 6000)
    assert OnlineLWPLS().fit(np.c_[X, grade], targets).n_changes_ == 1


@pytest.mark.parametrize("kind", ["exponential", "lognormal", "mostly zero"])
def test_skewed_noise_does_not_bias_the_mean(kind):
    rng, shape = np.random.default_rng(0), (6, len(X))
    streams = {
        "exponential": rng.exponential(1, shape),
        "lognormal": rng.lognormal(0, 1, shape),
        "mostly zero": (rng.random(shape) < 0.1) * rng.gamma(2, 500, shape),
    }[kind]
    predicted = [OnlineLWPLS().fit(X, noise).predict(QUERIES) for noise in streams]
    assert np.mean(predicted) == pytest.approx(streams.mean(), rel=0.05)


@pytest.mark.parametrize("size", [10, 30])
def test_spikes_on_one_side_are_no_long_tail(size, model):
    spikes = size * (np.random.default_rng(0).random(len(X)) < 0.01)
    spikes[:300] = 0
    assert error(OnlineLWPLS().fit(X, y + spikes)) < 1.5 * error(model)


def test_a_rare_flag_with_a_huge_effect_is_learned():
    flag = np.random.default_rng(0).random(len(X)) < 0.03
    flag[:100] = False
    model = OnlineLWPLS().fit(np.c_[X, flag], y + 50 * flag)
    assert nmse(model.predict(np.c_[QUERIES, np.ones(1000)]) - 50, truth(QUERIES)) < 0.5


def expected_failures(estimator):
    reason = "one pass depends on the order of the rows, and scores a repeated row twice"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [OnlineLWPLS(), OnlineLWPLS(max_fields=16, half_life=500)],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


# What it learns


def test_one_pass_predicts_better_than_the_noise(model):
    assert error(model) * truth(QUERIES).var() < NOISE**2 / 2


def test_a_linear_map_gives_its_matrix():
    matrix = np.array([[1, -2, 3], [0, 50, 0]])
    model = OnlineLWPLS().fit(X, X @ matrix.T + 7)
    for x in QUERIES[:20]:
        np.testing.assert_allclose(model.jacobian(x), matrix, atol=0.05)


def test_one_field_is_close_to_least_squares():
    targets = X @ [1, -2, 3] + X[:, 0] ** 2
    solution = np.linalg.lstsq(np.c_[X, np.ones(len(X))], targets, rcond=None)[0]
    predicted = OnlineLWPLS(max_fields=1).fit(X, targets).predict(QUERIES)
    assert nmse(predicted, QUERIES @ solution[:3] + solution[3]) < 1e-4


def test_it_finds_two_relevant_directions_among_twenty():
    """The cross of the LWPR paper, rotated into 10 inputs, with 10 more of pure noise."""
    rng = np.random.default_rng(0)
    a, b = plane = rng.uniform(-1, 1, (2, 21000))
    cross = np.max([np.exp(-10 * a**2), np.exp(-50 * b**2), 1.25 * np.exp(-5 * (a**2 + b**2))], 0)
    rotation = np.linalg.qr(rng.normal(size=(10, 2)))[0]
    inputs = np.c_[(rotation @ plane).T, rng.normal(0, 0.05, (21000, 10))]
    model = OnlineLWPLS().fit(inputs[1000:], rng.normal(cross[1000:], 0.1))
    assert nmse(model.predict(inputs[:1000]), cross[:1000]) < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_product_of_two_inputs_among_thirty(seed):
    """No input has a linear effect that could point to it."""
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-1.5, 1.5, (8000, 30))
    target = np.sin(2 * inputs[:, 3]) * inputs[:, 17]
    model = OnlineLWPLS().fit(inputs[1000:], rng.normal(target[1000:], 0.1))
    assert nmse(model.predict(inputs[:1000]), target[:1000]) < 0.25


def test_units_and_offsets_do_not_matter(model):
    scale, offset = np.array([1e-9, 1, 1e12]), np.array([0, 1e5, 0])
    other = OnlineLWPLS().fit(X * scale + offset, 1e-20 * y)
    assert nmse(1e20 * other.predict(QUERIES * scale + offset), model.predict(QUERIES)) < 1e-6


def test_given_scales_are_used(model):
    assert error(OnlineLWPLS(input_scale=X.std(axis=0)).fit(X, y)) < 2 * error(model)
    assert error(OnlineLWPLS(input_scale=[1e6, 1, 1]).fit(X, y)) > 0.5


def test_constant_and_repeated_columns():
    def widen(X, constant=4.0):
        return np.c_[X, X, np.full(len(X), constant)]

    model = OnlineLWPLS().fit(widen(X), np.c_[y, np.full(len(y), 0.1)])
    mean, std = model.predict(widen(QUERIES), return_std=True)
    assert nmse(mean[:, 0], truth(QUERIES)) < 0.003
    assert (mean[:, 1] == 0.1).all()
    assert model.predict(widen(QUERIES, 5.0), return_std=True)[1][:, 0].min() > std[:, 0].max()


@pytest.mark.parametrize(("row", "column"), [(0, 0), (1, 2), (30, 0), (4000, 1), (0, 3), (4000, 3)])
@pytest.mark.parametrize("value", [1e4, -1e70])
def test_one_glitch_does_not_ruin_the_model(row, column, value, model):
    samples = np.c_[X, y]
    samples[row, column] = value
    assert error(OnlineLWPLS().fit(samples[:, :3], samples[:, 3])) < 3 * error(model)


def error_with(rows, columns, values, rest=0, **options):
    samples = np.c_[X, y]
    samples[:rest] = 0
    samples[rows, columns] = values
    return error(OnlineLWPLS(**options).fit(samples[:, :3], samples[:, 3]))


@pytest.mark.parametrize("column", [0, 3])
@pytest.mark.parametrize("count", [5, 10, 60])
@pytest.mark.parametrize("value", [999, -1e6])
def test_glitches_do_not_make_way_for_more(column, count, value, model):
    assert error_with(np.linspace(500, 7500, count, dtype=int), column, value) < 1.5 * error(model)


@pytest.mark.parametrize("column", [0, 3])
@pytest.mark.parametrize("row", [0, 3, 50, 99, 105])
def test_a_glitch_in_a_column_that_has_been_constant(row, column, model):
    assert error_with(row, column, 1e6, rest=100) < 2 * error(model)


@pytest.mark.parametrize(
    ("columns", "length", "value"),
    [(0, 9, 1e6), (0, 200, 30), (0, 2000, 1e6), (0, 2000, -1e70), (3, 32, 1e6), (..., 32, 1e6)],
)
def test_a_stuck_sensor_costs_only_its_samples(columns, length, value, model):
    assert error_with(slice(3000, 3000 + length), columns, value) < 2 * error(model)


@pytest.mark.parametrize("half_life", [None, 2000])
def test_a_burst_of_wild_inputs_costs_only_its_samples(half_life, model):
    garbage = np.random.default_rng(0).normal(0, 1e6, 500)
    assert error_with(slice(3000, 3500), 0, garbage, half_life=half_life) < 2 * error(model)


def test_a_far_region_is_not_taken_for_a_glitch(model):
    shift = np.array([1000, 0, 0])
    both = OnlineLWPLS().fit(X, y).partial_fit(X[:4000] + shift, -y[:4000])
    mean, std = both.predict(QUERIES + shift, return_std=True)
    assert nmse(-mean, truth(QUERIES)) < 0.01
    assert np.median(std) < 4 * NOISE
    assert error(both) < 2 * error(model)


def test_a_wider_range_is_not_taken_for_a_glitch():
    assert error(OnlineLWPLS().fit(X[:2000] / 1000, y[:2000]).partial_fit(X, y)) < 0.02


def test_a_lasting_jump_of_the_output_is_learned():
    model = OnlineLWPLS(half_life=200).fit(X[:2000], y[:2000]).partial_fit(X, y + 1000)
    assert nmse(model.predict(QUERIES) - 1000, truth(QUERIES)) < 0.1


def test_a_switch_that_was_off_at_first_is_learned():
    switch = np.arange(len(X)) % 20 == 19
    model = OnlineLWPLS().fit(np.c_[X, switch], y + 3 * switch)
    assert nmse(model.predict(np.c_[QUERIES, np.ones(1000)]) - 3, truth(QUERIES)) < 0.1


def test_resuming_amid_glitches_changes_no_bit():
    samples = np.c_[X, y][:600]
    samples[:70] = 0
    samples[200:240, 3] = 1e4
    samples[300:320, 0] += 1e3
    samples[400:, 1] *= 1e3
    model = OnlineLWPLS(30)
    for sample in samples:
        model.update(sample[:3], sample[3])
        model = pickle.loads(pickle.dumps(model))
    assert state(model) == state(OnlineLWPLS(30).fit(samples[:, :3], samples[:, 3]))


def test_a_rare_tall_peak_is_not_taken_for_a_glitch():
    def peak(X):
        return 1e4 * np.exp(-50 * np.sum(X[:, :2] ** 2, axis=1))

    model = OnlineLWPLS().fit(X[:, :2], peak(X) + y - truth(X))
    assert nmse(model.predict(QUERIES[:, :2] / 5), peak(QUERIES / 5)) < 0.2


# Long streams


@pytest.mark.parametrize("half_life", [None, 2000])
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_a_long_rest_erases_nothing(half_life, jitter):
    model = OnlineLWPLS(256, half_life).fit(X, y)
    before = error(model)
    model.partial_fit(*resting(100_000, jitter))
    assert error(model) < 1.5 * before
    assert np.isfinite(model.predict(QUERIES, return_std=True)[1]).all()
    assert model.n_fields_ == 256


@pytest.mark.parametrize("jitter", [0, 1e-6, 0.01])
def test_it_learns_after_starting_at_rest(jitter):
    assert error(OnlineLWPLS().fit(*resting(10_000, jitter)).partial_fit(X, y)) < 0.005


def test_a_full_model_learns_a_new_region_in_the_same_memory():
    model = OnlineLWPLS(max_fields=256).fit(X, y)
    size = len(state(model))
    elsewhere = stream(1000, seed=3, shift=6)[0]
    assert model.n_fields_ == 256
    assert error(model, elsewhere) > 0.5
    model.partial_fit(*stream(10_000, seed=4, shift=6))
    assert error(model, elsewhere) < 0.05
    assert error(model) < 0.05
    assert len(state(model)) == size


def test_forgetting_follows_a_slow_drift():
    drifting = y - np.linspace(1, 0, len(y))
    assert error(OnlineLWPLS(half_life=500).fit(X, drifting)) < 0.03
    assert error(OnlineLWPLS().fit(X, drifting)) > 0.08


@pytest.mark.parametrize("seed", range(30))
def test_wild_streams_stay_finite_and_resume(seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = rng.integers(1, 12, 2)
    model = OnlineLWPLS(int(rng.integers(1, 100)), [None, 1, 30][seed % 3])
    for _ in range(8):
        scales = 10.0 ** rng.uniform(-100, 70, inputs + outputs) * (rng.random() < 0.8)
        samples = rng.normal(size=(rng.integers(1, 400), inputs + outputs)) * scales
        weights = 10.0 ** rng.uniform(-29, 30, len(samples)) if seed % 2 else None
        model.partial_fit(samples[:, :inputs], samples[:, inputs:], weights)
        mean, std = model.predict(samples[:, :inputs], return_std=True)
        assert np.isfinite(mean).all()
        assert np.isfinite(std).all() or model.n_samples_seen_ == 1
        assert np.isfinite(model.jacobian(samples[0, :inputs])).all()
        assert np.isfinite(model.feedforward(samples[0, :inputs])).all()
        assert model.n_skipped_ < model.n_samples_seen_
        assert state(pickle.loads(pickle.dumps(model))) == state(model)


# Standard deviation and Jacobian


def test_two_standard_deviations_cover_most_errors(model):
    mean, std = model.predict(QUERIES, return_std=True)
    assert 0.9 < np.mean(np.abs(mean - NOISY) < 2 * std) < 0.995


def test_far_away_the_mean_is_bounded_and_the_deviation_grows(model):
    ray = np.outer([1, 3, 10, 1e3, 1e30, 1e308], [1, 1, -1])
    mean, std = model.predict(ray, return_std=True)
    assert (np.abs(mean) < 2 * np.abs(y).max()).all()
    assert (np.diff(std) > 0).all()
    assert y.std() < std[2] < std[-1] < np.inf
    assert np.isfinite(model.jacobian(ray[-1])).all()


@pytest.mark.parametrize("spread", [1, 2, 20])
@pytest.mark.parametrize("half_life", [None, 1000])
def test_jacobian_matches_finite_differences(spread, half_life):
    model = OnlineLWPLS(half_life=half_life).fit(X[:3000], np.c_[y, X[:, 1] ** 2][:3000])
    steps = 1e-7 * np.eye(3)
    for x in spread * QUERIES[:100]:
        differences = (model.predict(x + steps) - model.predict(x - steps)).T / 2e-7
        np.testing.assert_allclose(model.jacobian(x), differences, atol=1e-5)


# Sample weights


def test_one_field_is_close_to_weighted_least_squares():
    targets = X @ [1, -2, 3] + X[:, 0] ** 2
    weights = np.exp(X[:, 0])
    design = np.sqrt(weights)[:, None] * np.c_[X, np.ones(len(X))]
    solution = np.linalg.lstsq(design, np.sqrt(weights) * targets, rcond=None)[0]
    predicted = OnlineLWPLS(max_fields=1).fit(X, targets, weights).predict(QUERIES)
    assert nmse(predicted, QUERIES @ solution[:3] + solution[3]) < 1e-4


def test_weights_quieten_a_noisy_sensor():
    noisy = np.arange(len(X)) % 2 == 1
    targets = y + noisy * np.random.default_rng(1).normal(0, 1, len(y))
    weighted = OnlineLWPLS().fit(X, targets, np.where(noisy, NOISE**2, 1))
    assert error(weighted) < error(OnlineLWPLS().fit(X, targets)) / 3


def test_a_sample_of_weight_zero_changes_nothing():
    weights = np.random.default_rng(0).integers(0, 3, 500)
    weights[0] = 0
    model = OnlineLWPLS()
    for x, target, weight in zip(X, y, weights, strict=False):
        model.update(x, target if weight else 1e9, weight)
    kept = np.flatnonzero(weights)
    assert model.n_samples_seen_ == len(kept)
    assert state(model) == state(OnlineLWPLS().partial_fit(X[kept], y[kept], weights[kept]))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, 1e31, "heavy", [1, 1]])
def test_a_bad_weight_is_refused_and_changes_nothing(weight):
    model = OnlineLWPLS().fit(X[:10], y[:10])
    before = state(model)
    with pytest.raises(ValueError, match="sample_weight"):
        model.update(X[0], y[0], weight)
    with pytest.raises(ValueError, match="sample_weight"):
        model.partial_fit(X[:3], y[:3], weight if weight == [1, 1] else [1, 1, weight])
    assert state(model) == before


# The interface


@pytest.mark.parametrize("options", [{}, {"max_fields": 30, "half_life": 300}])
def test_chunking_and_pickling_change_no_bit(options):
    model = OnlineLWPLS(**options)
    for sample in zip(X[:100], y, strict=False):
        model.update(*sample)
    for rows in np.split(np.arange(100, 3000), [1, 8, 500, 2000]):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows])))
    assert model.n_samples_seen_ == 3000
    assert state(model) == state(OnlineLWPLS(**options).fit(X[:3000], y[:3000]))


@pytest.mark.parametrize("shape", [(), (1,), (2,)])
def test_update_returns_the_earlier_prediction_in_the_shape_of_y(shape):
    model = OnlineLWPLS()
    results = [model.update(X[0], np.full(shape, y[0]))]
    expected = [np.zeros(shape)]
    for x, target in zip(X[1:50], y[1:], strict=False):
        expected.append(model.predict([x])[0])
        results.append(model.update(x, np.full(shape, target).tolist()))
    np.testing.assert_array_equal(results, expected, strict=True)
    assert isinstance(results[0], float) == isinstance(results[1], float) == (shape == ())


def test_large_and_small_batches_predict_the_same(model):
    parts = [model.predict(part) for part in np.split(X, 8)]
    assert (model.predict(X) == np.concatenate(parts)).all()


def test_a_sample_may_be_a_list_a_row_or_a_strided_view(model):
    x = np.array([1.0, 0.0, -1.0])
    for same in (
        [1, 0, -1],
        x[None],
        np.array([-1.0, 0, 1])[::-1],
        x.repeat(2)[::2],
        x.astype("f"),
    ):
        assert (model.jacobian(same) == model.jacobian(x)).all()


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(X[:50], columns=["a", "b", "c"])
    model = OnlineLWPLS()
    model.update(frame.iloc[0], y[0])
    model.update(frame.iloc[1:2], pd.Series([y[1]]))
    model.partial_fit(frame[2:], y[2:50])
    assert list(model.feature_names_in_) == ["a", "b", "c"]
    assert state(model) == state(OnlineLWPLS().fit(X[:50], y[:50]))
    assert model.predict(frame[:1])[0] == model.update(frame.iloc[0][::-1], 1.0)


@pytest.mark.parametrize("first", ["fit", "series", "frame"])
def test_outputs_are_matched_by_name(first):
    outputs = pd.DataFrame({"u": y[:4], "v": 100 + y[:4]})
    model = OnlineLWPLS()
    if first == "fit":
        model.fit(X[:1], outputs[:1])
    else:
        model.update(X[:1], outputs.iloc[0] if first == "series" else outputs[:1])
    model.update(X[1], outputs.iloc[1])
    model.update(X[2:3], outputs[2:3])
    model.update(X[3:4], outputs[3:].to_numpy())
    swapped = outputs[["v", "u"]]
    model.update(X[0], swapped.iloc[0])
    model.update(X[1], swapped[1:2])
    model.partial_fit(X[2:4], swapped[2:])
    with pytest.raises(ValueError, match="y lacks the fitted column"):
        model.update(X[0], outputs.rename(columns={"v": "w"}).iloc[0])
    twice = [0, 1, 2, 3] * 2
    assert state(model) == state(OnlineLWPLS().fit(X[twice], outputs.iloc[twice]))


def test_a_row_label_of_one_output_is_not_a_name():
    frame = pd.DataFrame(X[:3], ["r0", "r1", "r2"])
    target = pd.Series(y[:3], frame.index, name="u")
    model = OnlineLWPLS()
    for i in range(3):
        model.update(frame[i : i + 1], target[i : i + 1])
    assert state(model) == state(OnlineLWPLS().fit(X[:3], y[:3]))


def test_given_scales_are_checked_by_name():
    frame = pd.DataFrame(X[:50], columns=["a", "b", "c"])
    model = OnlineLWPLS(input_scale=frame.std()).fit(frame, y[:50])
    assert state(model) == state(OnlineLWPLS(input_scale=list(frame.std())).fit(X[:50], y[:50]))
    with pytest.raises(ValueError, match="input_scale must have the names"):
        OnlineLWPLS(input_scale=frame.std()[::-1]).fit(frame, y[:50])


@pytest.mark.parametrize(
    ("x", "target", "message"),
    [
        ([1, np.nan, 3], 1, "NaN"),
        ([1, 2, 3], np.inf, "y contains infinity"),
        ([1, 2, 3], None, "y"),
        ([1e80, 2, 3], 1, "largest magnitude"),
        ([1, 2], 1, "3 features"),
        ([1, 2, 3], [1, 2], "y must have 1 value"),
        ([1, 2, 3], [[1], [2]], "y must be a number or 1-D"),
        (X[:2], 1, "one sample"),
        ([1, 2, "three"], 1, "real numbers"),
        ([1, 2, 3j], 1, "real numbers"),
        (np.ma.masked_equal([1, 2, 3], 2), 1, "masked"),
        ([1, 2, 3], np.ma.masked, "masked"),
    ],
)
def test_a_bad_sample_is_refused_and_changes_nothing(x, target, message):
    model = OnlineLWPLS().fit(X[:100], y[:100])
    before = state(model)
    with pytest.raises(ValueError, match=message):
        model.update(x, target)
    assert state(model) == before


def test_a_bad_batch_changes_nothing():
    model = OnlineLWPLS()
    with pytest.raises(ValueError, match="NaN"):
        model.update([1, np.nan], 0)
    with pytest.raises(NotFittedError):
        model.jacobian([1, 2])
    before = state(model.fit(X[:100], y[:100]))
    for call in (model.partial_fit, model.fit):
        with pytest.raises(ValueError, match="row 7999"):
            call(X, np.r_[y[:-1], np.nan])
    assert state(model) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("max_fields", value) for value in (0, 10**30, 2.5, None)],
        *[("half_life", value) for value in (0, np.nan, np.inf, "long")],
        *[("input_scale", value) for value in ([1, 1], [1, 0, 1], [1, np.nan, 1], [], 1.0)],
    ],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        OnlineLWPLS(**{name: value}).fit(X[:10], y[:10])


def test_changed_parameters_are_not_ignored():
    model = OnlineLWPLS().fit(X[:10], y[:10]).set_params(half_life=100)
    for call in (lambda: model.update(X[0], y[0]), lambda: model.partial_fit(X, y)):
        with pytest.raises(ValueError, match="parameters have changed"):
            call()


def test_a_loaded_file_continues_bit_for_bit(tmp_path):
    given = {"max_fields": 90, "half_life": 700.0, "input_scale": [1.0, 2.0, 3.0]}
    model = OnlineLWPLS(**given).fit(X[:999], y[:999])
    model.save(tmp_path / "model.ldr")
    loaded = load(tmp_path / "model.ldr")
    np.testing.assert_equal(loaded.get_params(), given)
    assert loaded.update(X[0], y[0]) == model.update(X[0], y[0])
    assert loaded.partial_fit(X, y)._to_bytes() == model.partial_fit(X, y)._to_bytes()


def test_threads_may_share_a_model():
    model = OnlineLWPLS().fit(X[:10], y[:10])

    def work(rows):
        model.partial_fit(X[rows], y[rows])
        model.update(X[0], y[0])
        return model.predict(X[:2500])

    with ThreadPoolExecutor(4) as pool:
        assert np.isfinite(list(pool.map(work, np.split(np.arange(4000), 20)))).all()
    assert model.n_samples_seen_ == 10 + 4000 + 20


def test_a_copy_made_while_another_thread_learns_is_whole():
    learner = OnlineLWPLS().fit(X[:2000], y[:2000])
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(lambda: [learner.update(X[i], y[i]) for i in range(2000, 2600)])
        copies = [copy.deepcopy(learner), pickle.loads(pickle.dumps(learner)), copy.copy(learner)]
        learning.result()
    for each in copies:
        rest = slice(each.n_samples_seen_, 2601)
        assert state(each.partial_fit(X[rest], y[rest])) == state(copies[0])
    assert state(learner.partial_fit(X[2600:2601], y[2600:2601])) == state(copies[0])


@pytest.mark.skipif(os.name != "posix", reason="needs a timer signal")
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_ctrl_c_stops_a_long_batch_and_loses_nothing(method):
    model = OnlineLWPLS().fit(X[:100], y[:100])
    before = state(model)
    many = np.tile(X, (200, 1)), np.tile(y, 200)
    # `partial_fit` keeps the GIL, so the signal cannot come from a Python thread.
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            getattr(model, method)(*many)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
    assert state(model) == before


def test_the_score_checks_the_labels_of_y():
    inputs, outputs = pd.DataFrame(X[:100]), pd.DataFrame({"a": y[:100], "b": -y[:100]})
    model = OnlineLWPLS().fit(inputs, outputs)
    with pytest.raises(ValueError, match="different orders"):
        model.score(inputs, outputs[::-1])
    assert model.score(inputs, outputs[["b", "a"]]) == model.score(inputs, outputs)


def test_an_update_reads_the_names_of_an_arrow_table():
    model = OnlineLWPLS().fit(X[:100], pd.DataFrame({"a": y[:100], "b": -y[:100]}))
    model.update(X[100], pa.table({"a": [y[100]], "b": [-y[100]]}))
    assert model.n_samples_seen_ == 101
    expected = copy.deepcopy(model)
    expected.update(X[101], [1.0, 2.0])
    model.update(X[101], pa.table({"b": [2.0], "a": [1.0]}))
    assert state(model) == state(expected)
