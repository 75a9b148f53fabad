// Principal and reciprocal curves through the public interface.

#include <cmath>
#include <localdr/principal_curve.hpp>
#include <localdr/reciprocal_curves.hpp>
#include <vector>

#include "check.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

Vector places(Index rows) { return Vector::LinSpaced(rows, -1, 1); }

Matrix helix(Index rows, double noise) {
  const Vector t = places(rows);
  Matrix x(rows, 3);
  x << (6 * t).array().cos(), (6 * t).array().sin(), t;
  return x + noise * random_matrix(rows, 3, 1);
}

Matrix parabola(Index rows, double noise) {
  Matrix y(rows, 2);
  y << places(rows), places(rows).cwiseAbs2();
  return y + noise * random_matrix(rows, 2, 2);
}

Execution threads(int count) { return {count, nullptr}; }

}  // namespace

TEST(a_principal_curve_recovers_arc_length_on_a_helix) {
  PrincipalCurveOptions options;
  options.start = helix(2, 0).row(0).transpose();
  const PrincipalCurve model = PrincipalCurve::fit(helix(800, 0.05), options);
  const Matrix truth = helix(50, 0);
  const Vector arcs = model.curve().locate(truth);
  const Vector expected = std::sqrt(37.0) * (places(50).array() + 1);
  CHECK(model.converged());
  CHECK(difference(arcs, expected) < 0.2);
  CHECK(model.curve().distance(truth).mean() < 0.02);
  CHECK(difference(model.curve().evaluate(arcs), model.curve().project(truth)) < 1e-12);
}

TEST(a_closed_curve_has_the_length_of_its_circle) {
  PrincipalCurveOptions options;
  options.closed = true;
  const Curve curve = PrincipalCurve::fit(helix(500, 0.02).leftCols(2), options).curve();
  CHECK(curve.closed() && std::abs(curve.length() - 6.283) < 0.05);
}

TEST(reciprocal_curves_predict_one_block_from_the_other) {
  const auto model = ReciprocalCurves::fit(helix(800, 0.05), parabola(800, 0.05));
  CHECK(model.converged() && model.correlation() > 0.98);
  CHECK(model.n_features() == 3 && model.n_outputs() == 2);
  CHECK(difference(model.predict(helix(50, 0)), parabola(50, 0)) < 0.06);
}

TEST(both_kinds_of_curve_name_a_stray_row) {
  Matrix x = helix(200, 0.05);
  x(17, 2) = 99;
  CHECK(PrincipalCurve::fit(x).strays() == std::vector<Index>{17});
  CHECK(ReciprocalCurves::fit(x, parabola(200, 0.05)).strays() == std::vector<Index>{17});
}

TEST(resampled_ranks_follow_a_clear_curve_on_any_threads) {
  const Matrix x = helix(150, 0.02);
  const auto model = PrincipalCurve::fit(x);
  const Matrix ranks = model.resample(x, 3, 7, Vector(), threads(3));
  CHECK(difference(ranks, Vector::LinSpaced(150, 0, 1).transpose().replicate(3, 1)) < 0.02);
  CHECK(ranks == model.resample(x, 3, 7, Vector(), threads(1)));
}

TEST(further_pairs_add_scores_and_keep_the_first) {
  const Matrix x = helix(200, 0.1);
  const Matrix y = parabola(200, 0.1);
  ReciprocalCurvesOptions options;
  options.n_components = 2;
  const auto model = ReciprocalCurves::fit(x, y, options);
  const auto [u, v] = model.transform(x, y);
  CHECK(u.cols() == 2 && v.cols() == 2 && model.cv_correlation() > 0.95);
  CHECK(difference(u.col(0), ReciprocalCurves::fit(x, y).x_scores(x)) == 0);
}

TEST(threads_change_no_bit) {
  const Matrix x = helix(20000, 0.1);
  const Matrix y = parabola(20000, 0.1);
  const auto principal = PrincipalCurve::fit(x, {}, Vector(), threads(1));
  CHECK(principal.to_bytes() == PrincipalCurve::fit(x, {}, Vector(), threads(3)).to_bytes());
  CHECK(principal.curve().locate(x, threads(1)) == principal.curve().locate(x, threads(3)));
  CHECK(ReciprocalCurves::fit(x, y, {}, Vector(), threads(1)).to_bytes() ==
        ReciprocalCurves::fit(x, y, {}, Vector(), threads(3)).to_bytes());
}

TEST(saved_models_give_the_same_bits) {
  const Matrix x = helix(200, 0.1);
  const auto principal = PrincipalCurve::fit(x);
  CHECK(PrincipalCurve::from_bytes(principal.to_bytes()).curve().locate(x) ==
        principal.curve().locate(x));

  ReciprocalCurvesOptions options;
  options.whiten = true;
  const auto reciprocal = ReciprocalCurves::fit(x, parabola(200, 0.1), options);
  CHECK(ReciprocalCurves::from_bytes(reciprocal.to_bytes()).predict(x) == reciprocal.predict(x));
  CHECK_REFUSED(PrincipalCurve::from_bytes(reciprocal.to_bytes()), "not PrincipalCurve");
}

TEST(a_fit_can_be_cancelled) {
  const Execution stop{1, [](Index done, Index /*total*/) { return done == 0; }};
  bool cancelled = false;
  try {
    PrincipalCurve::fit(helix(100, 0.1), {}, Vector(), stop);
  } catch (const Cancelled&) {
    cancelled = true;
  }
  CHECK(cancelled);
}

TEST(options_that_would_be_ignored_are_refused) {
  PrincipalCurveOptions principal;
  principal.initial_curve = helix(5, 0);
  CHECK_REFUSED(PrincipalCurve::fit(helix(20, 0), principal), "kPolyline");
  ReciprocalCurvesOptions reciprocal;
  reciprocal.whiten_components = 2;
  CHECK_REFUSED(ReciprocalCurves::fit(helix(20, 0), parabola(20, 0), reciprocal), "whiten = true");
}
