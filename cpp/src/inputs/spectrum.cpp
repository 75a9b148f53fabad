#include "inputs/spectrum.hpp"

#include <algorithm>
#include <vector>

#include "inputs/scaling.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

constexpr Index kFewestChannels = 16;
constexpr double kLeastSmoothness = 0.8;
constexpr Index kStretchesInACurve = 10;
// A column with this many times the usual variance is no noisy channel, but in other units.
constexpr double kLargestVarianceRatio = 1000;

}  // namespace

// The covariance of two columns nears the mean of their variances only if they are both correlated
// and of one size. That must hold for neighbours overall, or along some stretch if the rest is
// noise.
bool is_spectrum(const MatrixView& rows) {
  const Scaling scaling(rows, Vector::Ones(rows.rows()), false);
  std::vector<Index> varying;
  for (Index j = 0; j < scaling.cols(); ++j) {
    if (scaling.varies(j)) varying.push_back(j);
  }
  if (size_of(varying) < kFewestChannels) return false;
  Table values;
  scaling.apply(rows, values);
  Matrix centered = values.matrix()(Eigen::indexing::all, varying);
  centered.rowwise() -= RowArray(centered.colwise().mean()).matrix();
  const Index pairs = centered.cols() - 1;
  const RowArray variances = centered.colwise().squaredNorm();
  const RowArray covariances =
      centered.leftCols(pairs).cwiseProduct(centered.rightCols(pairs)).colwise().sum();
  if (covariances.sum() > kLeastSmoothness * variances.sum()) return true;
  const double usual = quantile(as_list(variances.transpose()), 0.5);
  if (variances.maxCoeff() > kLargestVarianceRatio * usual) return false;
  for (Index j = 0, stretch = 1; j < pairs; ++j) {
    stretch =
        covariances[j] > kLeastSmoothness * (variances[j] + variances[j + 1]) / 2 ? stretch + 1 : 1;
    if (stretch >= std::max(2 * kFewestChannels, pairs / kStretchesInACurve)) return true;
  }
  return false;
}

}  // namespace localdr
