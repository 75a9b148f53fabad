#include "models/factor_em.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
// The longest extrapolation allowed grows by this factor when it succeeds and shrinks when it
// fails.
constexpr double kLeapGrowth = 4;

// One logarithm for many values, which lie between kNoiseFloor and 1.
double sum_of_logs(const Table& values) {
  constexpr Index kGroup = 32;
  double total = 0;
  for (Index j = 0; j < values.cols(); j += kGroup) {
    total += std::log(values.row().segment(j, std::min(kGroup, values.cols() - j)).prod());
  }
  return total;
}

}  // namespace

double FactorPosterior::compute(const FactorParameters& parameters) {
  const Index k = parameters.loadings.rows();
  covariance_.resize(1, parameters.noise.cols());
  covariance_.row() = parameters.noise.row().inverse();
  map_.resize(k, parameters.loadings.cols());
  for (Index j = 0; j < k; ++j) map_.row(j) = parameters.loadings.row(j) * covariance_.row();
  multiply_by_transpose(map_, parameters.loadings, lower_);
  lower_.matrix().diagonal().array() += 1;

  covariance_.resize(k, k);
  covariance_.matrix().setIdentity();
  if (!cholesky(lower_)) return std::numeric_limits<double>::infinity();
  for (Table* table : {&map_, &covariance_}) {
    solve_lower(lower_, *table);
    solve_lower_transposed(lower_, *table);
  }
  return 2 * lower_.matrix().diagonal().array().log().sum();
}

FactorEm::Outcome FactorEm::fit(const Table& z, Index max_iter, double tol,
                                FactorParameters& parameters) {
  z_ = &z;
  bold_ = true;
  // Throughout, `once_` is one step on from `parameters`, which only ever improve.
  Outcome outcome{step(parameters, once_), 0, false};
  double longest = 1;
  while (outcome.steps < max_iter && !outcome.converged) {
    checkpoint();
    const double before = outcome.log_likelihood;
    const double stepped = step(once_, twice_);
    ++outcome.steps;
    if (!(stepped > before)) {
      // Only a plain EM step is sure to gain, unless there is nothing left to gain.
      if (!bold_) return {before, outcome.steps, true};
      bold_ = false;
      step(parameters, once_);
      continue;
    }

    double leapt = kImpossible;
    if (outcome.steps + 2 <= max_iter) {
      const double length = extrapolate(parameters, longest);
      // A leap overshoots in the directions that EM is quick in, so judge it one step later.
      if (step(leap_, after_leap_) > kImpossible) leapt = step(after_leap_, leap_);
      if (!(leapt > stepped)) {
        longest = std::max(1.0, length / kLeapGrowth);
      } else if (length == longest) {
        longest *= kLeapGrowth;
      }
    }
    // The path is the same for every `max_iter`, so a larger one never ends lower.
    outcome.steps = std::min(outcome.steps + 2, max_iter);
    const bool leap_wins = leapt > stepped;
    std::swap(parameters, leap_wins ? after_leap_ : once_);
    std::swap(once_, leap_wins ? leap_ : twice_);
    outcome.log_likelihood = leap_wins ? leapt : stepped;
    outcome.converged = outcome.log_likelihood - before < tol;
    bold_ = true;
  }
  return outcome;
}

// Returns the log-likelihood of `from`.
double FactorEm::step(const FactorParameters& from, FactorParameters& to) {
  // E: the factors of every row, and their second moments.
  const double log_determinant = posterior_.compute(from) + sum_of_logs(from.noise);
  multiply_by_transpose(posterior_.map(), *z_, factors_);
  multiply_by_transpose(factors_, factors_, moments_);
  const double mahalanobis = moments_.matrix().trace() + weighted_residual(from);
  moments_.matrix() += posterior_.covariance().matrix();

  // M: regress the columns on the factors, then rescale the factors to unit covariance.
  multiply(factors_, *z_, to.loadings);
  to.noise.resize(1, z_->cols());
  to.noise.row().setOnes();
  if (!cholesky(moments_)) return kImpossible;
  solve_lower(moments_, to.loadings);
  for (Index j = 0; j < to.loadings.rows(); ++j) to.noise.row() -= to.loadings.row(j).square();
  if (bold_) move_noise_boldly(from, to);
  to.noise.row() = to.noise.row().max(kNoiseFloor);
  return -(log_determinant + mahalanobis) / 2;
}

// At the optimum a column's squared residual is (1 − h) times its noise, where h is its leverage on
// the factors. EM nears that at a rate of 1 − h, which vanishes with the noise. This solves for it.
void FactorEm::move_noise_boldly(const FactorParameters& from, FactorParameters& to) {
  scratch_.resize(2, z_->cols());
  const Row residuals = scratch_.row(0);
  Row freedom = scratch_.row(1);
  freedom.setOnes();
  for (Index j = 0; j < from.loadings.rows(); ++j) {
    freedom -= posterior_.map().row(j) * from.loadings.row(j);
  }
  to.noise.row() =
      (residuals > 0 && freedom > 0).select((residuals / freedom).min(1.0), to.noise.row());
}

// Σ (z − Uv)ᵀ Ω⁻¹ (z − Uv). Taken as a difference of traces it would lose to small noise
// variances the digits that the stopping rule needs.
double FactorEm::weighted_residual(const FactorParameters& parameters) {
  constexpr Index kRowsInCache = 6;
  scratch_.set_zero(1, z_->cols());
  for (Index first = 0; first < z_->rows(); first += kRowsInCache) {
    const Index count = std::min(kRowsInCache, z_->rows() - first);
    multiply(transposed(columns_of(factors_, first, count)), parameters.loadings, residual_);
    for (Index i = 0; i < count; ++i) center_row(residual_, i, z_->data(first + i), 1, scratch_);
  }
  return (scratch_.row() / parameters.noise.row()).sum();
}

// Continues the path start → once → twice into `leap_`, and returns the length used. The noise
// moves on a log scale, on which a variance that tends to zero gets there.
double FactorEm::extrapolate(const FactorParameters& start, double longest) {
  const auto first = once_.loadings.matrix() - start.loadings.matrix();
  const auto second = twice_.loadings.matrix() - once_.loadings.matrix() - first;
  scratch_.resize(2, z_->cols());
  Row noise_first = scratch_.row(0);
  Row noise_second = scratch_.row(1);
  noise_first = (once_.noise.row() / start.noise.row()).log();
  noise_second = (twice_.noise.row() / once_.noise.row()).log() - noise_first;

  const double speed = first.squaredNorm() + noise_first.square().sum();
  const double bend = second.squaredNorm() + noise_second.square().sum();
  const double length = bend > 0 ? std::clamp(std::sqrt(speed / bend), 1.0, longest) : longest;

  leap_.loadings.resize(start.loadings.rows(), z_->cols());
  leap_.noise.resize(1, z_->cols());
  leap_.loadings.matrix() = start.loadings.matrix() + 2 * length * first + length * length * second;
  leap_.noise.row() =
      start.noise.row() * (2 * length * noise_first + length * length * noise_second).exp();
  leap_.noise.row() = leap_.noise.row().max(kNoiseFloor).min(1.0);
  return length;
}

}  // namespace localdr
