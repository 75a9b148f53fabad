"""What the page of `localdr.report` says, read as a browser would parse it."""

import base64
import hashlib
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import localdr
from localdr import LWPLS, AutoLWPLS, AutoLWPLSClassifier, DataWarning, LWPLSClassifier
from programs import ROOT

MARKUP = '<script>alert("1")</script> $x_$ {{ 7 }} 温\x01'

pytestmark = pytest.mark.filterwarnings("error")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self.sources, self.text = set(), [], [], ""
        self._is_in_cell = False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]
        self._is_in_cell = tag in ("td", "dt", "dd")
        if tag in ("tr", "dt"):
            self.rows.append([])

    def handle_endtag(self, tag):
        self._is_in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._is_in_cell:
            self.rows[-1].append(data)

    def rows_of(self, first):
        return [row[1:] for row in self.rows if row[:1] == [first]]

    def texts_in_pictures(self):
        pictures = (base64.b64decode(source.partition(",")[2]) for source in self.sources)
        return {text for svg in pictures for text in ElementTree.fromstring(svg).itertext()}


def plant(rows=160):
    """Eight sensors that follow two hidden states, and a quality that follows the first."""
    rng = np.random.default_rng(0)
    state = rng.uniform(-1, 1, (rows, 2))
    readings = state @ rng.normal(size=(2, 8)) + rng.normal(0, 0.02, (rows, 8))
    X = pd.DataFrame(readings, [f"S-{i}" for i in range(rows)], list("abcdefgh"))
    return X, pd.Series(state[:, 0] + rng.normal(0, 0.02, rows), X.index, name="quality")


@pytest.fixture(scope="module")
def faulty():
    X, y = plant()
    y["S-12"], X.loc["S-30", "c"] = 50, 99
    y["S-125"] += 3
    X.loc["S-130"] *= 30
    X.loc["S-140", "e"] = -9999
    with pytest.warns(DataWarning):
        model = AutoLWPLS().fit(X[:120], y[:120])
    report = localdr.report(model, X[120:], y[120:])
    return model, X[120:], report, Page(report.html)


def test_the_figures_are_the_models_and_the_validations(faulty):
    model, X, report, page = faulty
    assert page.rows_of("quality")[0][-1] == f"{model.cv_rmse_:.4g}"
    with pytest.warns((DataWarning, localdr.ExtrapolationWarning)):
        expected = localdr.validate(model, X, plant()[1][120:] + 3 * (X.index == "S-125"))
    assert repr(report.validation) == repr(expected)
    assert page.rows_of("RMSEP") == [[f"{expected.rmsep:.4g}"]]
    assert all(page.rows_of(f"{each.weight:.1%}") for each in model.members_ if each.weight > 0.01)
    assert localdr.__version__ in page.text


def test_each_doubtful_sample_is_named_with_its_reason(faulty):
    model, X, _, page = faulty
    assert page.rows_of("S-12")[0][:3] == ["wrong reference", "quality", "50"]
    assert page.rows_of("S-30")[0][:3] == ["wrong reading", "c", "99"]
    assert float(page.rows_of("S-125")[0][-1]) == pytest.approx(3, abs=0.2)
    *_, reason, column = page.rows_of("S-140")[-1]
    assert (reason[-28:], column[:4]) == ("a wrong reading was replaced", "e: -")
    found = model.diagnose(X)
    assert "S-130" in X.index[~found.in_domain]
    for label, reason in zip(
        X.index[~found.in_domain], found.reason[~found.in_domain], strict=True
    ):
        assert page.rows_of(label)[-1][1].startswith(reason)
    assert {"S-12", "S-125", "S-130"} <= page.texts_in_pictures()


def test_the_checksum_is_that_of_the_models_file(faulty, tmp_path):
    model, _, report, page = faulty
    model.save(tmp_path / "model.ldr")
    assert report.checksum == hashlib.sha256((tmp_path / "model.ldr").read_bytes()).hexdigest()
    assert report.checksum in page.text


def test_it_is_one_file_and_a_notebook_gets_its_body(faulty, tmp_path):
    *_, report, page = faulty
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == report.html
    assert len(page.sources) >= 4
    assert all(source.startswith("data:image/svg+xml") for source in page.sources)
    assert report._repr_html_() in report.html
    assert not Page(report._repr_html_()).tags & {"html", "head", "body"}


def test_names_stay_text_whatever_the_programs_plot_settings():
    X, y = plant(60)
    X, y = X.rename(columns={"a": MARKUP}, index={"S-3": MARKUP}), y.to_numpy().copy()
    y[3] = 50
    with pytest.warns(DataWarning):
        model = LWPLS(2).fit(X, pd.Series(y, X.index, name=MARKUP))
    figures = plt.get_fignums()
    with plt.rc_context({"text.usetex": True}):
        page = Page(localdr.report(model).html)
    assert "script" not in page.tags
    assert ["wrong reference", MARKUP, "50"] in [row[:3] for row in page.rows_of(MARKUP)]
    assert f"measured {MARKUP[:-1]} " in page.texts_in_pictures()
    assert plt.get_fignums() == figures


@pytest.mark.parametrize("estimator", [LWPLSClassifier, AutoLWPLSClassifier])
def test_a_classifier_lists_its_mistakes_and_strangers(estimator):
    X, y = plant()
    grades = pd.Series(np.where(y > 0, "<high>", "low"), X.index)
    clear = y[120:].idxmax()
    grades[clear] = "low"
    X.loc["S-130"] *= 30
    model = estimator().fit(X[:120], grades[:120])
    page = Page(localdr.report(model, X[120:], grades[120:]).html)
    own = (grades[:120] == "low").to_numpy()
    right = np.mean(model.cv_predictions_[own] == "low")
    assert page.rows_of("low")[0] == [f"{own.sum()}", f"{own.sum()}", f"{right:.1%}"]
    assert ["low", "<high>"] in page.rows_of(clear)
    assert "it resembles no class" in page.rows_of("S-130")[-1][1]


def test_each_output_has_its_figures_and_its_columns():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("abc"))
    Y = pd.DataFrame({"first": 2 * X["a"], "second": X["c"] - 0.5 * X["b"]})
    Y.iloc[:10, 1] = np.nan
    page = Page(localdr.report(LWPLS(3).fit(X[:80], Y[:80]), X[80:], Y[80:].iloc[:, ::-1]).html)
    assert [page.rows_of(name)[0][0] for name in Y] == ["80", "70"]
    assert [page.rows_of(name)[-1] for name in Y] == [["a"], ["c, b"]]
    assert all(float(rmsep) < 1e-6 for rmsep in page.rows_of("RMSEP")[0])


def test_without_references_a_long_list_of_strange_rows_is_folded():
    X, y = plant()
    report = localdr.report(LWPLS(2).fit(X, y), X + 50)
    page = Page(report.html)
    assert report.validation is None
    assert "details" in page.tags
    assert all(page.rows_of(label)[0][0] == "no" for label in X.index)


@pytest.mark.parametrize("name", ["v1/lwfa", "v1/classifier", "v2/lwpca", "v3/lwpcr"])
def test_a_model_from_a_file_has_a_report(name):
    model = localdr.load(ROOT / "tests" / "models" / f"{name}.ldr")
    assert (
        Page(localdr.report(model).html).rows_of("Rows")[0][0].startswith(f"{model.n_samples_fit_}")
    )


def test_a_model_of_one_row_has_no_held_out_error():
    page = Page(localdr.report(LWPLS().fit([[1.0, 2.0]], [3.0])).html)
    assert page.rows_of("y")[0][-1] == "not known"


def test_a_refusal_names_its_cause():
    X, y = plant(30)
    model = LWPLS(2).fit(X, y)
    with pytest.raises(ValueError, match="y needs X"):
        localdr.report(model, y=y)
    with pytest.raises(ValueError, match="not fitted"):
        localdr.report(LWPLS())
    with pytest.raises(TypeError, match="for a Pipeline"):
        localdr.report(make_pipeline(model))


def test_importing_the_package_does_not_import_matplotlib():
    script = "import sys, localdr; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
