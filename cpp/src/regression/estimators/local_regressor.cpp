#include "localdr/local_regressor.hpp"

#include <algorithm>
#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/options.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kRegressorType = "LocalRegressor";
// A path this long would only repeat its last useful entry.
constexpr Index kLongestPath = 10'000;

}  // namespace

LocalRegressor::LocalRegressor(LocalOptions options) : options_(std::move(options)) {
  options_.validate();
}

LocalRegressor& LocalRegressor::fit(const MatrixView& X, const MatrixView& y,
                                    const VectorView& sample_weight, const Execution& execution) {
  Samples samples(X, y, sample_weight);
  samples.keep_newest(options_.max_samples);
  if (samples.first > 0) samples = samples.live();
  model_ = fit_plain(std::move(samples), options_, execution);
  return *this;
}

LocalRegressor& LocalRegressor::partial_fit(const MatrixView& X, const MatrixView& y,
                                            const VectorView& sample_weight,
                                            const Execution& execution) {
  if (!fitted()) return fit(X, y, sample_weight, execution);
  if (try_append(X, y, sample_weight)) return *this;
  Samples samples = model_->samples().live();
  samples.append(samples.later(X, y, sample_weight));
  samples.keep_newest(options_.max_samples);
  if (samples.first > 0) samples = samples.live();
  model_ = fit_plain(std::move(samples), options_, execution);
  return *this;
}

bool LocalRegressor::try_append(const MatrixView& X, const MatrixView& y,
                                const VectorView& sample_weight) {
  if (!fitted()) return false;
  const Samples later = model_->samples().later(X, y, sample_weight);
  if (!model_->can_append(later)) return false;
  if (model_.use_count() > 1) model_ = std::make_shared<FittedModel>(*model_);
  model_->append(later, options_.max_samples);
  return true;
}

Matrix LocalRegressor::predict(const MatrixView& X, const Execution& execution,
                               Report* report) const {
  return require_fitted(model_).predict(X, execution, report);
}

Matrix LocalRegressor::predict_path(const MatrixView& X, const Execution& execution,
                                    Report* report) const {
  const Index k = n_components().value_or(0);
  require(k > 0,
          "predict_path needs a component count, but n_components is a share of the variance");
  require(k <= kLongestPath, "predict_path needs n_components of at most ", kLongestPath, ", got ",
          k);
  return model_->predict_path(X, k, execution, report);
}

Diagnosis LocalRegressor::diagnose(const MatrixView& X, const Execution& execution) const {
  return require_fitted(model_).diagnose(X, execution);
}

Neighbors LocalRegressor::kneighbors(const MatrixView& X, const Execution& execution) const {
  return require_fitted(model_).kneighbors(X, execution);
}

LocalModel LocalRegressor::local_model(const VectorView& x, const Execution& execution) const {
  return require_fitted(model_).local_model(x, execution);
}

Index LocalRegressor::n_features() const { return require_fitted(model_).samples().inputs(); }
Index LocalRegressor::n_outputs() const { return require_fitted(model_).samples().outputs(); }
Index LocalRegressor::n_samples() const { return require_fitted(model_).samples().size(); }

std::optional<Index> LocalRegressor::n_components() const {
  Index count = 0;
  for (const Predictor& predictor : require_fitted(model_).predictors()) {
    count = std::max(count, predictor.stack.lead_fit().request.counts[0]);
  }
  return options_.variance ? std::nullopt : std::optional(count);
}

Index LocalRegressor::n_iter() const {
  return require_fitted(model_).leading().domain.value_or(Domain()).most_iterations;
}

Record LocalRegressor::record() const {
  Record record = require_fitted(model_).record();
  record.set("options", record_of(options_));
  return record;
}

LocalRegressor LocalRegressor::from_record(const Record& record) {
  LocalRegressor model(local_options_from(record.record("options")));
  model.model_ = std::make_shared<FittedModel>(record);
  for (const Predictor& predictor : model.model_->predictors()) {
    require_intact(!predictor.errors, "a plain model has held-out errors");
  }
  return model;
}

std::string LocalRegressor::to_bytes(const Metadata& metadata) const {
  return encode_model(kRegressorType, record(), metadata, n_features());
}

LocalRegressor LocalRegressor::from_bytes(std::string_view bytes) {
  return from_record(decode_model(bytes, kRegressorType));
}

}  // namespace localdr
