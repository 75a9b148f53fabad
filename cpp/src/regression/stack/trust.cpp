#include "regression/stack/trust.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "linalg/principal_axes.hpp"
#include "regression/engine/direct_solver.hpp"
#include "support/job.hpp"
#include "support/lists.hpp"

namespace localdr {
namespace {

constexpr double kTrustedReach = 3;
// More columns than this, or than a sixth of the rows, get only their leading axes.
constexpr Index kMostColumnsInFull = 128;
constexpr Index kLeadingAxes = 32;
constexpr Index kRowsForTrust = 1000;
constexpr Index kRowsPerTested = 5;
// No fit has a slope along a direction with a smaller share of the variance.
constexpr double kRoundingShare = 1e-12;

// (limit / size)², up to 1. It stays an expression, so that a query allocates nothing.
template <class Sizes, class Limits>
auto trusted_share(const Sizes& sizes, const Limits& limits) {
  return (sizes > limits && limits > 0).select((limits / sizes).square(), 1.0);
}

// Numbers the rows so that those of one group have the same number, and can be held out together.
// Rows count one by one if most stand alone anyway, and so do those of a group that has much of the
// data.
std::vector<Index> numbers_by_group(const std::vector<Index>& rows,
                                    const std::vector<Index>& groups) {
  std::map<Index, Index> sizes;
  for (const Index row : rows) ++sizes[groups[row]];
  const auto is_alone = [](const auto& group) { return group.second == 1; };
  if (2 * std::count_if(sizes.begin(), sizes.end(), is_alone) > size_of(rows))
    return first_numbers(size_of(rows));
  std::map<Index, Index> known;
  std::vector<Index> numbers;
  Index next = 0;
  for (const Index row : rows) {
    const bool is_large = kRowsPerTested * sizes[groups[row]] > size_of(rows);
    numbers.push_back(is_large ? next : known.emplace(groups[row], next).first->second);
    next = std::max(next, numbers.back() + 1);
  }
  return numbers;
}

// For each output, the slopes of a linear model in scaled units, over its held-out error.
Table slopes_over_error(const TrainingSet& set, const std::vector<Index>& rows,
                        const std::vector<Index>& numbers) {
  constexpr Index kFewestTested = 4;
  constexpr Index kComponents = 20;
  std::vector<Index> learnt;
  std::vector<Index> tested;
  for (Index i = 0; i < size_of(rows); ++i)
    ((numbers[i] + 1) % kRowsPerTested == 0 ? tested : learnt).push_back(rows[i]);
  Table result(set.outputs(), set.inputs());
  if (size_of(tested) < kFewestTested) return result;
  DirectSolver solver(set, {});
  solver.prepare_quickly(set.targets.evenly(learnt), {kComponents});
  RowArray least = RowArray::Constant(set.outputs(), std::numeric_limits<double>::infinity());
  RowArray prediction(set.outputs());
  Table workspace;
  for (Index count = solver.latent_model(kComponents).count(); count > 0; count -= 1 + count / 4) {
    const LinearFit fit = solver.linear_fit(count);
    RowArray errors = RowArray::Constant(set.outputs(), kRoundingShare * kRoundingShare);
    for (const Index row : tested) {
      fit.predict(set, set.x.row(row), prediction.data(), workspace);
      for (Index j = 0; j < set.outputs(); ++j)
        errors[j] +=
            std::pow(set.targets.difference(prediction[j], set.targets.y.row(row)[j], j), 2) /
            static_cast<double>(tested.size());
    }
    for (Index j = 0; j < set.outputs(); ++j) {
      if (errors[j] < least[j])
        result.row(j) = fit.slopes().row(j) / std::sqrt(least[j] = errors[j]);
    }
  }
  return result;
}

}  // namespace

Trust::Trust(const TrainingSet& set, const std::vector<Index>& groups) {
  const std::vector<Index> present = set.targets.present_rows();
  std::vector<Index> rows(std::min(size_of(present), kRowsForTrust));
  for (Index i = 0; i < size_of(rows); ++i) rows[i] = present[i * size_of(present) / size_of(rows)];
  // Weak axes fit the noise of their own rows. So the axes come from half of the rows, and the
  // other half shows how far new rows reach along them.
  const std::vector<Index> numbers = numbers_by_group(rows, groups);
  std::vector<Index> half;
  for (Index i = 0; i < size_of(rows); ++i) {
    if (numbers[i] % 2 == 0) half.push_back(rows[i]);
  }
  const Index n = size_of(half);
  const Index p = set.inputs();
  Table x(n, p);
  for (Index i = 0; i < n; ++i) set.x_scaling.apply(set.x.row(half[i]), x.data(i));
  mean_ = x.matrix().colwise().mean();
  x.matrix() = (x.matrix().rowwise() - mean_.matrix()) / std::sqrt(static_cast<double>(n));

  const Index most = (*std::max_element(numbers.begin(), numbers.end()) / 2 + 1) / kRowsPerAxis;
  const bool in_full = p <= std::min(kMostColumnsInFull, most);
  const auto [axes, variances] =
      principal_axes(x, in_full ? p : std::clamp<Index>(most, 1, kLeadingAxes));
  axes_ = axes;
  const Index k = axes_.rows();
  const RowArray column_variances = x.matrix().colwise().squaredNorm();
  const double least = kRoundingShare * column_variances.sum();
  const double rest = column_variances.sum() - variances.sum();

  // By how many of its errors each output varies along each axis, and along the rest.
  const Table slopes = slopes_over_error(set, rows, numbers);
  Table along_axes;
  Table in_all;
  multiply_by_transpose(slopes, axes_, along_axes);
  multiply_by_transpose(slopes, x, in_all);
  axis_multiples_.resize(set.outputs(), k + 1);
  for (Index j = 0; j < set.outputs(); ++j) {
    const RowArray squares = along_axes.row(j).square() * variances.transpose().array();
    axis_multiples_.row(j) << squares.matrix(), in_all.row(j).square().sum() - squares.sum();
  }
  axis_multiples_ = kTrustedReach * axis_multiples_.cwiseMax(1.0).cwiseSqrt();
  if (rest <= least) axis_multiples_.col(k).setZero();

  // The diagonal of the inverse covariance shows how much of a column the others leave.
  RowArray precisions = RowArray::Zero(p);
  RowArray off_axes = RowArray::Ones(p);
  for (Index a = 0; a < k; ++a) {
    precisions += axes_.row(a).square() / variances[a];
    off_axes -= axes_.row(a).square();
  }
  if (k < p) precisions += off_axes.max(0.0) * static_cast<double>(p - k) / std::max(rest, least);
  const RowArray effects =
      slopes.matrix().cwiseAbs().colwise().maxCoeff().array() * column_variances.sqrt();
  column_multiples_ = (column_variances > 0 && precisions * column_variances < 2)
                          .select(kTrustedReach * effects.max(1.0), 0.0);

  axis_reach_.setZero(k + 1);
  column_reach_.setZero(p);
  follow(set, 0);
}

Trust::Trust(const Record& record, const TrainingSet& set)
    : mean_(record.matrix("mean", 1, set.inputs())),
      axes_(record.table("axes", Record::kAny, set.inputs())),
      axis_reach_(record.matrix("axis_reach", 1, axes_.rows() + 1)),
      axis_multiples_(record.matrix("axis_multiples", set.outputs(), axes_.rows() + 1)),
      column_reach_(record.matrix("column_reach", 1, set.inputs())),
      column_multiples_(record.matrix("column_multiples", 1, set.inputs())) {
  require_intact(mean_.abs().maxCoeff() <= Targets::kLargestDifference &&
                     (axes_.matrix().array().abs() <= 2).all() &&
                     std::min({axis_reach_.minCoeff(), axis_multiples_.minCoeff(),
                               column_reach_.minCoeff(), column_multiples_.minCoeff()}) >= 0,
                 "its limits of trust are out of range");
}

Record Trust::record() const {
  Record record;
  record.set("mean", mean_).set("axes", axes_);
  record.set("axis_reach", axis_reach_).set("axis_multiples", axis_multiples_);
  record.set("column_reach", column_reach_).set("column_multiples", column_multiples_);
  return record;
}

template <class Visit>
void Trust::for_each_block(const Scaling& scaling, const MatrixView& rows, Visit visit) const {
  Table offsets;
  for (Index first = 0; first < rows.rows(); first += kRowsInBlock) {
    scaling.apply(rows.middleRows(first, std::min(kRowsInBlock, rows.rows() - first)), offsets);
    for (Index i = 0; i < offsets.rows(); ++i)
      axpy(-1, mean_.data(), offsets.data(i), mean_.size());
    visit(first, offsets);
    checkpoint();
  }
}

void Trust::measure(const Table& offsets, Table& scores, Table& sizes) const {
  const Index k = axes_.rows();
  multiply_by_transpose(offsets, axes_, scores);
  sizes.resize(offsets.rows(), k + 1);
  for (Index i = 0; i < offsets.rows(); ++i) {
    const double rest =
        squared_norm(offsets.data(i), offsets.cols()) - squared_norm(scores.data(i), k);
    sizes.row(i) << scores.row(i).abs(), std::sqrt(std::max(rest, 0.0));
  }
}

void Trust::follow(const TrainingSet& set, Index first) {
  Table scores;
  Table sizes;
  for_each_block(set.x_scaling, set.x.matrix(first), [&](Index start, const Table& offsets) {
    measure(offsets, scores, sizes);
    for (Index i = 0; i < offsets.rows(); ++i) {
      if (!set.targets.present(first + start + i)) continue;
      axis_reach_ = axis_reach_.max(sizes.row(i));
      column_reach_ = column_reach_.max(offsets.row(i).abs());
    }
  });
}

Matrix Trust::column_shares(const Scaling& scaling, const MatrixView& queries) const {
  Matrix shares;
  const RowArray limits = column_multiples_ * column_reach_;
  if (limits.maxCoeff() <= 0) return shares;
  for_each_block(scaling, queries, [&](Index first, const Table& offsets) {
    for (Index i = 0; i < offsets.rows(); ++i) {
      if (!(offsets.row(i).abs() > limits && limits > 0).any()) continue;
      if (shares.size() == 0) shares.setOnes(queries.rows(), queries.cols());
      shares.row(first + i) = trusted_share(offsets.row(i).abs(), limits);
    }
  });
  return shares;
}

Matrix Trust::pulled_in(const Scaling& scaling, const MatrixView& queries,
                        const Matrix& shares) const {
  const RowArray center = scaling.origin().row() + mean_ * scaling.units();
  const auto pulled = shares.array() * queries.array() + (1 - shares.array()).rowwise() * center;
  return (shares.array() < 1).select(pulled, queries);
}

Matrix Trust::shares(const Scaling& scaling, const MatrixView& queries) const {
  Matrix result(queries.rows(), axis_multiples_.rows());
  Table scores;
  Table sizes;
  for_each_block(scaling, queries, [&](Index first, const Table& offsets) {
    measure(offsets, scores, sizes);
    for (Index i = 0; i < sizes.rows(); ++i) {
      for (Index j = 0; j < result.cols(); ++j)
        result(first + i, j) =
            trusted_share(sizes.row(i), axis_multiples_.row(j).array() * axis_reach_).minCoeff();
    }
  });
  return result;
}

}  // namespace localdr
