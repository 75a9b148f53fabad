#include "regression/estimators/options.hpp"

#include <cmath>
#include <tuple>

#include "regression/stack/local_member.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

void require_count(const char* name, std::optional<Index> value) {
  require(value.value_or(1) >= 1, name, " must be at least 1, got ", value.value_or(1));
}

void require_positive(const char* name, std::optional<double> value) {
  const double number = value.value_or(1);
  require(number > 0 && std::isfinite(number), name, " must be positive and finite, got ", number);
}

bool same_values(const MatrixView& a, const MatrixView& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         (a.array() == b.array() || (a.array().isNaN() && b.array().isNaN())).all();
}

auto scalars(const LocalOptions& o) {
  return std::tie(o.method, o.n_components, o.variance, o.max_iter, o.tol, o.n_neighbors, o.kernel,
                  o.bandwidth, o.metric, o.metric_components, o.scale, o.extrapolation,
                  o.max_samples, o.half_life, o.outliers, o.preprocess, o.labels);
}

}  // namespace

void ModelOptions::validate() const {
  require_count("n_components", n_components);
  require(!(n_components && variance), "give n_components or variance, not both");
  require(!variance || (*variance > 0 && *variance < 1),
          "variance must be a share between 0 and 1, both excluded, got ", variance.value_or(0));
  require_count("max_iter", max_iter);
  require(tol >= 0 && std::isfinite(tol), "tol must be finite and not negative, got ", tol);
}

void LocalOptions::validate() const {
  ModelOptions::validate();
  require_count("n_neighbors", n_neighbors);
  require_positive("bandwidth", bandwidth);
  require_count("metric_components", metric_components);
  require((metric == Metric::kMatrix) == (metric_matrix.size() > 0),
          "metric needs a non-empty metric_matrix if it is Metric::kMatrix, and none otherwise");
  require_finite(metric_matrix, "metric");
  require_count("max_samples", max_samples);
  require_positive("half_life", half_life);
}

bool operator==(const LocalOptions& a, const LocalOptions& b) {
  return scalars(a) == scalars(b) && same_values(a.metric_matrix, b.metric_matrix) &&
         same_values(a.wavelengths, b.wavelengths);
}

bool operator==(const AutoOptions& a, const AutoOptions& b) {
  return a.scale == b.scale && a.outliers == b.outliers && a.preprocess == b.preprocess &&
         a.max_samples == b.max_samples && a.then_automatic == b.then_automatic &&
         a.labels == b.labels && same_values(a.wavelengths, b.wavelengths);
}

Record record_of(const AutoOptions& options) {
  Record record;
  if (options.preprocess) record.set("preprocess", records_of(*options.preprocess));
  record.set("scale", options.scale)
      .set("then_automatic", options.then_automatic)
      .set("outliers", options.outliers)
      .set("max_samples", options.max_samples);
  return record;
}

AutoOptions auto_options_from(const Record& record) {
  AutoOptions options;
  if (record.has("scale")) options.scale = record.flag("scale");
  if (record.has("preprocess")) options.preprocess = steps_from(record.records("preprocess"));
  options.then_automatic = record.has("then_automatic") && record.flag("then_automatic");
  options.outliers = record.choice("outliers", Outliers::kKeep);
  options.max_samples = record.optional_integer("max_samples", 1);
  return options;
}

Record record_of(const LocalOptions& options) {
  Record record = record_of(static_cast<const ModelOptions&>(options));
  record.set("n_neighbors", options.n_neighbors).set("kernel", options.kernel);
  record.set("bandwidth", options.bandwidth).set("metric", options.metric);
  record.set("metric_components", options.metric_components)
      .set("metric_matrix", options.metric_matrix);
  record.set("scale", options.scale).set("extrapolation", options.extrapolation);
  record.set("outliers", options.outliers).set("preprocess", records_of(options.preprocess));
  record.set("max_samples", options.max_samples).set("half_life", options.half_life);
  return record;
}

LocalOptions local_options_from(const Record& record) {
  LocalOptions options;
  static_cast<ModelOptions&>(options) = model_options_from(record);
  options.n_neighbors = record.optional_integer("n_neighbors", 1);
  options.kernel = record.choice("kernel", Kernel::kUniform);
  options.bandwidth = record.optional_number("bandwidth");
  options.metric = record.choice("metric", Metric::kMatrix);
  options.metric_components = record.integer("metric_components", 1);
  options.metric_matrix = record.matrix("metric_matrix");
  if (record.has("scale")) options.scale = record.flag("scale");
  options.extrapolation = record.choice("extrapolation", Extrapolation::kLinear);
  options.max_samples = record.optional_integer("max_samples", 1);
  options.half_life = record.optional_number("half_life");
  options.outliers = record.choice("outliers", Outliers::kKeep);
  options.preprocess = steps_from(record.records("preprocess"));
  try {
    options.validate();
  } catch (const std::invalid_argument& error) {
    require_intact(false, error.what());
  }
  return options;
}

}  // namespace localdr
