#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "localdr/diagnostics.hpp"
#include "localdr/local_model.hpp"

namespace localdr {

class FittedModel;
class Record;

/// Locally weighted regression: a linear model fitted around each query.
///
/// X has one row a sample, and y one column an output. Bad input throws std::invalid_argument and
/// leaves the model as it was. Any number of threads may call the const members at once. Copies
/// are cheap and independent.
class LocalRegressor : public Saveable<LocalRegressor> {
 public:
  explicit LocalRegressor(LocalOptions options = {});

  /// Empty weights are all equal. A row of weight 0 is absent.
  LocalRegressor& fit(const MatrixView& X, const MatrixView& y,
                      const VectorView& sample_weight = Vector(), const Execution& execution = {});

  /// Adds rows. What `fit` derives (scaling, metric, automatic count, fallback) is derived again
  /// once as many rows have arrived as it came from.
  LocalRegressor& partial_fit(const MatrixView& X, const MatrixView& y,
                              const VectorView& sample_weight = Vector(),
                              const Execution& execution = {});

  /// The quick case of `partial_fit`. Returns false, and adds nothing, if it is time to derive.
  bool try_append(const MatrixView& X, const MatrixView& y,
                  const VectorView& sample_weight = Vector());

  Matrix predict(const MatrixView& X, const Execution& execution = {},
                 Report* report = nullptr) const;

  /// The bare local predictions: the outputs for one component, then for two, up to
  /// `n_components()`.
  Matrix predict_path(const MatrixView& X, const Execution& execution = {},
                      Report* report = nullptr) const;

  Diagnosis diagnose(const MatrixView& X, const Execution& execution = {}) const;
  Neighbors kneighbors(const MatrixView& X, const Execution& execution = {}) const;

  /// Under the fallback its coefficients are the blend; the rest describes the bare local model.
  LocalModel local_model(const VectorView& x, const Execution& execution = {}) const;

  const LocalOptions& options() const { return options_; }
  bool fitted() const { return model_ != nullptr; }
  Index n_features() const;
  Index n_outputs() const;
  /// The rows that are stored now.
  Index n_samples() const;
  /// The given or chosen count. Empty under `variance`.
  std::optional<Index> n_components() const;
  /// Factor analysis: the most EM steps that a local model took during `fit`.
  Index n_iter() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static LocalRegressor from_bytes(std::string_view bytes);

 private:
  friend class LocalClassifier;
  Record record() const;
  static LocalRegressor from_record(const Record& record);

  LocalOptions options_;
  std::shared_ptr<FittedModel> model_;
};

}  // namespace localdr
