#pragma once

#include "linalg/table.hpp"

namespace localdr {

/// No noise variance falls below this share of its column's variance. The inverse of the model's
/// covariance then keeps about half of the digits.
constexpr double kNoiseFloor = 1e-8;

/// Σ = UUᵀ + Ω
struct FactorParameters {
  /// Uᵀ: one row a factor.
  Table loadings;
  /// The diagonal of Ω, as one row.
  Table noise;
};

/// The posterior of the factors v given the columns z. It inverts only a k × k matrix.
class FactorPosterior {
 public:
  /// Returns ln det(I + UᵀΩ⁻¹U), or infinity if rounding left that matrix without an inverse.
  double compute(const FactorParameters& parameters);

  /// E[v | z] = map · z
  const Table& map() const { return map_; }
  /// Cov[v | z]
  const Table& covariance() const { return covariance_; }

 private:
  Table lower_;
  Table inverse_;
  Table halfway_;
  Table map_;
  Table covariance_;
};

/// Maximum-likelihood factor analysis by EM. Three things speed it up: each step also refits the
/// factors' covariance (Liu, Rubin and Wu's PX-EM) and moves the noise further than EM would, and
/// pairs of steps are extrapolated (Varadhan and Roland's SQUAREM). A move is kept only if it
/// raises the likelihood.
class FactorEm {
 public:
  struct Outcome {
    /// Per unit weight, without the term in ln 2π.
    double log_likelihood;
    Index steps;
    bool converged;
  };

  /// Improves `parameters` for the correlation matrix zᵀz. A column of zeros takes no part: it
  /// keeps loadings of 0 and a noise variance of 1.
  Outcome fit(const Table& z, Index max_iter, double tol, FactorParameters& parameters);

 private:
  double step(const FactorParameters& from, FactorParameters& to, double allowed_error);
  void find_residuals(const FactorParameters& parameters, double allowed_error);
  void move_noise_boldly(const FactorParameters& from, FactorParameters& to);
  double extrapolate(const FactorParameters& start, double longest);

  const Table* z_ = nullptr;
  // Whether a step moves the noise further than plain EM would.
  bool bold_ = true;
  FactorParameters once_;
  FactorParameters twice_;
  FactorParameters leap_;
  FactorParameters after_leap_;
  FactorPosterior posterior_;
  Table factors_;
  Table moments_;
  Table cross_;
  Table inverse_;
  // One row each: the columns' squared lengths, and those of their residuals.
  Table squares_;
  Table residuals_;
  Table fitted_;
  Table scratch_;
};

}  // namespace localdr
