#include "models/principal_components.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"

namespace localdr {
namespace {

// An eigenvector this far below the largest eigenvalue still has about ten digits.
constexpr double kResolvedRatio = 1e-6;
// Under a share of variance the count is unknown: ask for this many, then for twice as many.
constexpr Index kFirstGuess = 12;

bool is_wide(const Table& x) { return x.rows() < x.cols(); }

}  // namespace

void PrincipalComponents::extract(Table& x, Table& y, const double* rounding, Index inputs,
                                  double input_variance, ComponentLimit limit, LatentModel& model) {
  data_.start(x, y, rounding, inputs, input_variance, model);
  if (limit.reached_by(model) || data_.exhausted()) return;
  do {
    if (is_wide(x)) {
      row_products(x, products_);
    } else {
      column_products(x, products_);
    }
    Index count = std::min(limit.count, products_.rows()) - model.count();
    if (limit.share < 1) count = std::min(count, kFirstGuess + model.count());
    eigen_.solve(products_, count);
    if (!(eigen_.value(0) > 0)) return;
    while (eigen_.value(count - 1) < kResolvedRatio * eigen_.value(0)) --count;
    find_directions(x, rounding, count);
  } while (data_.extract_together(directions_, limit));
}

void PrincipalComponents::find_directions(const Table& x, const double* rounding, Index count) {
  if (is_wide(x)) {
    multiply(rows_of(eigen_.vectors(), 0, count), x, directions_);
  } else {
    directions_.assign(eigen_.vectors().matrix().topRows(count));
  }
  // The eigensolver leaves rounding error in the entries of constant columns.
  varying_.resize(1, x.cols());
  varying_.row() = ConstRow(rounding, x.cols()).sign();
  for (Index i = 0; i < count; ++i) {
    multiply_elements(directions_.data(i), varying_.data(), directions_.data(i), x.cols());
    directions_.row(i) *=
        leading_sign(directions_.row(i)) / std::sqrt(squared_norm(directions_.data(i), x.cols()));
  }
}

}  // namespace localdr
