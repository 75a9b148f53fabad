#include "linalg/convex_weights.hpp"

#include <algorithm>
#include <cmath>

#include "support/job.hpp"

namespace localdr {
namespace {

// The ridge bounds the condition number, so descent needs some hundreds of sweeps.
constexpr Index kMostSweeps = 20'000;
constexpr double kSettledStep = 1e-14;

}  // namespace

// For the quadratic form H, the x ≥ 0 that minimises xᵀHx / 2 − Σx is the answer up to a factor.
// Coordinate descent finds it, on H scaled to a unit diagonal.
RowArray convex_weights(const Table& errors, double ridge, double negligible) {
  const Index n = errors.rows();
  Table form;
  row_products(errors, form);
  const RowArray diagonal =
      (1 + ridge) * form.matrix().diagonal().transpose().array() + negligible * negligible;
  const RowArray factors = diagonal.rsqrt();
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) form(j, i) = form(i, j) = form(i, j) * factors[i] * factors[j];
    form(i, i) = 1;
  }

  RowArray x = RowArray::Zero(n);
  Table descent(1, n);
  descent.row() = factors / factors.maxCoeff();
  double largest_step = 1;
  for (Index sweep = 0; sweep < kMostSweeps && largest_step > kSettledStep; ++sweep) {
    largest_step = 0;
    for (Index i = 0; i < n; ++i) {
      const double step = std::max(descent(0, i), -x[i]);
      if (step == 0) continue;
      x[i] += step;
      axpy(-step, form.data(i), descent.data(), form.stride());
      largest_step = std::max(largest_step, std::abs(step));
    }
  }
  checkpoint();
  x *= factors;
  return x / x.sum();
}

}  // namespace localdr
