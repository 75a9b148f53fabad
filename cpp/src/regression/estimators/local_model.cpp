#include "localdr/local_model.hpp"

#include "io/container.hpp"
#include "regression/engine/direct_solver.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kModelType = "LocalModel";

// (X − center) mapᵀ. Centering first keeps the digits of data with a large offset.
Matrix apply_centered(const MatrixView& X, const Vector& center, const Matrix& map) {
  require_queries(X, center.size(), "X");
  require(map.cols() == center.size(), "the model's arrays do not match its center in length");
  const Table rows(map);
  Table centered(1, center.size());
  Matrix result(X.rows(), map.rows());
  for (Index i = 0; i < X.rows(); ++i) {
    centered.matrix() = X.row(i) - center.transpose();
    dot_rows(rows, rows.rows(), centered.data(), result.data() + i * result.cols());
  }
  return result;
}

}  // namespace

Matrix LocalModel::predict(const MatrixView& X) const {
  Matrix predictions = apply_centered(X, center, coef);
  predictions.rowwise() += center_prediction.transpose();
  return predictions;
}

Matrix LocalModel::transform(const MatrixView& X) const {
  return apply_centered(X, center, components);
}

std::string LocalModel::to_bytes(const Metadata& metadata) const {
  Record record;
  record.set("method", method).set("coef", coef).set("intercept", intercept);
  record.set("center", center).set("center_prediction", center_prediction);
  record.set("components", components).set("loadings", loadings).set("vip", vip);
  record.set("explained_variance_ratio", explained_variance_ratio);
  record.set("effective_sample_size", effective_sample_size);
  if (factors) {
    Record summary;
    summary.set("noise_variance", factors->noise_variance);
    summary.set("at_noise_floor", factors->at_noise_floor.cast<double>());
    summary.set("log_likelihood", factors->log_likelihood).set("n_iter", factors->n_iter);
    record.set("factors", summary.set("converged", factors->converged));
  }
  return encode_model(kModelType, record, metadata, n_features());
}

LocalModel LocalModel::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kModelType);
  LocalModel model;
  model.method = record.choice("method", kLastMethod);
  model.coef = record.matrix("coef");
  require_intact(model.coef.size() > 0, "it has no coefficients");
  const Index q = model.coef.rows();
  const Index p = model.coef.cols();
  model.components = record.matrix("components", Record::kAny, p);
  model.loadings = record.matrix("loadings", model.n_components(), p);
  model.intercept = record.vector("intercept", q);
  model.center = record.vector("center", p);
  model.center_prediction = record.vector("center_prediction", q);
  model.explained_variance_ratio = record.vector("explained_variance_ratio", model.n_components());
  model.vip = record.vector("vip", traits_of(model.method).follows_y ? p : 0);
  model.effective_sample_size = record.number("effective_sample_size");
  if (record.has("factors")) {
    const Record& summary = record.record("factors");
    const Vector variances = summary.vector("noise_variance");
    model.factors = {variances, summary.vector("at_noise_floor", variances.size()).array() != 0,
                     summary.number("log_likelihood"), summary.integer("n_iter", 0),
                     summary.flag("converged")};
  }
  return model;
}

LocalModel fit_weighted(const MatrixView& X, const MatrixView& y, const VectorView& weights,
                        const ModelOptions& options, const Execution& execution) {
  options.validate();
  require(
      options.n_components || options.variance,
      "n_components must be a count or a share of the variance: fit_weighted does not choose one");
  Job job(execution, 1);
  require_training_data(X, "X");
  require_training_data(y, "y");
  const Samples samples(X, y, checked_weights(weights, X.rows(), "weights"));
  const Scaling scaling(samples.x.matrix(), as_vector(samples.weights), false);
  const Targets targets(samples, first_numbers(y.cols()), false);
  const Neighborhood rows = targets.evenly(targets.present_rows());
  DirectSolver solver({samples.x, scaling, targets}, options);
  solver.prepare(
      rows, {options.n_components.value_or(X.cols() + y.cols()), options.variance.value_or(1)});
  LocalModel model = solver.describe(rows);
  job.finish();
  return model;
}

}  // namespace localdr
