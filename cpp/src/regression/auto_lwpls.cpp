#include "localdr/auto_lwpls.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "regression/auto_state.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kAutoType = "AutoLWPLS";

StackMember public_member(Index output, const Member& member) {
  const Locality& locality = member.locality;
  Vector weights = Vector::Zero(member.request.counts.back());
  for (std::size_t c = 0; c < member.weights.size(); ++c) {
    weights[member.request.counts[c] - 1] = member.weights[c];
  }
  return {output,
          member.metric.first,
          member.metric.second,
          locality.n_neighbors,
          locality.kernel,
          locality.bandwidth,
          weights};
}

// The fields that describe the stack's lead member.
Diagnosis describe_lead(Job& job, const Stack& stack, const Domain& domain, const MatrixView& X) {
  Member lead = stack.lead();
  lead.request.diagnostics = true;
  DiagnosisBuilder builder(stack.library_of(lead), domain, X.rows());
  const Fallback fallback = stack.fallback();
  const auto describe = [&](Index row, const Query& query) {
    builder.describe_row(row, query, 0, fallback.local_share(query.estimates, 0));
  };
  solve_queries(job, stack.library_of(lead), lead.locality, lead.request, X,
                [&] { return describe; });
  return builder.take();
}

// The prediction, slopes and intercept.
Diagnosis linear_models(Job& job, const Stack& stack, const MatrixView& X) {
  DiagnosisBuilder builder(stack.library_of({}), {}, X.rows());
  const auto finish = [&](Index row, double prediction, double /*spread*/) {
    *builder.prediction(row) = prediction;
    builder.finish_row(row, X.row(row).data());
  };
  stack.predict(job, X, [&] { return finish; }, &builder);
  return builder.take();
}

}  // namespace

const AutoLWPLS::State& AutoLWPLS::state() const {
  require(fitted(), "the model has not been fitted");
  return *state_;
}

AutoLWPLS& AutoLWPLS::fit(const MatrixView& X, const MatrixView& y, const VectorView& sample_weight,
                          const CrossValidation& cv, const Execution& execution) {
  const TrainingRows rows(X, y, sample_weight);
  const Folds folds(rows, cv);
  Job job(execution, State::work(rows, folds));
  auto state = std::make_shared<State>(rows, options_, folds, job);
  job.finish();
  state_ = std::move(state);
  return *this;
}

Matrix AutoLWPLS::predict(const MatrixView& X, const Execution& execution, Report* report) const {
  require_queries(X, n_features(), "X");
  Job job(execution, X.rows() * n_outputs());
  Matrix predictions(X.rows(), n_outputs());
  for (Index j = 0; j < n_outputs(); ++j) {
    const auto record = [&](Index row, double prediction, double /*spread*/) {
      predictions(row, j) = prediction;
    };
    state().stacks[j].predict(job, X, [&] { return record; });
  }
  state().extent.report_far_rows(job, X, report);
  job.finish();
  return predictions;
}

Intervals AutoLWPLS::predict_interval(const MatrixView& X, double coverage,
                                      const Execution& execution, Report* report) const {
  const State& model = state();
  require(coverage > 0 && coverage < 1,
          "coverage must be a share between 0 and 1, both excluded, got ", coverage);
  require_queries(X, n_features(), "X");
  Job job(execution, X.rows() * n_outputs());
  Intervals intervals{Matrix(X.rows(), n_outputs()), Matrix(X.rows(), n_outputs())};
  for (Index j = 0; j < n_outputs(); ++j) {
    const TrainingSet& set = model.stacks[j].set();
    const ErrorModel& errors = model.error_models[j];
    const double multiple = finite(errors.multiple(coverage) * set.y_scaling.units()[0]);
    model.stacks[j].predict(job, X, [&] {
      return [&, scratch = ErrorModel::Scratch(*model.tested)](Index row, double prediction,
                                                               double spread) mutable {
        const double half_width =
            multiple * errors.expected_error(set, X.row(row).data(), prediction, spread, scratch);
        intervals.lower(row, j) = finite(prediction - half_width);
        intervals.upper(row, j) = finite(prediction + half_width);
      };
    });
  }
  model.extent.report_far_rows(job, X, report);
  job.finish();
  return intervals;
}

Diagnosis AutoLWPLS::diagnose(const MatrixView& X, const Execution& execution) const {
  const State& model = state();
  const Index p = n_features();
  const Index q = n_outputs();
  require_queries(X, p, "X");
  Job job(execution, X.rows() * (q + 1));
  Diagnosis result = describe_lead(job, model.leading_stack(), model.domain, X);
  result.prediction.resize(X.rows(), q);
  result.intercept.resize(X.rows(), q);
  result.coef.resize(X.rows(), q * p);
  for (Index j = 0; j < q; ++j) {
    const Diagnosis output = linear_models(job, model.stacks[j], X);
    result.prediction.col(j) = output.prediction;
    result.intercept.col(j) = output.intercept;
    result.coef.middleCols(j * p, p) = output.coef;
  }
  job.finish();
  return result;
}

LocalModel AutoLWPLS::local_model(const VectorView& x, const Execution& execution) const {
  const Eigen::Map<const Matrix> point(x.data(), 1, x.size());
  require_queries(point, n_features(), "x");
  const Diagnosis whole = diagnose(point, execution);

  const Stack& stack = state().leading_stack();
  const Member lead = stack.lead();
  QueryWorker worker(stack.library_of(lead));
  worker.search(point, lead.locality.n_neighbors);
  Query query;
  LocalModel result = worker.describe(0, lead.locality, lead.request, query);
  result.coef = Eigen::Map<const Matrix>(whole.coef.data(), n_outputs(), n_features());
  result.intercept = whole.intercept.transpose();
  result.center_prediction =
      whole.prediction.transpose() + result.coef.lazyProduct(Vector(result.center - x));
  return result;
}

std::vector<StackMember> AutoLWPLS::members() const {
  std::vector<StackMember> all;
  for (Index j = 0; j < n_outputs(); ++j) {
    const StackWeights& weights = state().stacks[j].weights();
    const auto first = static_cast<Index>(all.size());
    for (const Member& member : weights.members) all.push_back(public_member(j, member));
    if (weights.global_weight > 0) {
      StackMember& global = all.emplace_back();
      global.output = j;
      global.weights =
          weights.global_weight * Vector::Unit(weights.global_count, weights.global_count - 1);
    }
    std::stable_sort(all.begin() + first, all.end(), [](const auto& a, const auto& b) {
      return a.weights.sum() > b.weights.sum();
    });
  }
  return all;
}

Matrix AutoLWPLS::cv_predictions() const {
  const State& model = state();
  Matrix predictions = Matrix::Constant(model.rows.arrivals(), n_outputs(),
                                        std::numeric_limits<double>::quiet_NaN());
  for (Index j = 0; j < n_outputs(); ++j) {
    for (Index i = 0; i < model.tested->size(); ++i) {
      const Index row = model.tested->rows[i];
      predictions(model.rows.arrival(row), j) =
          model.stacks[j].set().y_from(row, 0, model.error_models[j].errors()[i]);
    }
  }
  return predictions;
}

Vector AutoLWPLS::cv_rmse() const {
  const State& model = state();

  Vector rmse(n_outputs());
  for (Index j = 0; j < n_outputs(); ++j) {
    rmse[j] = finite(model.error_models[j].rmse() * model.stacks[j].set().y_scaling.units()[0]);
  }
  return rmse;
}

bool AutoLWPLS::scale() const { return state().scale; }
Index AutoLWPLS::n_features() const { return state().rows.inputs(); }
Index AutoLWPLS::n_outputs() const { return state().rows.outputs(); }

std::string AutoLWPLS::to_bytes(const Metadata& metadata) const {
  Writer writer(kAutoType, metadata, n_features());
  writer.flag(options_.scale.has_value());
  state().write(writer);
  return std::move(writer).finish();
}

AutoLWPLS AutoLWPLS::from_bytes(std::string_view bytes) {
  Reader reader(bytes, kAutoType);
  const bool scale_was_given = reader.flag();
  AutoLWPLS model;
  model.state_ = std::make_shared<State>(reader);
  reader.finish();
  if (scale_was_given) model.options_.scale = model.scale();
  return model;
}

}  // namespace localdr
