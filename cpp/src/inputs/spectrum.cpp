#include "inputs/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "inputs/scaling.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

constexpr double kLeastSmoothness = 0.8;
constexpr Index kStretchesInACurve = 10;
// A column with this many times the usual variance is in other units, not just noisy.
constexpr double kLargestVarianceRatio = 1000;
// This share of a column's values is cut off at either end.
constexpr double kShareClipped = 0.05;
// A curve ends where no column within `kFewestChannels` ahead comes near it: within this many times
// the largest mean square step among its last few columns.
constexpr double kLargestJump = 100;
constexpr Index kStepsCompared = 8;
// Detectors that meet may differ in level, but their channels are this smooth.
constexpr double kSmoothAcrossAJump = 0.5;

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

Profile::Profile(const MatrixView& rows) : values_(rows.transpose()) {
  std::vector<double> known;
  OrderStatistics order;
  for (auto column : values_.rowwise()) {
    known.clear();
    std::copy_if(column.begin(), column.end(), std::back_inserter(known),
                 [](double value) { return !std::isnan(value); });
    const Index n = size_of(known);
    if (n == 0) continue;
    const Index clipped =
        std::min(static_cast<Index>(std::ceil(kShareClipped * static_cast<double>(n))), n / 4);
    const double low = order.smallest(known.data(), n, clipped);
    const double high = order.smallest(known.data(), n, n - 1 - clipped);
    for (double& value : column) value = std::clamp(value, low, high);
  }
}

// A gap is taken to be as far from its column's mean as the value before it.
bool Profile::is_spectrum(const std::vector<Index>& columns) const {
  if (size_of(columns) < kFewestChannels) return false;
  Matrix values = values_(columns, Eigen::indexing::all);
  RowArray offsets = RowArray::Zero(values.cols());
  for (Index j = 0; j < values.rows() && (j > 0 || values.hasNaN()); ++j) {
    auto column = values.row(j).array();
    const auto known = static_cast<double>(std::max<Index>((!column.isNaN()).count(), 1));
    const double mean = column.isNaN().select(0.0, column / known).sum();
    offsets = column.isNaN().select(offsets, column - mean);
    column = mean + offsets;
  }
  checkpoint();
  return localdr::is_spectrum(values.transpose());
}

double Profile::mean_square_step(Index a, Index b) const {
  const RowArray squares = (values_.row(a) - values_.row(b)).array().square();
  const Index known = (!squares.isNaN()).count();
  return squares.isNaN().select(0.0, squares).sum() /
         static_cast<double>(std::max<Index>(known, 1));
}

double Profile::roughness(const std::vector<Index>& columns) const {
  double sum = 0;
  for (Index j = 1; j < size_of(columns); ++j) sum += mean_square_step(columns[j - 1], columns[j]);
  return sum;
}

bool Profile::move_together(Index a, Index b) const {
  const auto is_known = !(values_.row(a) + values_.row(b)).array().isNaN();
  const auto centered = [&](Index column) -> RowArray {
    const RowArray values = is_known.select(values_.row(column).array(), 0.0);
    return is_known.select(values - values.sum() / static_cast<double>(is_known.count()), 0.0);
  };
  const RowArray first = centered(a);
  const RowArray second = centered(b);
  return (first * second).sum() > kSmoothAcrossAJump * (first.square() + second.square()).sum() / 2;
}

// Whether a curve that is followed in a `direction`, 1 or −1, has its last column at `place`. Step
// j leads from column j to the next. After a sharp peak or a dead channel, a curve comes back.
bool Profile::ends_at(const std::vector<Index>& columns, const std::vector<double>& steps,
                      Index place, Index direction) const {
  const Index first = direction > 0 ? place - kStepsCompared : place;
  if (first < 0 || first + kStepsCompared > size_of(steps)) return false;
  const double limit = kLargestJump * as_vector(steps).segment(first, kStepsCompared).maxCoeff();
  if (limit == 0 || steps[direction > 0 ? place : place - 1] <= limit) return false;
  for (Index ahead = 2, other = place + 2 * direction;
       ahead <= kFewestChannels && other >= 0 && other < size_of(columns);
       ++ahead, other += direction) {
    if (mean_square_step(columns[place], columns[other]) <= limit) return false;
  }
  return !move_together(columns[place], columns[place + direction]);
}

std::vector<std::vector<Index>> Profile::spectra_in(const std::vector<Index>& columns) const {
  std::vector<std::vector<Index>> spectra;
  const Index n = size_of(columns);
  if (n < kFewestChannels) return spectra;
  std::vector<double> steps(n - 1);
  for (Index j = 0; j + 1 < n; ++j) steps[j] = mean_square_step(columns[j], columns[j + 1]);
  for (Index start = 0, j = 0; j < n; ++j) {
    if (j + 1 < n && !ends_at(columns, steps, j, 1) && !ends_at(columns, steps, j + 1, -1))
      continue;
    std::vector<Index> piece(columns.begin() + start, columns.begin() + j + 1);
    if (is_spectrum(piece)) spectra.push_back(std::move(piece));
    start = j + 1;
  }
  return spectra;
}

}  // namespace localdr
