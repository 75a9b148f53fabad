"""The study's generator, and a small run of bench/study.py."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import localdr
import study
from localdr.datasets import make_local_regression
from problems import ESTIMATORS, assert_close


@pytest.fixture(scope="module")
def errors():
    return study.run(trials=2, n_jobs=1, n_test=1000)


def table(errors):
    return [dict(zip(study.METHODS, row, strict=True)) for row in study.by_count(errors)]


def test_ranking(errors):
    few, right, many = table(errors)
    average = {name: few[name] + right[name] + many[name] for name in few}
    assert set(sorted(average, key=average.get)[:2]) == {"LWPLS", "LWPLS 90%"}
    assert few["LWPLS"] < few["LWPLS_1"] < min(few["LWFA"], few["LWPCA"])
    assert max(few, key=few.get) == "LWPCR"
    assert right["LWFA"] < right["LWPLS"] < right["LWPCR"] < right["LWPLS_1"] < right["LWPCA"]
    assert [name for name in many if many[name] > 1.05 * right[name]] == ["LWPCA"]


def test_means_are_those_of_an_independent_implementation(errors):
    np.testing.assert_allclose(
        study.by_count(errors)[1, :5], [0.041, 0.077, 0.048, 0.042, 0.052], rtol=0.15
    )


def test_the_figure_has_a_bar_for_each_mean(errors):
    plt.switch_backend("agg")
    figure = study.draw(errors)
    plt.close(figure)
    heights = np.array([[bar.get_height() for bar in ax.patches] for ax in figure.axes])
    by_method = heights.reshape(4, len(study.METHODS), 12)
    assert_close(by_method[:3].mean(axis=2), study.by_count(errors), 1e-12)
    assert_close(by_method[3], by_method[:3].mean(axis=0), 1e-12)
    # The sixth group is equal noise, equal slopes, high level.
    assert_close(by_method[0, :, 5], study.by_count(errors[1, 0, 1])[0], 1e-12)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_the_weights_give_the_estimators_model_at_the_origin(method):
    data = make_local_regression(200, 1, noise="unequal", random_state=0)
    as_in_the_paper = {"kernel": "gaussian", "metric": 10 * np.eye(10), "n_neighbors": None}
    model = ESTIMATORS[method](5, scale=False, extrapolation="linear", **as_in_the_paper)
    expected = model.fit(data.X_train, data.y_train).local_model(np.zeros(10))
    found = localdr.fit_weighted(
        data.X_train, data.y_train, data.w_train, method=method, n_components=5
    )
    assert_close(found.coef, expected.coef, 1e-4)


@pytest.mark.parametrize(("level", "ratio"), [("low", 20), ("high", 2)])
def test_output_noise_has_the_stated_ratio(level, ratio):
    data = make_local_regression(20_000, slopes="unequal", noise_level=level, random_state=0)
    slopes, _, rank, _ = np.linalg.lstsq(data.X_test, data.y_test, rcond=1e-10)
    assert (rank, slopes @ slopes) == (5, pytest.approx(1 + 4 + 9 + 16 + 25))
    signal = np.sqrt(np.cov(data.y_test, aweights=data.w_test))
    assert signal / np.std(data.y_train - data.X_train @ slopes) == pytest.approx(ratio, rel=0.05)


def test_the_kidney_lacks_one_side_of_the_cube():
    cube, kidney = (
        np.linalg.norm(make_local_regression(distribution=name, random_state=0).X_test.mean(axis=0))
        for name in ("uniform", "kidney")
    )
    assert cube < 0.015 < 0.03 < kidney


def test_the_generator_is_seeded_and_names_a_bad_argument():
    first, second = (make_local_regression(5, 5, random_state=3) for _ in range(2))
    assert all((first[name] == second[name]).all() for name in first)
    with pytest.raises(ValueError, match="noise must be one of 'output', 'equal', 'unequal'"):
        make_local_regression(noise="none")
    with pytest.raises(ValueError, match="n_test must be at least 1"):
        make_local_regression(n_test=0)
