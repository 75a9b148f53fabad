#include "models/moment_pls.hpp"

#include <algorithm>

#include "linalg/products.hpp"

namespace localdr {

void MomentPls::start(const Table& cross, double output_variance, Index components,
                      Precision precision) {
  components_ = std::min(components, cross.cols());
  model_.reset(cross.cols(), cross.rows());
  cross_.assign(cross.matrix());
  output_variance_ = output_variance;
  precision_ = precision;
  ended_ = false;
  trusted_ = true;
}

bool MomentPls::propose() {
  if (ended_ || model_.count() == components_) return false;
  // What is left of Cyx is orthogonal to the earlier directions, but for rounding that would grow.
  multiply_by_transpose(cross_, model_.directions, overlaps_);
  overlaps_.matrix() *= -1;
  add_product(overlaps_, model_.directions, cross_);
  covariance_ = direction_.find(cross_);
  ended_ = !(covariance_ > 0);
  if (!ended_) model_.begin_component(direction_.direction());
  return !ended_;
}

// Whether about nine digits are left of a component with this variance along a unit vector.
bool MomentPls::has_digits(double variance) const {
  // A fit of full rank is least squares, whose slopes are read to many digits.
  constexpr double kShareAtFullRank = 1e-4;
  constexpr double kShare = 1e-7;
  // Products with the rows lose only half as many digits, which leaves the direction's own error.
  constexpr double kShareFromRows = 1e-12;
  constexpr double kSquaredCovarianceShare = 1e-16;
  const auto& [mean_square, rounding, from_rows] = precision_;
  const double share = (variance - rounding * rounding) / mean_square;
  if (components_ == cross_.cols()) return share > kShareAtFullRank;
  return share > kShare ||
         (from_rows && share > kShareFromRows &&
          covariance_ * covariance_ > kSquaredCovarianceShare * mean_square * output_variance_);
}

void MomentPls::accept(const double* product) {
  const Index k = model_.count() - 1;
  const Index p = cross_.cols();
  const double variance = dot(rotation(), product, p);
  // A rotation is at least as long as its unit direction, unless that direction is rounding error
  // along an earlier one, as exact copies of a column leave it.
  trusted_ = has_digits(variance / std::max(squared_norm(rotation(), p), 1.0));
  ended_ = !trusted_ || covariance_ * covariance_ <=
                            kConvergedShare * kConvergedShare * output_variance_ * variance;
  if (ended_) {
    model_.drop_component();
    return;
  }

  model_.score_variances[k] = variance;
  model_.loadings.row(k) = ConstRow(product, p) * (1 / variance);
  dot_rows(cross_, cross_.rows(), direction_.direction(), model_.output_loadings.data(k));
  model_.output_loadings.row(k) *= 1 / variance;
  subtract_outer(cross_, 0, cross_.rows(), model_.output_loadings.data(k), product);
}

}  // namespace localdr
