// The smoother, the projection and the tour, and the readers of both curve models.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <localdr/principal_curve.hpp>
#include <localdr/reciprocal_curves.hpp>

#include "check.hpp"
#include "curves/geometry/smoother.hpp"
#include "curves/geometry/tour.hpp"
#include "curves/rows/axes.hpp"
#include "curves/rows/replicates.hpp"
#include "io/container.hpp"
#include "linalg/decompositions.hpp"

using namespace localdr;
using namespace localdr::curves;
using check::difference;
using check::random_matrix;

namespace {

double distance_by_brute_force(const Matrix& vertices, const RowArray& x) {
  double least = HUGE_VAL;
  for (Index k = 0; k + 1 < vertices.rows(); ++k) {
    const RowArray step = vertices.row(k + 1) - vertices.row(k);
    const RowArray offset = x - vertices.row(k).array();
    const double fraction = std::clamp((offset * step).sum() / step.square().sum(), 0.0, 1.0);
    least = std::min(least, (offset - fraction * step).square().sum());
  }
  return least;
}

// Puts odd values at every place of a file, behind a valid checksum.
template <class Use>
Index count_refusals(const std::string& bytes, Use use) {
  const std::uint64_t odd_words[] = {0, 1, 2, 1ULL << 40U, 0x7FEFFFFFFFFFFFFF, 0xFFEFFFFFFFFFFFFF};
  Index refusals = 0;
  for (std::size_t end = bytes.size(); end >= kHeaderSize + 8; end -= 8) {
    for (const std::uint64_t word : odd_words) {
      std::string damaged = bytes;
      std::memcpy(&damaged[end - 8], &word, 8);
      seal(damaged);
      if (check::refusal([&] { use(damaged); }) != "nothing was thrown") ++refusals;
    }
  }
  return refusals;
}

}  // namespace

TEST(projection_matches_brute_force_on_both_sides_of_every_vector_width) {
  const Execution execution;
  Job job(execution, 1);
  for (const Index segments : {1, 2, 3, 7, 8, 9, 16, 33}) {
    for (const Index cols : {1, 2, 5, 8, 17}) {
      const Matrix vertices = random_matrix(segments + 1, cols, 1);
      const Table points(random_matrix(29, cols, 2));
      const Polyline line{Table(vertices)};
      const Projection found = line.project(points, Ends::kStop, job);
      const Table feet = line.at(found.arcs);
      for (Index i = 0; i < points.rows(); ++i) {
        const double expected = distance_by_brute_force(vertices, points.row(i));
        CHECK(std::abs(found.squared_distances[i] - expected) < 1e-12);
        CHECK(std::abs(squared_distance(points, i, feet, i) - expected) < 1e-12);
      }
    }
  }
}

TEST(only_points_whose_foot_is_an_end_slide) {
  const Execution execution;
  Job job(execution, 1);
  // A hook, whose last segment points back at the first.
  const Polyline hook{Table(Matrix{{0, 0}, {4, 0}, {4, 3}, {2, 3}, {2, 2}})};
  const Table points(Matrix{{-1, 0.5}, {2, 1.5}, {2, 0.5}});
  CHECK(difference(hook.project(points, Ends::kSlide, job).arcs, Vector{{-1, 10.5, 2}}) < 1e-14);
  CHECK(difference(hook.project(points, Ends::kStop, job).arcs, Vector{{0, 10, 2}}) < 1e-14);
}

// With the identity as data, the fitted values are the smoothing matrix.
TEST(df_is_the_trace_of_the_smoothing_matrix) {
  const Execution execution;
  Job job(execution, 1);
  const Index rows = 90;
  const Cloud cloud(Table(Matrix::Identity(rows, rows)), Vector::Ones(rows));
  const Vector index = Vector::LinSpaced(rows, 0, 0.99).cwiseAbs2();
  for (const bool closed : {false, true}) {
    for (const double df : {3.0, 7.5, 30.0}) {
      const Smooth fitted = smooth(cloud, index, {df, 0, kMostDf, closed}, job);
      const Matrix values = fitted.spline.at(index).matrix();
      CHECK(std::abs(values.trace() + 1 - df) < 1e-6);  // the mean was removed, and has 1 df
      CHECK(std::abs((values - cloud.points.matrix()).squaredNorm() / rows - fitted.error) < 1e-9);
    }
  }
}

// The shapes take the products of the columns or of the rows, formed or not.
TEST(the_leading_axes_are_those_of_eigen) {
  for (const auto& [rows, cols] :
       {std::pair<Index, Index>{60, 9}, {20, 70}, {230, 210}, {310, 310}, {305, 310}}) {
    const Cloud cloud(Table(random_matrix(rows, cols, 1)), Vector::Ones(rows));
    const Matrix points = cloud.points.matrix();
    const Matrix products = points.transpose().lazyProduct(points) / static_cast<double>(rows);
    const Eigenpairs expected = leading_eigenpairs(Table(products), 3);
    const Axes axes = principal_axes(cloud, 3);
    for (Index k = 0; k < 3; ++k) {
      CHECK(std::abs(axes.variances[k] - expected.values[k]) < 1e-10);
      CHECK(std::abs((axes.directions.row(k) * expected.vectors.row(k)).sum()) > 1 - 1e-10);
    }
  }
}

TEST(scans_are_joined_to_their_sample_and_to_no_other) {
  const Execution execution;
  Job job(execution, 1);
  for (const Index scans : {1, 2, 5, 30}) {
    const Matrix samples = random_matrix(40, 6, 1);
    const Matrix rows = samples.replicate(scans, 1) + 0.01 * random_matrix(40 * scans, 6, 2);
    const Cloud cloud(Table(rows), Vector::Ones(rows.rows()));
    const std::optional<Cloud> means = sample_means(cloud, job);
    CHECK(means.has_value() == (scans > 1));
    if (means)
      CHECK(difference(means->points.matrix().rowwise() + cloud.offset.matrix().row(0), samples) <
            0.05);
  }
}

TEST(a_line_is_smoothed_exactly_despite_a_distant_index) {
  const Execution execution;
  Job job(execution, 1);
  for (const double far : {-50.0, -3000.0}) {
    Vector index = Vector::LinSpaced(64, 0, 1);
    index[0] = far;
    const Cloud cloud(Table(Matrix(index)), Vector::Ones(64));
    const Smooth fitted = smooth(cloud, index, Smoothness::fixed(10), job);
    CHECK(difference(fitted.spline.at(index).matrix(), cloud.points.matrix()) < 1e-3);
  }
}

TEST(a_tour_goes_straight_over_a_crossing) {
  const Index count = 41;
  Table eight(count, 2);
  for (Index k = 0; k < count; ++k) {
    const double angle = 6.283185307179586 * static_cast<double>(k) / count;
    eight.row(k) << 2 * std::cos(angle), std::sin(2 * angle);
  }
  const std::vector<Index> order = short_tour(eight, true);
  for (Index k = 1; k < count; ++k) {
    const Index step = std::abs(order[k] - order[k - 1]);
    CHECK(step == 1 || step == count - 1);
  }
}

TEST(a_damaged_model_is_refused_or_safe_to_use) {
  const Matrix x = random_matrix(12, 3, 1);
  PrincipalCurveOptions loop;
  loop.closed = true;
  const std::string principal = PrincipalCurve::fit(x.topRows(3), loop).to_bytes();
  CHECK(count_refusals(principal, [&](const std::string& bytes) {
          const Curve curve = PrincipalCurve::from_bytes(bytes).curve();
          CHECK(curve.evaluate(curve.locate(x)).rows() == x.rows());
        }) > 50);

  ReciprocalCurvesOptions options;
  options.df = 2;
  options.whiten = true;
  options.n_components = 2;
  const std::string reciprocal = ReciprocalCurves::fit(x, x, options).to_bytes();
  CHECK(count_refusals(reciprocal, [&](const std::string& bytes) {
          const auto model = ReciprocalCurves::from_bytes(bytes);
          CHECK(model.y_scores(model.predict(x)).rows() == x.rows());
        }) > 50);
}
