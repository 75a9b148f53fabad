"""The validation report, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from localdr import LWPLS, AutoLWPLS, LWPLSClassifier, plot, validate
from problems import rmse, sheet

X, y = sheet(0, 260)
MODEL = AutoLWPLS().fit(X[:200], y[:200])
NEW, TRUTH = X[200:], y[200:]


@pytest.mark.parametrize(("gain", "shift"), [(1, 0), (1, 0.2), (1.2, 0)])
def test_every_figure(gain, shift):
    predicted = MODEL.predict(NEW)
    reference = predicted * gain + shift + 0.1 * np.random.default_rng(1).standard_normal(60)
    errors, line = reference - predicted, stats.linregress(predicted, reference)
    lower, upper = MODEL.predict_interval(NEW)
    sep = stats.tstd(errors)
    found = validate(MODEL, NEW, reference).as_dict()
    assert list(found.pop("outliers")) == list(
        np.flatnonzero(np.abs(stats.zscore(errors, ddof=1)) > 3)
    )
    assert found == pytest.approx(
        {
            "n": 60,
            "rmsep": rmse(predicted, reference),
            "r2": r2_score(reference, predicted),
            "rsq": line.rvalue**2,
            "bias": errors.mean(),
            "sep": sep,
            "bias_limit": np.ptp(stats.ttest_1samp(errors, 0).confidence_interval()) / 2,
            "bias_significant": stats.ttest_1samp(errors, 0).pvalue < 0.05,
            "slope": line.slope,
            "intercept": line.intercept,
            "slope_significant": gain != 1,
            "rpd": stats.tstd(reference) / sep,
            "rpiq": np.ptp(np.percentile(reference, [25, 75])) / sep,
            "coverage": np.mean((lower <= reference) & (reference <= upper)),
            "in_domain": MODEL.diagnose(NEW).in_domain.mean(),
        }
    )


def test_pipelines_and_other_regressors():
    pipeline = make_pipeline(StandardScaler(), AutoLWPLS()).fit(X[:200], y[:200])
    assert validate(pipeline, NEW, TRUTH).coverage == validate(MODEL, NEW, TRUTH).coverage
    ridge = Ridge().fit(X, y)
    report = validate(ridge, NEW, TRUTH)
    assert (report.coverage, report.in_domain) == (None, None)
    assert report.r2 == pytest.approx(ridge.score(NEW, TRUTH))
    assert "interval" not in repr(report)


def test_replicates_are_averaged_and_missing_references_left_out():
    samples = np.arange(60) % 20
    reference = np.where(samples == 3, np.nan, TRUTH[samples])
    reference[25] = np.nan  # its other scans still have one
    frame = pd.DataFrame({"y": reference, "predicted": MODEL.predict(NEW)})
    means = frame.groupby(samples).mean().dropna()
    report = validate(MODEL, NEW, reference, groups=[f"lot {i}" for i in samples])
    assert (report.n, report.rmsep) == (19, pytest.approx(rmse(means["predicted"], means["y"])))


def test_outputs_and_outliers_are_shown_by_name():
    outputs = pd.DataFrame({"fat": y, "<b>$water$": -y}, [f"s{i}" for i in range(260)])
    frame = pd.DataFrame(X, outputs.index)
    model = LWPLS().fit(frame[:200], outputs[:200])
    outputs.iloc[205, 1] += 5
    outputs.iloc[210, 0] = np.nan
    report = validate(model, frame[200:], outputs[200:])
    assert list(report.n) == [59, 60]
    assert list(report.outliers[1]) == [5]
    assert repr(report).splitlines()[-2].endswith("s205")
    assert "&lt;b&gt;$water$" in report._repr_html_()
    left, right = plot.validation(report, output="<b>$water$")
    assert left.get_ylabel() == r"reference <b>\$water\$"
    assert [text.get_text() for text in right.texts] == ["s205"]
    assert right.collections[-1].get_offsets()[0, 1] == pytest.approx(5, abs=0.6)


@pytest.mark.parametrize("seed", range(5))
def test_gross_errors_do_not_hide_each_other_among_few_samples(seed):
    reference = MODEL.predict(NEW[:12]) + 0.1 * np.random.default_rng(seed).standard_normal(12)
    reference[[2, 7]] += 3
    report = validate(MODEL, NEW[:12], reference)
    assert list(report.outliers) == [2, 7]
    assert "these figures are uncertain" in repr(report)


def test_the_training_rows_are_drawn_as_held_out():
    title = plot.predicted_vs_measured(MODEL).get_legend().get_title().get_text()
    assert title == f"held-out RMSE {MODEL.cv_rmse_:.3g}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MODEL, NEW, TRUTH[:5]), "y must have 60 rows"),
        ((MODEL, NEW[:2], TRUTH[:2]), "at least 3 samples"),
        ((MODEL, NEW, TRUTH * np.inf), "infinity"),
        ((MODEL, NEW, TRUTH, [1, 2]), "groups must have one entry"),
        ((MODEL, pd.DataFrame(NEW), pd.Series(TRUTH)[::-1]), "different orders"),
        ((LWPLSClassifier(), NEW, TRUTH), "not fitted"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        validate(*arguments)
