#include "models/principal_components.hpp"

#include <algorithm>
#include <cmath>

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
  const auto done = [&] { return limit.reached_by(model) || data_.exhausted(); };
  while (!done()) {
    is_wide(x) ? row_products(x, products_) : column_products(x, products_);
    Index wanted = std::min(limit.count, products_.rows()) - model.count();
    if (limit.share < 1) wanted = std::min(wanted, kFirstGuess + model.count());
    eigen_.solve(products_, wanted);
    if (!(eigen_.value(0) > 0)) return;

    for (Index i = 0; i < wanted && !done(); ++i) {
      if (eigen_.value(i) < kResolvedRatio * eigen_.value(0)) break;
      if (!data_.project(direction(x, i))) return;
      data_.regress_on_score();
      data_.subtract_component();
    }
  }
}

const double* PrincipalComponents::direction(const Table& x, Index i) {
  direction_.resize(1, x.cols());
  if (is_wide(x)) {
    combine_rows(eigen_.vectors().data(i), x, x.rows(), direction_.data());
  } else {
    direction_.row() = eigen_.vectors().row(i);
  }
  // The sign is free; a positive largest element makes it repeatable.
  const double sign = direction_.row().maxCoeff() + direction_.row().minCoeff() < 0 ? -1 : 1;
  direction_.row() *= sign / std::sqrt(squared_norm(direction_.data(), direction_.stride()));
  return direction_.data();
}

}  // namespace localdr
