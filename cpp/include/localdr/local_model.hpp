#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "localdr/execution.hpp"
#include "localdr/model_file.hpp"
#include "localdr/options.hpp"

namespace localdr {

/// How a factor analysis ended. Its vectors run over the inputs, then the outputs.
struct FactorSummary {
  Vector noise_variance;
  /// Columns that the factors explain so fully that their noise variance is at its floor.
  BoolVector at_noise_floor;
  /// Per unit weight, over the columns that vary.
  double log_likelihood = 0;
  Index n_iter = 0;
  bool converged = true;
};

/// One linear model. Everything is in the original units.
struct LocalModel {
  Method method = Method::kPls;

  /// One row an output.
  Matrix coef;
  Vector intercept;
  /// The weighted mean of the inputs, and the prediction there.
  Vector center;
  Vector center_prediction;

  /// One row a component: scores = components · (x − center), and x ≈ center + loadingsᵀ · scores.
  Matrix components;
  Matrix loadings;
  /// Each component's share of the weighted input variance, after any scaling.
  Vector explained_variance_ratio;
  /// (Σw)² / Σw²: the number of equally weighted rows that would be as informative.
  double effective_sample_size = 0;

  /// PLS only: each input's variable importance in projection.
  Vector vip;
  /// Factor analysis only.
  std::optional<FactorSummary> factors;

  Index n_features() const { return coef.cols(); }
  Index n_components() const { return components.rows(); }

  /// One row of outputs, or of scores, for each row of X.
  Matrix predict(const MatrixView& X) const;
  Matrix transform(const MatrixView& X) const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static LocalModel from_bytes(std::string_view bytes);
};

/// One model for the given row weights, without scaling. Empty weights are all equal.
LocalModel fit_weighted(const MatrixView& X, const MatrixView& y, const VectorView& weights,
                        const ModelOptions& options, const Execution& execution = {});

}  // namespace localdr
