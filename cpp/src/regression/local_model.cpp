#include "localdr/local_model.hpp"

#include <utility>

#include "regression/direct_solver.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kModelType = "LocalModel";

// (X − center) mapᵀ. Centring first keeps the digits of data with a large offset.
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
  Writer writer(kModelType, metadata, n_features());
  writer.choice(method);
  for (const Matrix* matrix : {&coef, &components, &loadings}) writer.matrix(*matrix);
  for (const Vector* vector :
       {&intercept, &center, &center_prediction, &explained_variance_ratio, &vip}) {
    writer.vector(*vector);
  }
  writer.number(effective_sample_size);
  writer.flag(factors.has_value());
  if (factors) {
    writer.vector(factors->noise_variance);
    writer.vector(factors->at_noise_floor.cast<double>());
    writer.number(factors->log_likelihood);
    writer.integer(factors->n_iter);
    writer.flag(factors->converged);
  }
  return std::move(writer).finish();
}

LocalModel LocalModel::from_bytes(std::string_view bytes) {
  Reader reader(bytes, kModelType);
  LocalModel model;
  model.method = reader.choice(Method::kFa);
  model.coef = reader.matrix();
  Reader::check(model.coef.size() > 0, "it has no coefficients");
  const Index q = model.coef.rows();
  const Index p = model.coef.cols();
  model.components = reader.matrix(Reader::kAny, p);
  model.loadings = reader.matrix(model.n_components(), p);
  model.intercept = reader.vector(q);
  model.center = reader.vector(p);
  model.center_prediction = reader.vector(q);
  model.explained_variance_ratio = reader.vector(model.n_components());
  model.vip = reader.vector(model.method == Method::kPls ? p : 0);
  model.effective_sample_size = reader.number();
  if (reader.flag()) {
    model.factors = {reader.vector(p + q), reader.vector(p + q).array() != 0, reader.number(),
                     reader.integer(0), reader.flag()};
  }
  reader.finish();
  return model;
}

LocalModel fit_weighted(const MatrixView& X, const MatrixView& y, const VectorView& weights,
                        const ModelOptions& options, const Execution& execution) {
  options.validate();
  require(
      options.n_components || options.variance,
      "n_components must be a count or a share of the variance: fit_weighted does not choose one");
  Job job(execution, 1);
  const TrainingSet set(TrainingRows(X, y, weights, "weights"), false);
  const Neighborhood rows = set.all_rows();
  DirectSolver solver(set, options);
  solver.prepare(
      rows, {options.n_components.value_or(X.cols() + y.cols()), options.variance.value_or(1)});
  LocalModel model = solver.describe(rows);
  job.finish();
  return model;
}

}  // namespace localdr
