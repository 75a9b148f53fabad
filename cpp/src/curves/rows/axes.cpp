#include "curves/rows/axes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/lanczos.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr::curves {
namespace {

// The product of the cross-covariance of `to` and `from` with a vector.
Operator cross_covariance(const Cloud& to, const Cloud& from) {
  const Index size = to.cols() * from.cols();
  const Index width = to.cols() + from.cols();
  if (size > to.rows() * width || !pays_to_form(size, width, 1)) {
    return [&](const double* in, double* out) {
      const Vector factors = scores(from, in).cwiseProduct(from.weights);
      combine_rows(factors.data(), to.points, to.rows(), out);
    };
  }
  Table matrix(from.cols(), to.cols());
  Table weighted(kCachedRows, to.cols());
  for (Index begin = 0; begin < to.rows(); begin += kCachedRows) {
    checkpoint();
    const Index count = std::min(kCachedRows, to.rows() - begin);
    for (Index i = 0; i < count; ++i) {
      weighted.row(i) = to.weights[begin + i] * to.points.row(begin + i);
    }
    add_product(transposed(rows_of(from.points, begin, count)), rows_of(weighted, 0, count),
                matrix);
  }
  return [matrix = std::move(matrix)](const double* in, double* out) {
    combine_rows(in, matrix, matrix.rows(), out);
  };
}

// The largest variance that noise gives, judged from the trailing half of `variances` (Onatski).
// Near that edge the k-th variance falls off as k^⅔, even if the columns' noise differs. Returns 0
// if the spectrum, of `size` values in all, is too short for these to be near its edge.
double noise_edge(const Vector& variances, Index size) {
  constexpr Index kFewestVariances = 16;
  constexpr Index kSizePerVariance = 3;
  const Index count = variances.size();
  if (count < kFewestVariances || size < kSizePerVariance * count) return 0;
  const double middle = variances[count / 2 - 1];
  return middle + (middle - variances[count - 1]) / (std::cbrt(4.0) - 1);
}

}  // namespace

Axes principal_axes(const Cloud& cloud, Index count) {
  Table weighted = cloud.points;
  for (Index i = 0; i < cloud.rows(); ++i) weighted.row(i) *= std::sqrt(cloud.weights[i]);
  Axes axes = localdr::principal_axes(weighted, count);
  if (axes.directions.rows() > 0) return axes;
  return {Table(Matrix::Identity(1, cloud.cols())), Vector::Zero(1)};
}

Table signal_axes(const Cloud& all) {
  // A weak direction can still part two stretches of a curve, and a few more cost little.
  constexpr Index kFewest = 4;
  // The edge of the noise is only estimated, so a direction must clear it by this factor.
  constexpr double kMargin = 1.1;
  const Cloud cloud = thinned(all);
  Axes axes = principal_axes(cloud, kMostSignalAxes);
  const auto rows = static_cast<double>(cloud.rows());
  double rest = cloud.variance;
  const double measured_edge = noise_edge(axes.variances, std::min(cloud.rows(), cloud.cols()));
  Index count = 0;
  for (; count < axes.variances.size(); ++count) {
    const auto others = static_cast<double>(cloud.cols() - count);
    // Marchenko and Pastur's bound on the largest sample variance of equal noise.
    const double edge = rest / others * std::pow(1 + std::sqrt(others / rows), 2);
    if (axes.variances[count] <= kMargin * std::max(edge, measured_edge)) break;
    rest -= axes.variances[count];
  }
  if (count > 0) {
    axes.directions.resize(std::min(std::max(count, kFewest), axes.directions.rows()),
                           cloud.cols());
  }
  return std::move(axes.directions);
}

bool is_straight(const Cloud& cloud) {
  if (cloud.variance == 0) return true;
  // If there is a line, it passes through the mean and the farthest row.
  Index farthest = 0;
  const double square = cloud.points.matrix().rowwise().squaredNorm().maxCoeff(&farthest);
  const Vector along = scores(cloud, cloud.points.data(farthest)) / square;
  double residual = 0;
  for (Index i = 0; i < cloud.rows() && residual <= kRankTolerance * cloud.variance; ++i) {
    residual += cloud.weights[i] *
                (cloud.points.row(i) - along[i] * cloud.points.row(farthest)).square().sum();
  }
  return residual <= kRankTolerance * cloud.variance;
}

IndexPair pls_scores(const Cloud& x, const Cloud& y) {
  const Operator to_x = cross_covariance(x, y);
  const Operator to_y = cross_covariance(y, x);
  Table x_direction(1, x.cols());
  const Operator there_and_back = [&](const double* in, double* out) {
    to_x(in, x_direction.data());
    to_y(x_direction.data(), out);
  };
  const Table y_direction = leading_eigenpairs(there_and_back, y.cols(), 1).vectors;
  to_x(y_direction.data(), x_direction.data());
  return {standardized(scores(x, x_direction.data()), x.weights),
          standardized(scores(y, y_direction.data()), y.weights)};
}

Cloud whitened(const Cloud& cloud, const Axes& axes) {
  Table scaled = axes.directions;
  for (Index k = 0; k < scaled.rows(); ++k) {
    if (axes.variances[k] > 0) scaled.row(k) /= std::sqrt(axes.variances[k]);
  }
  return coordinates(cloud, scaled);
}

}  // namespace localdr::curves
