#include "inputs/column_model.hpp"

#include <algorithm>
#include <cmath>

#include "inputs/scaling.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/principal_axes.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// The decomposition is of the rows' products or of the columns', and is quick up to this size.
constexpr Index kLargestDecomposition = 192;
constexpr Index kMostModelRows = 4096;
constexpr Index kMostModelComponents = 100;
// The range from the 10th to the 90th percentile of a standard normal variable.
constexpr double kCentralRange = 2.563;
// Training values are cut off this many standard deviations out.
constexpr double kWildest = 10;
// No direction has less than this share of a column's variance, so Λ keeps seven digits.
constexpr double kLeastNoise = 1e-9;
constexpr Index kFewestFillRounds = 4;
// Squares of standardised values, and sums of those, stay finite.
constexpr double kFarthestStandardized = 1e100;

}  // namespace

std::vector<Index> gaps_in(const double* row, Index cols) {
  std::vector<Index> gaps;
  for (Index j = 0; j < cols; ++j) {
    if (std::isnan(row[j])) gaps.push_back(j);
  }
  return gaps;
}

Index ColumnModel::useful_rows(Index cols) {
  return cols > kLargestDecomposition ? kLargestDecomposition : kMostModelRows;
}

ColumnModel::ColumnModel(const Matrix& rows)
    : center_(rows.cols()), units_(rows.cols()), mostly_constant_(rows.cols()) {
  const Index p = rows.cols();
  bool has_gaps = false;
  std::vector<double> known;
  for (Index j = 0; j < p; ++j) {
    known.resize(rows.rows());
    Index count = 0;
    for (const double value : rows.col(j)) {
      known[count] = value;
      count += std::isnan(value) ? 0 : 1;
    }
    known.resize(count);
    has_gaps = has_gaps || count < rows.rows();
    center_[j] = quantile(known, 0.5);
    const double low = quantile(known, 0.1);
    const double high = quantile(known, 0.9);
    mostly_constant_[j] = same_to_rounding(low, high) ? 1 : 0;
    units_[j] = (high - low) / kCentralRange;
    if (!mostly_constant(j)) continue;
    std::vector<double> exceptions;
    for (const double value : known) {
      if (!same_to_rounding(center_[j], value)) exceptions.push_back(std::abs(value - center_[j]));
    }
    units_[j] = quantile(exceptions, 0.5);
  }
  set_precisions();

  // Each round fills the gaps anew and doubles the rank. With the full rank at once, the
  // components would learn the first, rough fillings by heart.
  const Index rank = std::min({p - 1, rows.rows() / kRowsPerAxis, kMostModelComponents});
  Table z(rows.rows(), p);
  RowArray filled(p);
  for (Index round = 1, components = has_gaps ? 2 : rank; true; ++round, components *= 2) {
    for (Index i = 0; i < rows.rows(); ++i) {
      filled = rows.row(i);
      if (has_gaps) fill(filled.data());
      standardize(filled.data(), z.data(i));
      z.row(i) = z.row(i).min(kWildest).max(-kWildest);
    }
    fit(z, std::min(components, rank));
    checkpoint();
    if (!has_gaps || (components >= rank && round >= kFewestFillRounds)) break;
  }
}

void ColumnModel::fit(Table z, Index rank) {
  const Index p = z.cols();
  const RowArray mean = z.matrix().colwise().mean();
  center_ += mean * units_;
  z.matrix() = (z.matrix().rowwise() - mean.matrix()) / std::sqrt(static_cast<double>(z.rows()));

  const Axes axes = principal_axes(z, rank);
  const double rest = z.matrix().squaredNorm() - axes.variances.sum();
  noise_ = std::max(rest / static_cast<double>(p - rank), kLeastNoise);
  components_ = axes.directions;
  components_.resize((axes.variances.array() > noise_).count(), p);
  for (Index k = 0; k < components_.rows(); ++k)
    components_.row(k) *= std::sqrt(1 - noise_ / axes.variances[k]);
  set_precisions();
}

void ColumnModel::set_precisions() {
  constexpr double kLeastPrecision = 1e-15;
  components_.resize(components_.rows(), center_.size());
  factors_.assign((units_ > 0).select(units_.inverse(), 0.0).matrix());
  precisions_ = RowArray::Ones(center_.size());
  for (Index k = 0; k < components_.rows(); ++k) precisions_ -= components_.row(k).square();
  precisions_ = precisions_.max(kLeastPrecision);
  departure_factors_.assign((noise_ * precisions_).rsqrt().matrix());
}

ColumnModel::ColumnModel(const Record& record, Index cols)
    : center_(record.matrix("center", 1, cols)),
      units_(record.matrix("units", 1, cols)),
      mostly_constant_(record.matrix("mostly_constant", 1, cols)),
      components_(record.table("components", Record::kAny, cols)),
      noise_(record.number("noise")) {
  set_precisions();
  require_intact(center_.abs().maxCoeff() <= 100 * kLargestValue &&
                     units_.maxCoeff() <= 2 * kLargestValue && factors_.row().allFinite() &&
                     noise_ > 0 && components_.rows() < cols &&
                     (components_.matrix().array().abs() <= 2).all(),
                 "its model of the columns is out of range");
}

Record ColumnModel::record() const {
  Record record;
  record.set("center", center_).set("units", units_).set("mostly_constant", mostly_constant_);
  record.set("components", components_).set("noise", noise_);
  return record;
}

void ColumnModel::standardize(const double* row, double* out) const {
  offset_row(row, center_.data(), factors_, kFarthestStandardized, out);
}

void ColumnModel::weigh(Table& z) const {
  if (components_.rows() == 0) return;
  dot_rows(components_, components_.rows(), z.data(), z.data(1));
  z.row(1) = -z.row(1);
  combine_rows(z.data(1), components_, components_.rows(), z.data(), simd::Store::kAdd);
}

RowArray ColumnModel::solve(const RowArray& standardized) const {
  Table z(2, center_.size());
  z.row() = standardized;
  weigh(z);
  return z.row() / noise_;
}

// With B the gaps' rows of Aᵀ, (I − BBᵀ)⁻¹ = I + B (I − BᵀB)⁻¹ Bᵀ. It inverts the smaller.
RowArray ColumnModel::solve_gaps(const std::vector<Index>& gaps, const RowArray& values) const {
  if (components_.rows() == 0) return values;
  const Table b(components_.matrix()(Eigen::indexing::all, gaps).transpose());
  const bool few = b.rows() <= b.cols();
  Table matrix;
  few ? row_products(b, matrix) : column_products(b, matrix);
  matrix.matrix() = Matrix::Identity(matrix.rows(), matrix.rows()) - matrix.matrix();
  Table side(values.matrix());
  if (!few) multiply(Table(side), b, side);
  const std::optional<Table> solved = solve_positive_definite(matrix, side);
  if (!solved) return RowArray::Zero(values.size());
  if (few) return solved->row();
  multiply_by_transpose(*solved, b, side);
  return values + side.row();
}

void ColumnModel::fill(double* row) const {
  const std::vector<Index> gaps = gaps_in(row, center_.size());
  if (gaps.empty()) return;
  Row values(row, center_.size());
  values(gaps) = center_(gaps);
  Table z(2, center_.size());
  standardize(row, z.data());
  weigh(z);
  const RowArray steps = solve_gaps(gaps, z.row()(gaps)) * units_(gaps);
  values(gaps) =
      (values(gaps) - steps.isNaN().select(0.0, steps)).min(kLargestValue).max(-kLargestValue);
}

double ColumnModel::fill_deviation(const std::vector<Index>& gaps, const double* slopes) const {
  const RowArray effects = ConstRow(slopes, center_.size())(gaps) * units_(gaps);
  const double largest = effects.abs().maxCoeff();
  if (!(largest > 0) || std::isinf(largest)) return largest > 0 ? clamp_to_finite(largest) : 0;
  const RowArray shares = effects / largest;
  return clamp_to_finite(
      largest * std::sqrt(std::max(noise_ * (shares * solve_gaps(gaps, shares)).sum(), 0.0)));
}

void ColumnModel::find_departures(const MatrixView& rows, Table& departures, Table& scores,
                                  double* distances) const {
  const Index p = center_.size();
  departures.resize(rows.rows(), p);
  for (Index i = 0; i < rows.rows(); ++i) standardize(rows.row(i).data(), departures.data(i));
  scores.resize(rows.rows(), 0);
  if (components_.rows() > 0) multiply_by_transpose(departures, components_, scores);
  for (Index i = 0; i < rows.rows() && distances; ++i) {
    const double rest =
        squared_norm(departures.data(i), p) - squared_norm(scores.data(i), scores.cols());
    distances[i] = clamp_to_finite(std::max(rest / noise_, 0.0));
  }
  scores.matrix() *= -1;
  if (components_.rows() > 0) add_product(scores, components_, departures);
  for (Index i = 0; i < rows.rows(); ++i)
    multiply_elements(departures.data(i), departure_factors_.data(), departures.data(i), p);
}

}  // namespace localdr
