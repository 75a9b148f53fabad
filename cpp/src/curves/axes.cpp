#include "curves/axes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr::curves {
namespace {

// A variance below this share of the largest is the rounding of a sum of squares.
constexpr double kRankTolerance = 1e-13;
// A product with a vector runs at the speed of memory, about this much slower than a matrix
// product.
constexpr Index kMatrixProductGain = 8;
// Steps beyond the vectors wanted: enough to meet a repeated eigenvalue, and to split close ones.
constexpr Index kFewestExtraSteps = 16;
constexpr Index kMostExtraSteps = 300;

/// out = A in, for a positive semidefinite A and padded vectors.
using Operator = std::function<void(const double* in, double* out)>;

// Lanczos' method with full reorthogonalisation, which Eigen does not have. It needs only products
// with A, so a few axes of wide data cost neither a large matrix nor its whole decomposition.
// From 500 columns on that is over ten times as fast; see bench/solvers_cpp.
class Lanczos {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the result must repeat
  Lanczos(const Operator& apply, Index size) : apply_(apply), basis_(0, size), next_(1, size) {}

  Axes leading(Index count) {
    const Index most = std::min(basis_.cols(), 2 * count + kMostExtraSteps);
    for (Index steps = std::min(most, count + kFewestExtraSteps);;
         steps = std::min(most, steps + steps / 2)) {
      while (basis_.rows() < steps) step();
      solve_tridiagonal(count);
      if (steps == most || has_converged(count)) break;
    }
    Index rank = 1;
    while (rank < count && eigen_.values[rank] > kRankTolerance * eigen_.values[0]) ++rank;
    Axes axes{Table(), Vector(rank)};
    multiply(eigen_.vectors, basis_, axes.directions);
    axes.directions.resize(rank, basis_.cols());
    for (Index k = 0; k < rank; ++k) axes.variances[k] = std::max(eigen_.values[k], 0.0);
    return axes;
  }

 private:
  void step() {
    checkpoint();
    const Index k = basis_.rows();
    // At the start, and once the vectors span an invariant subspace, any new direction will do.
    const double norm = k > 0 && coupling_.back() > 0 ? coupling_.back() : draw_direction();
    basis_.resize(k + 1, basis_.cols());
    basis_.row(k) = next_.row() / norm;
    apply_(basis_.data(k), next_.data());
    diagonal_.push_back(dot(basis_.data(k), next_.data(), basis_.cols()));
    largest_ = std::max(largest_, diagonal_.back());
    const double rest = orthogonalize();
    coupling_.push_back(rest > kRankTolerance * largest_ ? rest : 0);
  }

  double draw_direction() {
    for (double& value : next_.row()) {
      value = static_cast<double>(random_()) / static_cast<double>(std::mt19937::max()) - 0.5;
    }
    return orthogonalize();
  }

  double orthogonalize() {
    Vector overlap(basis_.rows());
    for (int pass = 0; pass < 2 && basis_.rows() > 0; ++pass) {
      dot_rows(basis_, basis_.rows(), next_.data(), overlap.data());
      overlap = -overlap;
      combine_rows(overlap.data(), basis_, basis_.rows(), next_.data(), simd::Store::kAdd);
    }
    return std::sqrt(squared_norm(next_.data(), next_.cols()));
  }

  void solve_tridiagonal(Index count) {
    Table matrix(basis_.rows(), basis_.rows());
    for (Index k = 0; k < basis_.rows(); ++k) {
      matrix(k, k) = diagonal_[k];
      if (k > 0) matrix(k, k - 1) = matrix(k - 1, k) = coupling_[k - 1];
    }
    eigen_ = leading_eigenpairs(matrix, count);
  }

  bool has_converged(Index count) const {
    const double last =
        eigen_.vectors.matrix().col(basis_.rows() - 1).head(count).cwiseAbs().maxCoeff();
    return coupling_.back() * last <= kRankTolerance * eigen_.values[0];
  }

  const Operator& apply_;
  Table basis_;
  Table next_;
  std::vector<double> diagonal_;
  std::vector<double> coupling_;
  double largest_ = 0;
  // The standard fixes its sequence, so every platform starts alike.
  std::mt19937 random_;
  Eigenpairs eigen_;
};

// The product of the cross-covariance of `to` and `from` with a vector.
Operator cross_covariance(const Cloud& to, const Cloud& from, Index products) {
  const Index size = to.cols() * from.cols();
  const Index width = to.cols() + from.cols();
  if (size > to.rows() * width || size > kMatrixProductGain * products * width) {
    return [&](const double* in, double* out) {
      const Vector factors = scores(from, in).cwiseProduct(from.weights);
      combine_rows(factors.data(), to.points, to.rows(), out);
    };
  }
  constexpr Index kBatch = 256;  // weighted rows that stay in cache
  Table matrix(from.cols(), to.cols());
  Table weighted(kBatch, to.cols());
  for (Index begin = 0; begin < to.rows(); begin += kBatch) {
    checkpoint();
    const Index count = std::min(kBatch, to.rows() - begin);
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

// Wide data has the same variances in the much smaller matrix of products between its rows.
Axes axes_from_row_products(const Cloud& cloud, Index count) {
  const RowArray roots = cloud.weights.cwiseSqrt().transpose();
  Table products;
  multiply_by_transpose(cloud.points, cloud.points, products);
  for (Index i = 0; i < cloud.rows(); ++i) products.row(i) *= roots[i] * roots;
  const Operator apply = [&](const double* in, double* out) {
    combine_rows(in, products, products.rows(), out);
  };
  Axes axes = Lanczos(apply, cloud.rows()).leading(count);
  Table mixtures = axes.directions;
  for (Index k = 0; k < mixtures.rows(); ++k)
    mixtures.row(k) *= roots / std::sqrt(axes.variances[k]);
  multiply(mixtures, cloud.points, axes.directions);
  return axes;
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
  count = std::min({count, cloud.cols(), cloud.rows()});
  const Index products = count + kFewestExtraSteps;
  if (cloud.variance > 0 &&
      cloud.rows() < std::min(cloud.cols(), 2 * kMatrixProductGain * products)) {
    return axes_from_row_products(cloud, count);
  }
  const Operator covariance = cross_covariance(cloud, cloud, products);
  return Lanczos(covariance, cloud.cols()).leading(count);
}

Table signal_axes(const Cloud& cloud) {
  // A weak direction can still part two stretches of a curve, and a few more cost little.
  constexpr Index kFewest = 4;
  constexpr Index kMost = 32;
  // The edge of the noise is only estimated, so a direction must clear it by this factor.
  constexpr double kMargin = 1.1;
  Axes axes = principal_axes(cloud, kMost);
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
  const Operator to_x = cross_covariance(x, y, kFewestExtraSteps);
  const Operator to_y = cross_covariance(y, x, kFewestExtraSteps);
  Table x_direction(1, x.cols());
  const Operator there_and_back = [&](const double* in, double* out) {
    to_x(in, x_direction.data());
    to_y(x_direction.data(), out);
  };
  const Table y_direction = Lanczos(there_and_back, y.cols()).leading(1).directions;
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
