"""The plots along the columns of X: coefficients, importance and contributions."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from localdr import LWPLS, DataWarning, LWPLSClassifier, plot
from localdr.plot._effects import band_effects
from problems import factor_data

X, Y, _ = factor_data(n=100, p=6, outputs=2)
NM = np.arange(900, 1060, 2)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def figures_without_a_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(ax):
    ax.figure.canvas.draw()
    return ax


def mixtures(seed, unit=" nm"):
    """Three bands on a baseline that varies more than they do, and the one at 980's amount."""
    rng = np.random.default_rng(seed)
    amounts = rng.uniform(0, 1, (120, 3))
    spectra = amounts @ np.exp(-(((NM - np.c_[[930, 980, 1030]]) / 8) ** 2))
    spectra += rng.normal(0, 2, (120, 1)) + rng.normal(0, 0.003, spectra.shape)
    return pd.DataFrame(spectra, columns=[f"{nm}{unit}" for nm in NM]), amounts[:, 1]


def curve(ax):
    return ax.lines[-1].get_xydata().T


def heights(ax):
    return np.array([bar.get_height() for bar in ax.containers[0]])


def names(ax):
    return [label.get_text().replace(r"\$", "$") for label in ax.get_xticklabels()]


def test_coefficients_are_a_median_and_a_band_over_the_mean_spectrum():
    model, wavelengths = LWPLS(3).fit(X, Y), np.array([900, 800, 700, 650, 600, 500])
    ax = drawn(plot.coefficients(model, X[:40], wavelengths=wavelengths, output=1))
    slopes = model.diagnose(X[:40]).coef[:, 1, ::-1]
    assert_allclose(curve(ax), [wavelengths[::-1], np.median(slopes, axis=0)])
    outline = ax.collections[0].get_paths()[0].vertices
    assert_allclose(np.unique(outline[:, 1]), np.sort(np.quantile(slopes, [0.1, 0.9], 0), None))
    assert_allclose(curve(ax.figure.axes[1])[1], X.mean(axis=0)[::-1])


@pytest.mark.parametrize("draw", [plot.coefficients, plot.importance, plot.contributions])
def test_a_shuffled_spectrum_among_other_columns_gets_its_own_panel(draw):
    table, y = mixtures(0)
    table["heat"], table["empty"] = np.random.default_rng(1).normal(size=120), np.nan
    table = table.sample(frac=1, axis=1, random_state=0)
    ax = drawn(draw(LWPLS(5).fit(table, y + table["heat"]), table[:10]))
    other = ax.figure.axes[1]
    assert (ax.get_xlabel(), other.get_xlabel()) == ("wavelength (nm)", "other column")
    assert (curve(ax)[0] == NM).all()
    assert names(other) == ["heat"]
    assert ax.get_position().x1 < other.get_position().x0


def test_panels_share_the_room_of_axes_that_are_in_no_grid():
    table, y = mixtures(0)
    table["heat"] = np.random.default_rng(1).normal(size=120)
    ax = plt.figure().add_axes((0.5, 0.5, 0.4, 0.4))
    assert plot.importance(LWPLS(5).fit(table, y), ax=ax) is ax
    assert_allclose([ax.get_position().x0, ax.figure.axes[1].get_position().x1], [0.5, 0.9])


@pytest.mark.parametrize(
    ("unit", "title"),
    [
        ("", "wavelength"),
        ("nm", "wavelength (nm)"),
        (" cm-1", "wavenumber (cm⁻¹)"),
        (" s ago", "columns 900 s ago to 1058 s ago"),
    ],
)
def test_the_labels_give_the_axis_its_name_and_unit(unit, title):
    assert plot.importance(LWPLS(4).fit(*mixtures(0, unit))).get_xlabel() == title


@pytest.mark.parametrize(
    ("labels", "title"),
    [(range(6), "column"), (np.arange(850.5, 856), "wavelength"), (list("abcdef"), "column")],
)
def test_a_few_columns_are_a_curve_only_if_their_labels_are_wavelengths(labels, title):
    assert plot.coefficients(LWPLS(2).fit(pd.DataFrame(X, columns=labels), Y)).get_xlabel() == title


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_column_names_stay_text(frame):
    labels = ["$a_{$", r"\$\x$", "_b", "10", "°C", "temperature of the top tray, sensor 12"]
    table = frame(dict(zip(labels, X.T, strict=True)))
    ax = drawn(plot.coefficients(LWPLS(2).fit(table, Y), table))
    assert names(ax) == [*labels[:5], "temperatu…ensor 12"]


def test_importance_is_in_units_of_y_whatever_those_of_the_columns():
    rows = np.random.default_rng(0).normal(size=(150, 3))
    model = LWPLS(3, extrapolation="linear").fit(rows * [1, 1000, 0.001], rows @ [3, -1, 0])
    expected = np.abs(rows - rows.mean(axis=0)).mean(axis=0) * [3, 1, 0]
    assert_allclose(heights(drawn(plot.importance(model))), expected, atol=1e-6)


def test_of_many_columns_the_most_important_are_named():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 40))).add_prefix("tag ")
    ax = plot.importance(LWPLS(3).fit(table, table["tag 37"]))
    assert ax.get_xlabel() == "the largest 20 of 40 columns"
    assert names(ax)[heights(ax).argmax()] == "tag 37"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_class", [False, True])
def test_importance_finds_the_band_despite_gaps_and_a_spike(seed, is_class):
    table, y = mixtures(seed)
    table.iloc[::4, 20] = np.nan
    table.iloc[3, 60] = 9999
    with pytest.warns(DataWarning):
        model = LWPLSClassifier(4).fit(table, y > 0.5) if is_class else LWPLS(4).fit(table, y)
    for ax in (plot.importance(model), plot.importance(model, table)):
        wavelengths, sizes = curve(ax)
        assert wavelengths[sizes.argmax()] == pytest.approx(980, abs=6)


def test_a_bands_effect_is_what_its_chord_would_change():
    slopes, curves = np.random.default_rng(0).normal(size=(2, 3, 40))
    for j, found in enumerate(band_effects(slopes, curves).T):
        first, last = max(j - 3, 0), min(j + 3, 39)
        band = slice(first, last + 1)
        chord = np.linspace(curves[:, first], curves[:, last], last - first + 1, axis=1)
        assert_allclose(found, (slopes[:, band] * (curves[:, band] - chord)).sum(axis=1))


def test_a_class_is_chosen_by_name():
    model = LWPLSClassifier(2).fit(X, np.array(["a", "b", "c"])[np.digitize(Y[:, 0], [-0.5, 0.5])])
    assert plot.coefficients(model, output="b").get_ylabel().endswith("class b")
    each = [heights(plot.importance(model, output=name)) for name in "abc"]
    assert_allclose(heights(plot.importance(model)), np.mean(each, axis=0))


def test_contributions_of_one_row_or_of_a_tables_most_unusual():
    table, y = mixtures(0)
    model, new = LWPLS(4).fit(table[:100], y[:100]), table[100:].rename(lambda i: f"${i}")
    new.iloc[7, 30:45] += 0.2 * np.hanning(15)
    found = model.diagnose(new)
    for ax in (plot.contributions(model, new), plot.contributions(model, new.loc["$107"])):
        assert_allclose(curve(drawn(ax))[1], found.contributions[7])
        assert ax.get_title().replace("\n", " ") == rf"\$107: {found.reason[7]}"
