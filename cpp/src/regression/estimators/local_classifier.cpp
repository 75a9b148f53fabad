#include "localdr/local_classifier.hpp"

#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/options.hpp"
#include "regression/upkeep/transfer.hpp"

namespace localdr {
namespace {

constexpr std::string_view kClassifierType = "LocalClassifier";

}  // namespace

LocalClassifier::LocalClassifier(LocalOptions options) : options_(std::move(options)) {
  options_.validate();
}

LocalClassifier& LocalClassifier::fit(const MatrixView& X, const ClassView& y,
                                      const VectorView& sample_weight, const Execution& execution,
                                      const IndexVector& groups) {
  model_ = fit_plain(Samples::of_classes(X, y, sample_weight, groups).newest(options_.max_samples),
                     options_, execution);
  set_metadata(labelled(options_.labels));
  return *this;
}

LocalClassifier& LocalClassifier::partial_fit(const MatrixView& X, const ClassView& y,
                                              const VectorView& sample_weight,
                                              const Execution& execution,
                                              const IndexVector& groups) {
  if (!fitted()) return fit(X, y, sample_weight, execution, groups);
  add_rows(model_, model_->samples().later_classes(X, y, sample_weight, groups),
           options_.max_samples, execution,
           [&](Samples all) { return fit_plain(std::move(all), options_, execution); });
  set_metadata(with_classes(metadata(), n_classes()));
  return *this;
}

bool LocalClassifier::try_append(const MatrixView& X, const ClassView& y,
                                 const VectorView& sample_weight, const IndexVector& groups) {
  return fitted() && add_rows(model_, model_->samples().later_classes(X, y, sample_weight, groups),
                              options_.max_samples, {1, {}}, {});
}

LocalClassifier LocalClassifier::transfer(const PairedScans& scans,
                                          const Execution& execution) const {
  LocalClassifier moved(with_columns_of(scans, options_));
  moved.model_ = transfer_model(model(), scans, [&](Samples all) {
    return fit_plain(std::move(all), moved.options_, execution);
  });
  moved.set_metadata(labelled(moved.options_.labels, metadata()));
  return moved;
}

LocalRegressor LocalClassifier::regressor() const {
  LocalRegressor regressor(options_);
  regressor.model_ = model_;
  return regressor;
}

std::string LocalClassifier::to_bytes(const Metadata& metadata) const {
  return encode_model(kClassifierType, model().record().set("options", record_of(options_)),
                      completed(metadata), n_features(), n_classes());
}

LocalClassifier LocalClassifier::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kClassifierType, &metadata);
  LocalClassifier model(local_options_from(record.record("options")));
  model.model_ = load_model(record, model.options_);
  require_intact(model.model_->classes() && !model.model_->classes()->votes,
                 "it is of another kind");
  model.set_metadata(std::move(metadata));
  return model;
}

}  // namespace localdr
