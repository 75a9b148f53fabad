#include "regression/tuning/relevance.hpp"

#include <cmath>

namespace localdr {
namespace {

// Of length 1, with 0 in its gaps.
Vector about_its_mean(const Vector& values) {
  const auto is_gap = values.array().isNaN();
  const double mean = is_gap.select(0.0, values / static_cast<double>((!is_gap).count())).sum();
  return Vector(is_gap.select(0.0, values.array() - mean)).stableNormalized();
}

}  // namespace

// The standard error is read from the products themselves, so a few large errors prove nothing.
bool errors_follow(const Vector& errors, const Vector& predictions, const Vector& column,
                   Index tests) {
  const Vector z = about_its_mean(column);
  for (const Vector& factor : {Vector(Vector::Ones(z.size())), z, about_its_mean(predictions)}) {
    const Vector products =
        about_its_mean(errors).cwiseProduct(about_its_mean(z.cwiseProduct(factor)));
    if (std::pow(products.sum(), 2) >
        (kClearEffect + 2 * std::log(static_cast<double>(tests))) * products.squaredNorm())
      return true;
  }
  return false;
}

}  // namespace localdr
