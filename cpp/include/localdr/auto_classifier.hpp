#pragma once

#include "localdr/auto_lwpls.hpp"
#include "localdr/lazy_classifier.hpp"

namespace localdr {

/// Classes without settings: a softmax over the scores of global and local discriminants and of
/// kernel models, weighted by their held-out log loss.
class AutoLWPLSClassifier : public LazyClassifier, public Saveable<AutoLWPLSClassifier> {
 public:
  explicit AutoLWPLSClassifier(AutoOptions options = {}) : options_(std::move(options)) {}

  /// Except for y, the arguments of these three are as for `AutoLWPLS`. With a count of folds, each
  /// fold gets its share of every class.
  AutoLWPLSClassifier& fit(const MatrixView& X, const ClassView& y,
                           const VectorView& sample_weight = Vector(),
                           const CrossValidation& cv = {}, const Execution& execution = {});
  /// The rows may be of new classes. It also tunes again when a class has doubled.
  AutoLWPLSClassifier& partial_fit(const MatrixView& X, const ClassView& y,
                                   const VectorView& sample_weight = Vector(),
                                   const Execution& execution = {}, const IndexVector& groups = {});
  bool try_append(const MatrixView& X, const ClassView& y,
                  const VectorView& sample_weight = Vector(), const IndexVector& groups = {});
  AutoLWPLSClassifier transfer(const PairedScans& scans, const Execution& execution = {}) const;

  /// The members that have weight, heaviest first.
  std::vector<StackMember> members() const;
  const AutoOptions& options() const { return options_; }

  std::string to_bytes(const Metadata& metadata = {}) const;
  static AutoLWPLSClassifier from_bytes(std::string_view bytes);

 private:
  AutoOptions options_;
  Index folds_ = CrossValidation().folds;
};

}  // namespace localdr
