"""Saving and loading."""

import copyreg
import os
import pickle
import struct
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import localdr
from localdr import _core
from problems import assert_close, factor_data
from programs import run
from saved_models import COLUMNS, FOLDER, fitted_models, queries, result_of

MODELS = fitted_models()
RELEASED = [path for path in sorted(FOLDER.glob("v*/*.ldr")) if path.stem in MODELS]
X, y, QUERIES = factor_data(n=30, p=3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "modèle 1.ldr"


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_loaded_model_is_the_saved_one(model, path):
    model.save(path)
    loaded = localdr.load(str(path))
    assert type(loaded) is type(model)
    np.testing.assert_equal(loaded.get_params(), model.get_params())
    np.testing.assert_array_equal(result_of(loaded), result_of(model), strict=True)
    assert vars(loaded).keys() >= vars(model).keys()
    assert list(getattr(loaded, "feature_names_in_", [])) == (
        COLUMNS if model.n_features_in_ == 3 else []
    )
    with pytest.raises(NotFittedError):
        clone(loaded).save(path)
    first = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == first
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_released_files_still_open_and_save_again(file, path):
    model = localdr.load(file)
    assert type(model) is type(MODELS[file.stem])
    assert_close(result_of(model), np.loadtxt(file.with_suffix(".txt")), 1e-5)
    model.save(path)
    assert path.read_bytes()[8] == localdr.build_config()["format_version"]
    np.testing.assert_array_equal(result_of(localdr.load(path)), result_of(model))


class PickledBy01:
    """Pickles as release 0.1 did the estimator: without what was added since."""

    def __init__(self, estimator, file=None):
        added = {"outliers", "preprocess", "_column_numbers", "_indexes", "_outlier_labels"}
        self.kind = type(estimator)
        added |= {
            localdr.AutoLWPLS: {"max_samples"},
            localdr.ReciprocalCurves: {"n_components"},
        }.get(self.kind, set())
        self.state = {name: value for name, value in vars(estimator).items() if name not in added}
        if file:
            self.state["_model"] = Reduced(type(estimator._model), (file.read_bytes(),))

    def __reduce__(self):
        return copyreg._reconstructor, (self.kind, object, None), self.state


class Reduced:
    def __init__(self, *parts):
        self.parts = parts

    def __reduce__(self):
        return self.parts


@pytest.mark.parametrize(
    "file", [file for file in RELEASED if file.parent.name == "v1"], ids=lambda file: file.stem
)
def test_a_pickle_from_01_opens_as_its_file_does(file, path):
    loaded = localdr.load(file)
    unpickled = pickle.loads(pickle.dumps(PickledBy01(loaded, file)))
    assert repr(unpickled) == repr(loaded)
    saved = []
    for model in (loaded, unpickled):
        if hasattr(model, "partial_fit"):
            model.partial_fit(queries(), model.predict(queries()))
        model.save(path)
        saved.append(path.read_bytes())
    assert saved[0] == saved[1]


@pytest.mark.parametrize("kind", dict.fromkeys(map(type, MODELS.values())))
def test_an_unfitted_pickle_from_01_gets_the_new_defaults(kind):
    assert vars(pickle.loads(pickle.dumps(PickledBy01(kind())))) == vars(kind())


def test_a_pickle_from_01_checks_column_labels_that_read_as_numbers():
    model = localdr.LWPLS().fit(pd.DataFrame(X, columns=["900", "902", "904"]), y)
    assert pickle.loads(pickle.dumps(PickledBy01(model))).wavelengths_.tolist() == [900, 902, 904]


def test_each_released_format_has_a_file_of_each_type():
    kinds = {type(model) for model in MODELS.values()}
    for version in range(1, localdr.build_config()["format_version"] + 1):
        found = {type(MODELS[file.stem]) for file in RELEASED if file.parent.name == f"v{version}"}
        assert found == kinds - ({localdr.PrincipalTree} if version < 3 else set())


@pytest.mark.parametrize("method", ["pls", "pcr", "pca", "fa"])
def test_a_classifier_from_cpp_keeps_its_method(method, path):
    options = localdr.LWPLS(2)._options()
    options.method = _core.Method.__members__[method]
    model = _core.LocalClassifier(options).fit(X, 1 * (y > 0), [], _core.Execution(1, None), [])
    path.write_bytes(model.to_bytes(_core.Metadata([], [], "")))
    loaded = localdr.load(path)
    assert isinstance(loaded, localdr.LWPLSClassifier)
    refitted = clone(loaded).fit(X, y > 0)
    assert refitted._model.options == options
    assert (refitted.predict_proba(X) == loaded.predict_proba(X)).all()


@pytest.mark.parametrize(
    "labels",
    [
        ["ä", "b"],
        [-1, 2**60],
        [False, True],
        [1.0, 3.0],
        np.array([3, 4], "M8[D]"),
        np.array(["x", "y"], object),
    ],
)
def test_class_labels_keep_their_type(labels, path):
    model = localdr.LWPLSClassifier().fit(X, np.take(labels, y > 0))
    model.save(path)
    np.testing.assert_array_equal(localdr.load(path).predict(X), model.predict(X), strict=True)


def test_a_loaded_model_goes_on_learning_as_the_saved_one(path):
    model = localdr.LWPLS().fit(X[:10], y[:10]).partial_fit(X[10:14], y[10:14])
    model.save(path)
    loaded = localdr.load(path)
    for each in (model, loaded):
        each.partial_fit(X[14:18], y[14:18]).partial_fit(X[18:], y[18:])
    assert (loaded.predict(QUERIES) == model.predict(QUERIES)).all()


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_file_from_cpp_has_no_python_part(model, path):
    path.write_bytes(
        model._model.to_bytes(
            _core.Metadata(COLUMNS * (model.n_features_in_ == 3), model._saved_labels(), "")
        )
    )
    loaded = localdr.load(path)
    np.testing.assert_array_equal(result_of(loaded), result_of(model), strict=True)
    assert loaded._saved_labels() == model._saved_labels()


def test_the_header_is_as_documented(path):
    MODELS["lwpls"].save(path)
    data = path.read_bytes()
    expected = (b"\x89LOCALDR", 3, zlib.crc32(data[24:]), len(data), 14, b"LocalRegressor")
    assert struct.unpack_from("<8sIIQq14s", data) == expected


def test_every_truncation_and_flipped_bit_is_refused(path):
    localdr.LWPLS(1).fit(X[:3], y[:3]).save(path)
    data = path.read_bytes()
    for i in range(len(data)):
        path.write_bytes(data[:i])
        with pytest.raises(ValueError, match="truncated"):
            localdr.load(path)
        # The lowest bit of byte 8 would give version 2, whose encoding is the same.
        path.write_bytes(data[:i] + bytes([data[i] ^ 1 << (i + 2) % 8]) + data[i + 1 :])
        with pytest.raises(ValueError, match="damaged" if i >= 24 else "damaged|truncated|newer"):
            localdr.load(path)


def test_other_files_are_named_for_what_they_are(path):
    with pytest.raises(FileNotFoundError):
        localdr.load(path)
    for start, message in [
        (b"\x80\x04a pickle", "not a localdr model"),
        (struct.pack("<8sIIQ", b"\x89LOCALDR", 4, 0, 24), "version 4, from a newer release"),
        (struct.pack("<8sIIQ", b"\x89LOCALDR", 1, 0, 2**62), "truncated"),
    ]:
        path.write_bytes(start)
        with pytest.raises(ValueError, match=message):
            localdr.load(path)
    with pytest.raises(ValueError, match="'LocalModel', which is no estimator"):
        localdr.load(FOLDER / "v1" / "local_model.ldr")


@pytest.mark.parametrize("state", ["[1]", "{", "[" * 10**5, '{"classes": [1]}'], ids=range(4))
def test_metadata_that_does_not_fit_is_damage(state, path):
    path.write_bytes(MODELS["classifier"]._model.to_bytes(_core.Metadata([], [], state)))
    with pytest.raises(ValueError, match="damaged"):
        localdr.load(path)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_failed_save_leaves_the_old_file_whole(path):
    MODELS["lwpls"].save(path)
    before = path.read_bytes()
    code = """if True:
        import resource, sys, localdr
        model = localdr.LWPLS(1).fit([[i] for i in range(500)], range(500))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            model.save(sys.argv[1])
        except OSError as error:
            print(error)
    """
    assert "too large" in run(sys.executable, "-c", code, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
