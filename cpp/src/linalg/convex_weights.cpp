#include "linalg/convex_weights.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/decompositions.hpp"
#include "support/job.hpp"

// For the quadratic form H, the x ≥ 0 that minimises xᵀHx / 2 − Σx is the answer up to a factor.
// Few of the rows get any weight, so Newton's method works on those alone, and on the rows that
// would gain most by joining them.

namespace localdr {
namespace {

constexpr std::size_t kJoiningAtOnce = 24;
// Some tens of steps are usual.
constexpr Index kMostNewtonSteps = 1000;
// A smaller gain, of a slope that starts at 1, is rounding error.
constexpr double kLeastGain = 1e-9;

// The rows that have weight, and those without that would lower the loss most steeply.
std::vector<Index> free_rows(const RowArray& x, const RowArray& gains, const RowArray& lengths) {
  std::vector<Index> rows;
  std::vector<std::pair<double, Index>> joining;
  for (Index i = 0; i < x.size(); ++i) {
    if (x[i] > 0) rows.push_back(i);
    if (x[i] == 0 && gains[i] > kLeastGain) joining.emplace_back(-gains[i] / lengths[i], i);
  }
  std::sort(joining.begin(), joining.end());
  joining.resize(std::min(joining.size(), kJoiningAtOnce + rows.size() / 2));
  for (const auto& [gain, row] : joining) rows.push_back(row);
  return rows;
}

// The minimum of xᵀ(AAᵀ + I)x / 2 − bᵀx, from the smaller of A's two squares.
std::optional<RowArray> free_minimum(const Table& a, const RowArray& b) {
  const bool tall = a.rows() > a.cols();
  Table square;
  tall ? column_products(a, square) : row_products(a, square);
  square.matrix().diagonal().array() += 1;
  const Table side(b.matrix());
  Table product = side;
  if (tall) multiply(side, a, product);
  const std::optional<Table> solved = solve_positive_definite(square, product);
  if (!solved) return std::nullopt;
  if (!tall) return solved->row();
  multiply_by_transpose(*solved, a, product);
  return b - product.row();
}

// Moves x towards that minimum, and keeps it from turning negative.
void newton_step(const Table& a, const RowArray& b, RowArray& x) {
  const std::optional<RowArray> target = free_minimum(a, b);
  if (!target) return;
  const RowArray step = *target - x;

  Table sum(1, a.cols());
  const auto loss = [&](const RowArray& at) {
    combine_rows(at.data(), a, a.rows(), sum.data());
    return sum.row().square().sum() / 2 + (at * (at / 2 - b)).sum();
  };
  // The loss is sure to fall until the first weight reaches 0. A longer step may drop many at once.
  const RowArray limits = (x > 0 && step < 0).select(-x / step, 2.0);
  const double safe = std::min(limits.minCoeff(), 1.0);
  const double before = loss(x);
  double length = 1;
  while (length > safe && !(loss((x + length * step).max(0.0)) < before)) length /= 2;
  length = std::max(length, safe);
  x = (limits <= length).select(0.0, (x + length * step).max(0.0));
}

}  // namespace

RowArray convex_weights(const Table& errors, double ridge, double negligible,
                        const RowArray& start) {
  const Index n = errors.rows();
  RowArray squares(n);
  for (Index i = 0; i < n; ++i) squares[i] = squared_norm(errors.data(i), errors.stride());
  const RowArray penalties = ridge * squares + negligible * negligible;
  const RowArray lengths = (squares + penalties).sqrt();

  // The product with H, which only the rows with weight enter.
  Table sum(1, errors.cols());
  const auto times_form = [&](const RowArray& x) {
    sum.row().setZero();
    for (Index i = 0; i < n; ++i) {
      if (x[i] > 0) axpy(x[i], errors.data(i), sum.data(), sum.stride());
    }
    RowArray product(n);
    dot_rows(errors, n, sum.data(), product.data());
    return RowArray(product + penalties * x);
  };

  RowArray x = RowArray::Zero(n);
  if (start.size() > 0) x = start / (start * times_form(start)).sum();
  Table chosen;
  for (Index step = 0; step < kMostNewtonSteps; ++step) {
    const RowArray gains = 1 - times_form(x);
    if (((x > 0).select(gains.abs(), gains) <= kLeastGain).all()) break;
    const std::vector<Index> rows = free_rows(x, gains, lengths);
    chosen.resize(size_of(rows), errors.cols());
    // In these units the ridge is the identity.
    const RowArray units = penalties(rows).sqrt();
    for (Index i = 0; i < chosen.rows(); ++i) chosen.row(i) = errors.row(rows[i]) / units[i];
    const RowArray before = x(rows) * units;
    RowArray after = before;
    newton_step(chosen, units.inverse(), after);
    if ((after == before).all()) break;
    x(rows) = after / units;
    checkpoint();
  }
  return x / x.sum();
}

}  // namespace localdr
