#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "localdr/lazy_regressor.hpp"

namespace localdr {

/// Locally weighted regression: a linear model fitted around each query.
class LocalRegressor : public LazyRegressor, public Saveable<LocalRegressor> {
 public:
  explicit LocalRegressor(LocalOptions options = {});

  /// Empty weights are all equal. A row of weight 0 is absent. `groups` is empty, or has any number
  /// for each row: equal ones, such as scans of one sample, are held out together. Without it,
  /// replicates are found.
  LocalRegressor& fit(const MatrixView& X, const MatrixView& y,
                      const VectorView& sample_weight = Vector(), const Execution& execution = {},
                      const IndexVector& groups = {});

  /// Adds rows, and screens them as they come. It tunes its scaling, metric, automatic count and
  /// fallback again once as many rows have arrived as it was last tuned on.
  LocalRegressor& partial_fit(const MatrixView& X, const MatrixView& y,
                              const VectorView& sample_weight = Vector(),
                              const Execution& execution = {}, const IndexVector& groups = {});

  /// The quick case of `partial_fit`. Returns false, and adds nothing, if it is time to tune.
  bool try_append(const MatrixView& X, const MatrixView& y,
                  const VectorView& sample_weight = Vector(), const IndexVector& groups = {});

  /// A model for another instrument. It moves the stored rows there, and fits again.
  LocalRegressor transfer(const PairedScans& scans, const Execution& execution = {}) const;

  /// The bare local predictions: the outputs for one component, then for two, up to
  /// `n_components()`.
  Matrix predict_path(const MatrixView& X, const Execution& execution = {},
                      Report* report = nullptr) const;

  const LocalOptions& options() const { return options_; }
  /// The given or chosen count. Empty under `variance`. Outputs that were measured on different
  /// rows choose their own, and this is the largest.
  std::optional<Index> n_components() const;
  /// The share of each prediction that comes from the global model. It is chosen with the count.
  double global_weight() const;
  /// Factor analysis: the most EM steps that a local model took during `fit`.
  Index n_iter() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static LocalRegressor from_bytes(std::string_view bytes);

 private:
  friend class LocalClassifier;

  LocalOptions options_;
};

}  // namespace localdr
