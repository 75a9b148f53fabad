#pragma once

#include "localdr/lazy_model.hpp"

namespace localdr {

/// The number of each row's class, from 0.
using ClassView = Eigen::Ref<const IndexVector>;

/// What `LocalClassifier` and `AutoLWPLSClassifier` share.
class LazyClassifier : public LazyModel {
 public:
  static constexpr Index kMostClasses = 1000;

  /// One column a class. Each row lies in [0, 1] and sums to 1.
  Matrix predict_proba(const MatrixView& X, const Execution& execution = {},
                       Report* report = nullptr) const;
  IndexVector predict(const MatrixView& X, const Execution& execution = {},
                      Report* report = nullptr) const;
  /// One column a class. The sets of held-out rows held their true class with the share `coverage`,
  /// in each class. A set is empty only for a row that resembles no class.
  BoolMatrix predict_set(const MatrixView& X, double coverage = 0.9,
                         const Execution& execution = {}, Report* report = nullptr) const;

  /// False for a model that held no rows out, or that a release before 0.3 saved.
  bool has_sets() const;

  /// For each row ever given, its class as predicted without it, or -1 if it was not tested.
  IndexVector cv_predictions() const;
  /// The share of those that are right, by weight. NaN if there are none.
  double cv_accuracy() const;
  Index n_classes() const;

 protected:
  LazyClassifier() = default;
};

}  // namespace localdr
