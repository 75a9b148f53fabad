#pragma once

#include "localdr/local_regressor.hpp"

namespace localdr {

/// Local discriminant analysis. Around each query it finds components by regressing the classes'
/// indicators, and weighs the classes by the query's distance from each in those components.
class LocalClassifier : public Saveable<LocalClassifier> {
 public:
  /// Each class is an output, so memory and time grow with their number.
  static constexpr Index kMostClasses = 1000;

  explicit LocalClassifier(LocalOptions options = {}) : regressor_(std::move(options)) {}

  /// `y` numbers each row's class from 0. The rest is as for `LocalRegressor`.
  LocalClassifier& fit(const MatrixView& X, const Eigen::Ref<const IndexVector>& y,
                       const VectorView& sample_weight = Vector(), const Execution& execution = {},
                       const IndexVector& groups = {});

  /// One column a class. Each row lies in [0, 1] and sums to 1.
  Matrix predict_proba(const MatrixView& X, const Execution& execution = {},
                       Report* report = nullptr) const;
  IndexVector predict(const MatrixView& X, const Execution& execution = {},
                      Report* report = nullptr) const;

  /// The regression, for its diagnostics. With two classes it has only the second's indicator.
  const LocalRegressor& regressor() const { return regressor_; }
  Index n_features() const { return regressor_.n_features(); }
  Index n_classes() const { return n_classes_; }

  std::string to_bytes(const Metadata& metadata = {}) const;
  static LocalClassifier from_bytes(std::string_view bytes);

 private:
  LocalRegressor regressor_;
  Index n_classes_ = 0;
  // The class of each stored row.
  std::shared_ptr<const std::vector<Index>> labels_;
  // Empty in a model from a version 1 file, whose probabilities are the fits of the indicators.
  std::optional<double> sharpness_;
};

}  // namespace localdr
