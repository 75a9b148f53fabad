#include "localdr/local_regressor.hpp"

#include <algorithm>
#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/growth.hpp"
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
                                    const VectorView& sample_weight, const Execution& execution,
                                    const IndexVector& groups) {
  model_ = fit_plain(Samples(X, y, sample_weight, groups).newest(options_.max_samples), options_,
                     execution);
  return *this;
}

LocalRegressor& LocalRegressor::partial_fit(const MatrixView& X, const MatrixView& y,
                                            const VectorView& sample_weight,
                                            const Execution& execution, const IndexVector& groups) {
  if (!fitted()) return fit(X, y, sample_weight, execution, groups);
  add_rows(model_, model_->samples().later(X, y, sample_weight, groups), options_.max_samples,
           execution, [&](Samples all) { return fit_plain(std::move(all), options_, execution); });
  return *this;
}

bool LocalRegressor::try_append(const MatrixView& X, const MatrixView& y,
                                const VectorView& sample_weight, const IndexVector& groups) {
  return fitted() && add_rows(model_, model_->samples().later(X, y, sample_weight, groups),
                              options_.max_samples, {1, {}}, {});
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

std::optional<Index> LocalRegressor::n_components() const {
  Index count = 0;
  for (const Predictor& predictor : model().predictors()) {
    count = std::max(count, predictor.stack.lead_fit().request.counts[0]);
  }
  return options_.variance ? std::nullopt : std::optional(count);
}

double LocalRegressor::global_weight() const { return 1 - model().leading().stack.lead_weight(); }

Index LocalRegressor::n_iter() const {
  return model().leading().domain.value_or(Domain()).most_iterations;
}

Record LocalRegressor::record() const {
  Record record = model().record();
  record.set("options", record_of(options_));
  return record;
}

LocalRegressor LocalRegressor::from_record(const Record& record) {
  LocalRegressor model(local_options_from(record.record("options")));
  model.model_ = std::make_shared<FittedModel>(record);
  model.options_.wavelengths = model.model_->samples().wavelengths;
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
