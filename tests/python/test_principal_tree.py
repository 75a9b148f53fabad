"""PrincipalTree against trees whose shape is known, and against brute force."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from curve_cases import TREES, rotation, shape, tree
from localdr import DataWarning, ExtrapolationWarning, PrincipalCurve, PrincipalTree, load

ROOT = np.zeros(20)
SEEDS = pytest.mark.parametrize("seed", range(3))


def letter_y(rows=100):
    """Without noise: a stem of length 1 from the origin, and arms of lengths √5 and √2."""
    t = np.linspace(0, 1, rows)[:, None]
    fork = np.array([1, 0])
    return np.vstack([t * fork, fork + t * [1, 2], fork + t * [1, -1]])


@parametrize_with_checks([PrincipalTree()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@SEEDS
@pytest.mark.parametrize("name", TREES)
def test_the_shape_and_the_progress_are_found(name, seed):
    X, progress, branches = tree(name, seed, noise=0.08)
    model = PrincipalTree(ROOT).fit(X)
    found = model.predict(X)
    assert model.n_branches_ == len(TREES[name])
    truth = [np.bincount(branches[found == b]).argmax() for b in range(model.n_branches_)]
    parents = [truth[parent] if parent >= 0 else -1 for parent in model.parents_]
    assert parents == [TREES[name][branch] for branch in truth]
    assert adjusted_rand_score(branches, found) > 0.8
    assert np.corrcoef(model.transform(X)[:, 0], progress)[0, 1] > 0.97


def test_rows_without_noise_give_their_exact_distances():
    model = PrincipalTree([0, 0]).fit(letter_y())
    points = [[0, 0], [1, 0], [2, 2], [2, -1]]
    assert_allclose(model.transform(points)[:, 0], [0, 1, 1 + 5**0.5, 1 + 2**0.5], atol=0.03)
    assert model.parents_.tolist() == [-1, 0, 0]
    assert model.lineages_ == [[0, 1], [0, 2]]


def test_queries_agree_with_a_search_of_every_segment():
    X, _, _ = tree("two forks", rows=1200)
    model = PrincipalTree(ROOT).fit(X[:1000])
    candidates, depths = [], {-1: 0}
    for branch, (parent, vertices) in enumerate(zip(model.parents_, model.vertices_, strict=True)):
        if parent >= 0:
            assert_allclose(vertices[0], model.vertices_[parent][-1], atol=1e-12)
        depths[branch] = depths[parent]
        for tail, step in zip(vertices, np.diff(vertices, axis=0), strict=False):
            fractions = np.clip((X[1000:] - tail) @ step / (step @ step), 0, 1)
            progress = depths[branch] + fractions * np.linalg.norm(step)
            candidates.append((tail + np.outer(fractions, step), progress, np.full(200, branch)))
            depths[branch] += np.linalg.norm(step)
    feet, progress, branches = map(np.array, zip(*candidates, strict=True))
    distances = np.linalg.norm(feet - X[1000:], axis=2)
    nearest = distances.argmin(axis=0), np.arange(200)
    assert_allclose(model.project(X[1000:]), feet[nearest], atol=1e-6)
    assert_allclose(model.distance(X[1000:]), distances[nearest], atol=1e-9)
    assert_allclose(model.transform(X[1000:])[:, 0], progress[nearest], atol=1e-6)
    assert np.mean(model.predict(X[1000:]) == branches[nearest]) > 0.98  # a fork is on several


@SEEDS
def test_wide_scatter_in_other_directions_does_not_hide_a_fork(seed):
    X, _, branches = tree("one fork", seed, columns=10)
    X = np.c_[X, np.random.default_rng(seed).normal(0, 0.3, (1000, 2))]
    model = PrincipalTree(np.zeros(12)).fit(X)
    assert model.n_branches_ == 3
    assert adjusted_rand_score(branches, model.predict(X)) > 0.7


@pytest.mark.parametrize("seed", range(6))
def test_branches_that_use_every_column_are_not_taken_for_noise(seed):
    rng = np.random.default_rng(seed)
    arms = rng.integers(8, size=600)
    progress = rng.random(600) * np.where(arms == 0, 1.5, 1)
    X = progress[:, None] * np.eye(8)[arms] + rng.normal(0, 0.03, (600, 8))
    model = PrincipalTree(np.zeros(8)).fit(X)
    assert len(model.lineages_) == 8
    assert np.corrcoef(model.transform(X)[:, 0], progress)[0, 1] > 0.97


UNBRANCHED = {
    "round cloud": lambda rng: rng.normal(size=(400, 3)),
    "long tails": lambda rng: rng.standard_t(5, (400, 3)) * [3, 1, 1],
    "sheet": lambda rng: rng.random((400, 2)) @ rotation(2, 8) + rng.normal(0, 0.02, (400, 8)),
    "triangle": lambda rng: rng.dirichlet([1, 1, 1], 400),
    "spiral": lambda rng: shape("spiral", rng, 400)[0],
    "wave": lambda rng: shape("wave", rng, 400)[0],
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", UNBRANCHED)
def test_data_without_a_fork_gets_its_principal_curve(name, seed):
    X = UNBRANCHED[name](np.random.default_rng(seed))
    model = PrincipalTree().fit(X)
    assert model.lineages_ == [[0]]
    assert_allclose(model.transform(X), PrincipalCurve().fit_transform(X), atol=1e-9)


@pytest.mark.parametrize(
    ("start", "root", "parents"),
    [
        (None, [2, -1], [-1, 0, 0]),
        ([2, 2], [2, 2], [-1, 0, 0]),
        ([-5, 0], [0, 0], [-1, 0, 0]),
        ([1, 0], [1, 0], [-1, -1, -1]),
        ([1.5, 1], [1.5, 1], [-1, -1, 0, 0]),
        ([[0.1 * k, 0] for k in range(3)], [0, 0], [-1, 0, 0]),
    ],
)
def test_the_root_is_an_end_a_fork_or_within_a_branch(start, root, parents):
    X = letter_y() + np.random.default_rng(0).normal(0, 0.02, (300, 2))
    model = PrincipalTree(start).fit(X)
    assert_allclose(model.vertices_[0][0], root, atol=0.1)
    assert sorted(model.parents_ < 0) == sorted(np.less(parents, 0))


@SEEDS
def test_any_row_near_the_corner_of_a_v_gives_the_same_root(seed):
    X, progress, _ = tree("V", seed, noise=0.15)
    roots = [PrincipalTree(row).fit(X).vertices_[0][0] for row in X[progress < 0.2][:3]]
    assert np.ptp(roots, axis=0).max() < 0.05


@SEEDS
@pytest.mark.parametrize("name", ["one fork", "V"])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.45])
def test_the_earliest_rows_give_the_root_however_many_they_are(name, share, seed):
    X, progress, _ = tree(name, seed, rows=400, noise=0.05)
    model = PrincipalTree(X[progress < np.quantile(progress, share)]).fit(X)
    assert np.corrcoef(model.transform(X)[:, 0], progress)[0, 1] > 0.97


@SEEDS
def test_a_whole_stem_as_start_gives_its_end(seed):
    X, _, branches = tree("one fork", seed, noise=0.05)
    assert np.linalg.norm(PrincipalTree(X[branches == 0]).fit(X).vertices_[0][0]) < 0.3


def test_a_wild_row_in_the_start_does_not_move_the_root():
    X = letter_y() + np.random.default_rng(0).normal(0, 0.02, (300, 2))
    model = PrincipalTree(np.vstack([X[:10], [40, 80]])).fit(X)
    assert_allclose(model.vertices_[0][0], [0, 0], atol=0.1)


@pytest.mark.parametrize("rows", [500, 20_000])
def test_neither_row_order_nor_threads_change_a_bit(rows):
    X, _, _ = tree("two forks", rows=rows)
    shuffled = PrincipalTree(ROOT, n_jobs=3).fit(np.random.default_rng(0).permutation(X))
    assert_array_equal(shuffled.transform(X), PrincipalTree(ROOT, n_jobs=1).fit_transform(X))
    assert_array_equal(shuffled.transform(X[7:8]), shuffled.transform(X)[7:8])


def test_a_weight_is_repeated_rows_and_a_branch_without_weight_goes():
    X, _, branches = tree("three ways")
    counts = np.random.default_rng(0).integers(1, 4, len(X)) * (branches != 3)
    model = PrincipalTree(ROOT).fit(X, sample_weight=1e-200 * counts)
    assert model.n_branches_ == 3
    assert_allclose(
        model.project(X), PrincipalTree(ROOT).fit(X.repeat(counts, 0)).project(X), atol=1e-6
    )


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-500, 0), (2.0**500, 0), (1, 1e7)])
def test_units_and_offsets_give_the_equivalent_tree(unit, offset):
    X, _, _ = tree("one fork")
    moved = PrincipalTree(ROOT + offset).fit_transform(unit * X + offset)
    assert_allclose(moved / unit, PrincipalTree(ROOT).fit_transform(X), atol=1e-3)


def test_more_columns_than_rows():
    X, progress, _ = tree("one fork", rows=300, columns=600)
    model = PrincipalTree(X[progress < 0.2]).fit(X)
    assert model.n_branches_ == 3
    assert np.corrcoef(model.transform(X)[:, 0], progress)[0, 1] > 0.97


def test_scans_of_a_sample_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 5)).repeat(10, axis=0) + rng.normal(0, 0.01, (400, 5))
    assert PrincipalTree().fit(X).n_branches_ == 1


@pytest.mark.parametrize("X", [np.ones((50, 3)), [[0, 0], [3, 4]], np.arange(60.0)[:, None]])
@pytest.mark.parametrize("has_start", [False, True])
def test_a_point_or_a_line_is_one_branch(X, has_start):
    X = np.array(X, float)
    model = PrincipalTree(X[0] if has_start else None).fit(X)
    assert model.n_branches_ == 1
    assert_allclose(model.transform(X)[:, 0], np.linalg.norm(X - X[0], axis=1), atol=1e-9)


def test_strays_and_far_queries_are_named():
    X, _, _ = tree("one fork", rows=1500)
    X[17] += 5
    with pytest.warns(DataWarning, match=r"1 of 500 rows .* \(row 17\)"):
        model = PrincipalTree(ROOT).fit(X[:500])
    assert np.flatnonzero(model.strays_).tolist() == [17]
    assert np.flatnonzero(model.is_far(X)).tolist() == [17]
    for call in model.transform, model.predict:
        with pytest.warns(ExtrapolationWarning, match="1 of 1500 rows"):
            call(X)


@pytest.mark.parametrize("start", [None, ROOT])
def test_plain_forks_come_back_in_resamples(start):
    X, _, _ = tree("two forks", noise=0.06)
    model = PrincipalTree(start).fit(X)
    ranks, forks = model.resample(X, 8, random_state=0)
    assert set(forks) == set(model.parents_) - {-1}
    assert min(forks.values()) > 0.8
    assert ranks.shape == (8, 1000)
    assert np.corrcoef(ranks, model.transform(X).T)[-1].min() > 0.9
    assert_array_equal(model.set_params(n_jobs=1).resample(X, 8, 0).ranks, ranks)


@pytest.mark.parametrize("lost", range(3))
def test_a_fork_does_not_come_back_without_one_of_its_branches(lost):
    X, _, branches = tree("one fork", rows=300, noise=0.06)
    model = PrincipalTree(ROOT).fit(X)
    assert model.resample(X, 2, 0, sample_weight=branches != lost).forks == {0: 0}


def test_the_root_of_a_v_is_a_fork_and_a_curve_has_none():
    X, progress, _ = tree("V", rows=200)
    assert PrincipalTree(ROOT).fit(X).resample(X, 2, 0).forks == {-1: 1}
    assert PrincipalTree(X[progress.argmax()]).fit(X).resample(X, 2, 0).forks == {}


def test_files_and_pickles_keep_everything(tmp_path):
    X, progress, _ = tree("two forks")
    model = PrincipalTree(X[progress < 0.1]).fit(X)
    model.save(tmp_path / "tree.ldr")
    for twin in load(tmp_path / "tree.ldr"), pickle.loads(pickle.dumps(model)):
        assert twin.lineages_ == model.lineages_
        assert_array_equal(twin.start, model.start)
        assert_array_equal(twin.transform(X), model.transform(X))
        assert_array_equal(twin.is_far(2 * X), model.is_far(2 * X))
        np.testing.assert_equal(twin.resample(X, 1, 0), model.resample(X, 1, 0))


@pytest.mark.parametrize("estimator", [PrincipalTree, PrincipalCurve])
@pytest.mark.parametrize(
    ("start", "message"),
    [
        ([0, 0, 0], "start must have 2 columns"),
        (np.zeros((0, 2)), "start has no rows"),
        (np.zeros((2, 1)), "start must have 2 columns"),
        (np.zeros((2, 2, 2)), "start must be"),
        ([0, np.nan], "start"),
        ("stem", "start"),
        (pd.DataFrame([[0, 0]], columns=["b", "a"]), "start must have the columns"),
    ],
)
def test_a_bad_start_is_named(estimator, start, message):
    with pytest.raises(ValueError, match=message):
        estimator(start=start).fit(pd.DataFrame(letter_y(3), columns=["a", "b"]))
