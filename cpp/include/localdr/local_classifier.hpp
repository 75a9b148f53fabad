#pragma once

#include "localdr/lazy_classifier.hpp"
#include "localdr/local_regressor.hpp"

namespace localdr {

/// Local discriminant analysis. Around each query it finds components by regressing the classes'
/// indicators, and weighs the classes by the query's distance from each in those components.
class LocalClassifier : public LazyClassifier, public Saveable<LocalClassifier> {
 public:
  explicit LocalClassifier(LocalOptions options = {});

  /// Except for y, the arguments of these three are as for `LocalRegressor`.
  LocalClassifier& fit(const MatrixView& X, const ClassView& y,
                       const VectorView& sample_weight = Vector(), const Execution& execution = {},
                       const IndexVector& groups = {});
  /// The rows may be of new classes. It also tunes again when a class has doubled.
  LocalClassifier& partial_fit(const MatrixView& X, const ClassView& y,
                               const VectorView& sample_weight = Vector(),
                               const Execution& execution = {}, const IndexVector& groups = {});
  bool try_append(const MatrixView& X, const ClassView& y,
                  const VectorView& sample_weight = Vector(), const IndexVector& groups = {});
  LocalClassifier transfer(const PairedScans& scans, const Execution& execution = {}) const;

  /// The regression on the indicators. With two classes it has only the second's.
  LocalRegressor regressor() const;
  const LocalOptions& options() const { return options_; }

  std::string to_bytes(const Metadata& metadata = {}) const;
  static LocalClassifier from_bytes(std::string_view bytes);

 private:
  LocalOptions options_;
};

}  // namespace localdr
