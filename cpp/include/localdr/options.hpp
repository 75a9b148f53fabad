#pragma once

#include <optional>
#include <vector>

#include "localdr/preprocess.hpp"
#include "localdr/types.hpp"

namespace localdr {

// Model files store these values by number: add new ones at the end.

/// Partial least squares, principal component regression, joint PCA and factor analysis.
enum class Method { kPls, kPcr, kPca, kFa };
enum class Kernel { kTricube, kGaussian, kKim, kLesnoff, kUniform };
enum class Metric { kEuclidean, kCorrelation, kPls, kPca, kMatrix };
enum class Extrapolation { kFallback, kLinear };
/// `kAuto` treats gross errors as missing, in training rows and in queries. `kKeep` uses them.
enum class Outliers { kAuto, kKeep };

/// One weighted fit.
struct ModelOptions {
  /// PLS is the most accurate on average, and the fastest.
  Method method = Method::kPls;

  /// Capped at the numerical rank of the rows that take part.
  std::optional<Index> n_components;
  /// In place of `n_components`: the fewest components that explain this share, in (0, 1), of the
  /// input variance. With neither, a `LocalRegressor` chooses a count by held-out error.
  std::optional<double> variance;

  /// Factor analysis stops after this many EM steps, or once the log-likelihood per unit weight
  /// gains less than `tol`.
  Index max_iter = 1000;
  double tol = 1e-10;

  /// Throws std::invalid_argument, naming the option and what is allowed.
  void validate() const;
};

/// A fit at every query.
struct LocalOptions : ModelOptions {
  /// Empty for all rows. Fewer follow a curved relation more closely; more average out noise.
  /// Rows tied with the last neighbour all count.
  std::optional<Index> n_neighbors = 100;

  Kernel kernel = Kernel::kTricube;
  /// Empty for the kernel's own default. Larger values weigh the neighbours more evenly.
  std::optional<double> bandwidth;

  Metric metric = Metric::kEuclidean;
  /// The global scores that `Metric::kPls` and `Metric::kPca` compare.
  Index metric_components = 10;
  /// For `Metric::kMatrix`: a positive semi-definite D, with d² = (x − q)ᵀ D (x − q) in the
  /// original units.
  Matrix metric_matrix;

  /// Divides each column of X and y by its standard deviation. If empty it does so, unless a
  /// regressor that falls back finds that the rows are spectra, and do better without.
  std::optional<bool> scale;

  /// `kFallback` leans on a global model where a query is outside its neighbours' range, and holds
  /// back a prediction that the training rows do not bear out. `kLinear` is the papers' bare model.
  Extrapolation extrapolation = Extrapolation::kFallback;

  /// Keeps only this many of the newest rows.
  std::optional<Index> max_samples;
  /// Halves a row's weight each time this many newer rows have arrived.
  std::optional<double> half_life;

  Outliers outliers = Outliers::kAuto;
  /// Applied to every row before all else. Results stay on the raw columns.
  std::vector<Step> preprocess;
  /// Empty, or one for each raw column. A `Band` needs them.
  Vector wavelengths;

  void validate() const;  // NOLINT(bugprone-derived-method-shadowing-base-method)
};

bool operator==(const LocalOptions& a, const LocalOptions& b);

}  // namespace localdr
