#include "localdr/local_regressor.hpp"

#include <algorithm>

#include <utility>

#include "regression/neighbor_lists.hpp"
#include "regression/options.hpp"
#include "regression/regressor_state.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kRegressorType = "LocalRegressor";
// A path this long would only repeat its last useful entry.
constexpr Index kLongestPath = 10'000;

TrainingRows later_rows(const TrainingRows& earlier, const MatrixView& X, const MatrixView& y,
                        const VectorView& sample_weight) {
  TrainingRows later(X, y, sample_weight);
  require(X.cols() == earlier.inputs(), "X must have ", earlier.inputs(), " columns, got ",
          X.cols());
  require(y.cols() == earlier.outputs(), "y must have ", earlier.outputs(), " columns, got ",
          y.cols());
  return later;
}

}  // namespace

LocalRegressor::LocalRegressor(LocalOptions options) : options_(std::move(options)) {
  options_.validate();
}

const LocalRegressor::State& LocalRegressor::state() const {
  require(fitted(), "the model has not been fitted");
  return *state_;
}

template <class MakeRows>
LocalRegressor& LocalRegressor::derive(Index rows, Index cols, const Execution& execution,
                                       MakeRows make_rows) {
  Job job(execution, State::work(options_, rows, cols));
  auto state = std::make_shared<State>(make_rows(), options_, job);
  job.finish();
  state_ = std::move(state);
  return *this;
}

LocalRegressor& LocalRegressor::fit(const MatrixView& X, const MatrixView& y,
                                    const VectorView& sample_weight, const Execution& execution) {
  return derive(X.rows(), X.cols(), execution, [&] {
    TrainingRows rows(X, y, sample_weight);
    if (rows.size() > options_.max_samples.value_or(rows.size())) {
      rows = TrainingRows().followed_by(rows, options_.max_samples);
    }
    return rows;
  });
}

LocalRegressor& LocalRegressor::partial_fit(const MatrixView& X, const MatrixView& y,
                                            const VectorView& sample_weight,
                                            const Execution& execution) {
  if (!fitted()) return fit(X, y, sample_weight, execution);
  if (try_append(X, y, sample_weight)) return *this;
  const TrainingRows& earlier = state_->set.rows;
  return derive(earlier.size() + X.rows(), X.cols(), execution, [&] {
    return earlier.followed_by(later_rows(earlier, X, y, sample_weight), options_.max_samples);
  });
}

bool LocalRegressor::try_append(const MatrixView& X, const MatrixView& y,
                                const VectorView& sample_weight) {
  if (!fitted() || X.rows() > state_->rows_derived_from) return false;
  const TrainingRows later = later_rows(state_->set.rows, X, y, sample_weight);
  if (!state_->can_append(later)) return false;
  if (state_.use_count() > 1) state_ = std::make_shared<State>(*state_);
  state_->append(later, options_.max_samples);
  return true;
}

Matrix LocalRegressor::predict(const MatrixView& X, const Execution& execution,
                               Report* report) const {
  const State& model = state();
  require_queries(X, n_features(), "X");
  Job job(execution, X.rows());
  Matrix predictions(X.rows(), n_outputs());

  solve_queries(job, model.library(options_), locality_of(options_), model.request(options_), X,
                [&] {
                  return [&, fallback = model.fallback()](Index row, const Query& query) mutable {
                    fallback.start(query);
                    fallback.predict(0, &predictions(row, 0));
                  };
                });
  model.extent.report_far_rows(job, X, report);
  job.finish();
  return predictions;
}

Matrix LocalRegressor::predict_path(const MatrixView& X, const Execution& execution,
                                    Report* report) const {
  const State& model = state();
  const Index k = model.n_components.value_or(0);
  require(k > 0,
          "predict_path needs a component count, but n_components is a share of the variance");
  require(k <= kLongestPath, "predict_path needs n_components of at most ", kLongestPath, ", got ",
          k);
  require_queries(X, n_features(), "X");
  const Request request = Request::up_to(k);

  Job job(execution, X.rows());
  Matrix path(X.rows(), k * n_outputs());

  const auto record = [&](Index row, const Query& query) {
    Eigen::Map<Matrix>(&path(row, 0), k, n_outputs()) = query.estimates.predictions.matrix();
  };
  solve_queries(job, model.library(options_), locality_of(options_), request, X,
                [&] { return record; });
  model.extent.report_far_rows(job, X, report);
  job.finish();
  return path;
}

Diagnosis LocalRegressor::diagnose(const MatrixView& X, const Execution& execution) const {
  const State& model = state();
  require_queries(X, n_features(), "X");
  Request request = model.request(options_);
  request.diagnostics = true;

  Job job(execution, X.rows());
  DiagnosisBuilder builder(model.library(options_), model.domain, X.rows());
  solve_queries(job, model.library(options_), locality_of(options_), request, X, [&] {
    return [&, fallback = model.fallback()](Index row, const Query& query) mutable {
      fallback.start(query);
      fallback.predict(0, builder.prediction(row));
      fallback.add_slopes(0, 1, builder.slopes(row));
      builder.describe_row(row, query, 0, fallback.local_share(query.estimates, 0));
      builder.finish_row(row, query.x);
    };
  });
  job.finish();
  return builder.take();
}

Neighbors LocalRegressor::kneighbors(const MatrixView& X, const Execution& execution) const {
  require_queries(X, n_features(), "X");
  Job job(execution, X.rows());
  Neighbors neighbors = list_neighbors(job, state().library(options_), locality_of(options_), X);
  job.finish();
  return neighbors;
}

LocalModel LocalRegressor::local_model(const VectorView& x, const Execution& execution) const {
  const State& model = state();
  const Eigen::Map<const Matrix> point(x.data(), 1, x.size());
  require_queries(point, n_features(), "x");
  Job job(execution, 1);
  QueryWorker worker(model.library(options_));
  worker.search(point, options_.n_neighbors);
  Query query;
  LocalModel result = worker.describe(0, locality_of(options_), model.request(options_), query);
  Fallback fallback = model.fallback();
  fallback.start(query);
  fallback.blend(0, result);
  job.finish();
  return result;
}

Index LocalRegressor::n_features() const { return state().set.inputs(); }
Index LocalRegressor::n_outputs() const { return state().set.outputs(); }
Index LocalRegressor::n_samples() const { return state().set.rows.size(); }
std::optional<Index> LocalRegressor::n_components() const { return state().n_components; }
Index LocalRegressor::n_iter() const { return state().domain.most_iterations; }

std::string LocalRegressor::to_bytes(const Metadata& metadata) const {
  Writer writer(kRegressorType, metadata, n_features());
  write_options(writer, options_);
  state().write(writer);
  return std::move(writer).finish();
}

LocalRegressor LocalRegressor::from_bytes(std::string_view bytes) {
  Reader reader(bytes, kRegressorType);
  LocalRegressor model(read_options(reader));
  model.state_ = std::make_shared<State>(reader, model.options_);
  reader.finish();
  return model;
}

}  // namespace localdr
