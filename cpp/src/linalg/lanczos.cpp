#include "linalg/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/job.hpp"

namespace localdr {
namespace {

// Steps beyond the vectors wanted: enough to meet a repeated eigenvalue, and to split close ones.
constexpr Index kFewestExtraSteps = 16;
constexpr Index kMostExtraSteps = 300;

// A residual of this share of its eigenvalue leaves a vector ten digits, even beside a close one.
constexpr double kSettledResidual = 1e-12;

}  // namespace

void Lanczos::solve(const Operator& apply, Index size, Index count) {
  basis_.resize(0, size);
  next_.resize(1, size);
  overlaps_.resize(1, size);
  diagonal_.clear();
  coupling_.clear();
  largest_ = 0;
  random_.seed();  // NOLINT(bugprone-random-generator-seed)
  const Index most = std::min(size, 2 * count + kMostExtraSteps);
  for (Index steps = std::min(most, count + kFewestExtraSteps);;
       steps = std::min(most, steps + steps / 3)) {
    while (basis_.rows() < steps) step(apply);
    eigen_.solve_tridiagonal(diagonal_, coupling_, count);
    if (steps == most || has_converged()) break;
  }
  multiply(eigen_.vectors(), basis_, vectors_);
}

void Lanczos::step(const Operator& apply) {
  checkpoint();
  const Index k = basis_.rows();
  // At the start, and once the vectors span an invariant subspace, any new direction will do.
  const double norm = k > 0 && coupling_.back() > 0 ? coupling_.back() : draw_direction();
  basis_.resize(k + 1, basis_.cols());
  basis_.row(k) = next_.row() * (1 / norm);
  apply(basis_.data(k), next_.data());
  diagonal_.push_back(dot(basis_.data(k), next_.data(), next_.stride()));
  largest_ = std::max(largest_, diagonal_.back());
  // In exact arithmetic only the last two vectors overlap with the next. A full pass follows for
  // what rounding left.
  axpy(-diagonal_.back(), basis_.data(k), next_.data(), next_.stride());
  if (k > 0) axpy(-coupling_.back(), basis_.data(k - 1), next_.data(), next_.stride());
  const double rest = orthogonalize();
  coupling_.push_back(rest > kRankTolerance * largest_ ? rest : 0);
}

double Lanczos::draw_direction() {
  for (double& value : next_.row())
    value = static_cast<double>(random_()) / static_cast<double>(std::minstd_rand::max()) - 0.5;
  orthogonalize();
  return orthogonalize();
}

double Lanczos::orthogonalize() {
  if (const Index k = basis_.rows(); k > 0) {
    dot_rows(basis_, k, next_.data(), overlaps_.data());
    overlaps_.row().head(k) *= -1;
    combine_rows(overlaps_.data(), basis_, k, next_.data(), simd::Store::kAdd);
  }
  return std::sqrt(squared_norm(next_.data(), next_.stride()));
}

bool Lanczos::has_converged() const {
  if (basis_.rows() == basis_.cols()) return true;
  const auto last = eigen_.vectors().matrix().col(basis_.rows() - 1).transpose().array();
  const double rounding = std::numeric_limits<double>::epsilon() * values()(0, 0);
  return (coupling_.back() * last.abs() <= kSettledResidual * values().row() + rounding).all();
}

Eigenpairs leading_eigenpairs(const Operator& apply, Index size, Index count) {
  Lanczos lanczos;
  lanczos.solve(apply, size, count);
  return {lanczos.values().row(), lanczos.vectors()};
}

bool pays_to_form(Index size, Index width, Index count) {
  // A product with a vector runs at the speed of memory, about this much slower than a matrix
  // product.
  constexpr Index kMatrixProductGain = 8;
  return size <= kMatrixProductGain * (count + kFewestExtraSteps) * width;
}

}  // namespace localdr
