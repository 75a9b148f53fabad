#include "localdr/auto_classifier.hpp"

#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/options.hpp"
#include "regression/upkeep/transfer.hpp"

namespace localdr {
namespace {

constexpr std::string_view kAutoClassifierType = "AutoLWPLSClassifier";

}  // namespace

AutoLWPLSClassifier& AutoLWPLSClassifier::fit(const MatrixView& X, const ClassView& y,
                                              const VectorView& sample_weight,
                                              const CrossValidation& cv,
                                              const Execution& execution) {
  model_ =
      fit_stacked(Samples::of_classes(X, y, sample_weight, cv.groups).newest(options_.max_samples),
                  options_, cv, execution, false);
  folds_ = cv.splits.empty() ? cv.folds : CrossValidation().folds;
  set_metadata(labelled(options_.labels));
  return *this;
}

AutoLWPLSClassifier& AutoLWPLSClassifier::partial_fit(const MatrixView& X, const ClassView& y,
                                                      const VectorView& sample_weight,
                                                      const Execution& execution,
                                                      const IndexVector& groups) {
  if (!fitted()) return fit(X, y, sample_weight, {folds_, groups, {}}, execution);
  add_rows(model_, model_->samples().later_classes(X, y, sample_weight, groups),
           options_.max_samples, execution, tuning_again(options_, folds_, execution));
  set_metadata(with_classes(metadata(), n_classes()));
  return *this;
}

bool AutoLWPLSClassifier::try_append(const MatrixView& X, const ClassView& y,
                                     const VectorView& sample_weight, const IndexVector& groups) {
  return fitted() && add_rows(model_, model_->samples().later_classes(X, y, sample_weight, groups),
                              options_.max_samples, {1, {}}, {});
}

AutoLWPLSClassifier AutoLWPLSClassifier::transfer(const PairedScans& scans,
                                                  const Execution& execution) const {
  AutoLWPLSClassifier moved = *this;
  moved.options_ = with_columns_of(scans, options_);
  moved.model_ = transfer_model(model(), scans, tuning_again(moved.options_, folds_, execution));
  moved.set_metadata(labelled(moved.options_.labels, metadata()));
  return moved;
}

std::vector<StackMember> AutoLWPLSClassifier::members() const { return members_of(model()); }

std::string AutoLWPLSClassifier::to_bytes(const Metadata& metadata) const {
  return encode_model(kAutoClassifierType,
                      model().record().set("options", record_of(options_)).set("folds", folds_),
                      completed(metadata), n_features(), n_classes());
}

AutoLWPLSClassifier AutoLWPLSClassifier::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kAutoClassifierType, &metadata);
  AutoLWPLSClassifier model(auto_options_from(record.record("options")));
  model.folds_ = record.integer("folds", 2);
  model.model_ = load_model(record, model.options_);
  require_intact(model.model_->classes() && model.model_->classes()->votes,
                 "it is of another kind");
  model.set_metadata(std::move(metadata));
  return model;
}

}  // namespace localdr
