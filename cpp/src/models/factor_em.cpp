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
// Rounding in the log-likelihood must not decide when to stop.
constexpr double kErrorShareOfTolerance = 0.1;
constexpr double kAnyError = std::numeric_limits<double>::infinity();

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
  for (Index j = 0; j < k; ++j)
    multiply_elements(parameters.loadings.data(j), covariance_.data(), map_.data(j), map_.cols());
  multiply_by_transpose(map_, parameters.loadings, lower_);
  lower_.matrix().diagonal().array() += 1;

  covariance_.resize(k, k);
  covariance_.matrix().setIdentity();
  if (!cholesky(lower_)) return std::numeric_limits<double>::infinity();
  // One product with the covariance would lose the digits that these two keep.
  invert_lower(lower_, inverse_);
  multiply(inverse_, map_, halfway_);
  multiply_transpose_by(inverse_, halfway_, map_);
  multiply_transpose_by(inverse_, inverse_, covariance_);
  return 2 * lower_.matrix().diagonal().array().log().sum();
}

FactorEm::Outcome FactorEm::fit(const Table& z, Index max_iter, double tol,
                                FactorParameters& parameters) {
  z_ = &z;
  bold_ = true;
  squares_.set_zero(1, z.cols());
  add_column_dots(1, z, z, squares_.data());
  const double allowed_error = kErrorShareOfTolerance * tol;
  // Throughout, `once_` is one step on from `parameters`, which only ever improve.
  Outcome outcome{step(parameters, once_, allowed_error), 0, false};
  double longest = 1;
  while (outcome.steps < max_iter && !outcome.converged) {
    checkpoint();
    const double before = outcome.log_likelihood;
    const double stepped = step(once_, twice_, allowed_error);
    ++outcome.steps;
    if (!(stepped > before)) {
      // Only a plain EM step is sure to gain, unless there is nothing left to gain.
      if (!bold_) return {before, outcome.steps, true};
      bold_ = false;
      step(parameters, once_, kAnyError);
      continue;
    }

    double leapt = kImpossible;
    if (outcome.steps + 2 <= max_iter) {
      const double length = extrapolate(parameters, longest);
      // A leap overshoots in the directions that EM is quick in, so judge it one step later.
      if (step(leap_, after_leap_, kAnyError) > kImpossible)
        leapt = step(after_leap_, leap_, allowed_error);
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

// Returns the log-likelihood of `from`, to within `allowed_error` if it can.
double FactorEm::step(const FactorParameters& from, FactorParameters& to, double allowed_error) {
  // E: the factors of every row, and their products with each other and with the columns.
  const double log_determinant = posterior_.compute(from) + sum_of_logs(from.noise);
  multiply_by_transpose(posterior_.map(), *z_, factors_);
  multiply_by_transpose(factors_, factors_, moments_);
  multiply(factors_, *z_, cross_);
  find_residuals(from, allowed_error);
  const double mahalanobis =
      moments_.matrix().trace() + (residuals_.row() / from.noise.row()).sum();
  moments_.matrix() += posterior_.covariance().matrix();

  // M: regress the columns on the factors, then rescale the factors to unit covariance.
  to.loadings.resize(cross_.rows(), cross_.cols());
  to.noise.resize(1, z_->cols());
  to.noise.row().setOnes();
  if (!cholesky(moments_)) return kImpossible;
  invert_lower(moments_, inverse_);
  multiply(inverse_, cross_, to.loadings);
  add_column_dots(-1, to.loadings, to.loadings, to.noise.data());
  if (bold_) move_noise_boldly(from, to);
  to.noise.row() = to.noise.row().max(kNoiseFloor);
  return -(log_determinant + mahalanobis) / 2;
}

// At the optimum a column's squared residual is (1 − h) times its noise, where h is its leverage on
// the factors. EM nears that at a rate of 1 − h, which vanishes with the noise. This solves for it.
void FactorEm::move_noise_boldly(const FactorParameters& from, FactorParameters& to) {
  scratch_.resize(1, z_->cols());
  const Row residuals = residuals_.row();
  Row freedom = scratch_.row();
  freedom.setOnes();
  add_column_dots(-1, posterior_.map(), from.loadings, freedom.data());
  to.noise.row() =
      (residuals > 0 && freedom > 0).select((residuals / freedom).min(1.0), to.noise.row());
}

// Each column's Σ (z − Uv)². It is quickly had from the products, but as a difference whose
// rounding error a small noise variance magnifies. Then it takes a pass over the rows.
void FactorEm::find_residuals(const FactorParameters& parameters, double allowed_error) {
  const Table& loadings = parameters.loadings;
  const double error =
      4 * std::numeric_limits<double>::epsilon() * parameters.noise.row().inverse().matrix().norm();
  if (error <= allowed_error) {
    residuals_.assign(squares_.matrix());
    multiply(moments_, loadings, fitted_);
    add_column_dots(1, loadings, fitted_, residuals_.data());
    add_column_dots(-2, loadings, cross_, residuals_.data());
    return;
  }
  constexpr Index kRowsInCache = 6;
  residuals_.set_zero(1, z_->cols());
  for (Index first = 0; first < z_->rows(); first += kRowsInCache) {
    const Index count = std::min(kRowsInCache, z_->rows() - first);
    multiply(transposed(columns_of(factors_, first, count)), loadings, fitted_);
    for (Index i = 0; i < count; ++i) axpy(-1, z_->data(first + i), fitted_.data(i), z_->stride());
    add_column_dots(1, fitted_, fitted_, residuals_.data());
  }
}

// Continues the path start → once → twice into `leap_`, and returns the length used. The noise
// moves on a log scale, on which a variance that tends to zero gets there.
double FactorEm::extrapolate(const FactorParameters& start, double longest) {
  const auto values = [](const Table& table) {
    return ConstRow(table.data(), table.rows() * table.stride());
  };
  const auto first = values(once_.loadings) - values(start.loadings);
  const auto second = values(twice_.loadings) - values(once_.loadings) - first;
  scratch_.resize(2, z_->cols());
  Row noise_first = scratch_.row(0);
  Row noise_second = scratch_.row(1);
  noise_first = (once_.noise.row() / start.noise.row()).log();
  noise_second = (twice_.noise.row() / once_.noise.row()).log() - noise_first;

  const double speed = first.square().sum() + noise_first.square().sum();
  const double bend = second.square().sum() + noise_second.square().sum();
  const double length = bend > 0 ? std::clamp(std::sqrt(speed / bend), 1.0, longest) : longest;

  leap_.loadings.resize(start.loadings.rows(), z_->cols());
  leap_.noise.resize(1, z_->cols());
  Row(leap_.loadings.data(), first.size()) =
      values(start.loadings) + 2 * length * first + length * length * second;
  leap_.noise.row() =
      start.noise.row() * (2 * length * noise_first + length * length * noise_second).exp();
  leap_.noise.row() = leap_.noise.row().max(kNoiseFloor).min(1.0);
  return length;
}

}  // namespace localdr
