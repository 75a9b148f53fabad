// What a fitted model answers.

#include <algorithm>
#include <cmath>
#include <limits>

#include "regression/diagnostics/neighbor_lists.hpp"
#include "regression/estimators/fitted_model.hpp"
#include "regression/screening/queries.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Queries are taken this many values at a time, which bounds the memory for their sums.
constexpr Index kValuesAtOnce = 1 << 21;
constexpr Index kFewestRowsAtOnce = 256;
// A missing input is decisive if filling it adds this many times the model's own error.
constexpr double kDecisiveGap = 2;

Diagnosis empty_diagnosis(Index rows, Index inputs, Index outputs) {
  Diagnosis result;
  result.prediction.resize(rows, outputs);
  result.intercept.resize(rows, outputs);
  result.coef.resize(rows, outputs * inputs);
  result.n_components.resize(rows);
  for (Vector* column : {&result.effective_sample_size, &result.t2, &result.q_residual,
                         &result.neighbor_distance, &result.local_share}) {
    column->resize(rows);
  }
  result.global_distance.setZero(rows);
  result.n_missing.setZero(rows);
  result.in_domain.setConstant(rows, true);
  return result;
}

void describe_lead(const Answer& answer, double weight, const FitSource& source, Index row,
                   Diagnosis& result) {
  const Query& query = *answer.query;
  const DomainLimits values = in_users_units(domain_values(query, answer.entry), source);
  result.n_components[row] = query.estimates.components[answer.entry];
  result.effective_sample_size[row] = query.neighborhood.effective_sample_size();
  result.t2[row] = values.t2;
  result.q_residual[row] = values.q_residual;
  result.neighbor_distance[row] = values.neighbor_distance;
  result.local_share[row] = weight * answer.local_share;
}

}  // namespace

Context FittedModel::lead_context(const Predictor& predictor) const {
  return {samples_, views_[predictor.stack.lead().view], predictor.stack.targets()};
}

Index FittedModel::member_count() const {
  Index count = 0;
  for (const Predictor& predictor : predictors_) {
    const bool twice =
        rows_since_ > 0 && predictor.tracker && predictor.tracker->settled_share() > 0;
    count += (twice ? 2 : 1) * size_of(predictor.stack.members());
  }
  return count;
}

void FittedModel::for_each_chunk(const MatrixView& X, const Execution& execution, Index passes,
                                 Report* report,
                                 const std::function<void(Job&, Chunk&)>& visit) const {
  require_queries(X, samples_.inputs(), "X", inputs_ ? Gaps::kAllowed : Gaps::kRefused);
  Job job(execution, passes * X.rows());
  Report noticed;
  const Index step = std::max(kValuesAtOnce / (X.cols() + samples_.outputs()), kFewestRowsAtOnce);
  for (Index first = 0; first < X.rows(); first += step) {
    const MatrixView given = X.middleRows(first, std::min(step, X.rows() - first));
    ScreenedQueries screened(job, given, inputs(), extent_, screens());
    Chunk chunk{first, screened.rows(), screened.gaps, BoolVector::Zero(given.rows()),
                BoolVector::Zero(given.rows())};
    visit(job, chunk);
    for (const Outlier& repair : screened.repairs)
      noticed.repairs.emplace_back(repair).row += first;
    noticed.far_rows += screened.far_rows;
    noticed.held_back_rows += chunk.held_back.count();
    noticed.uncertain_rows += chunk.uncertain.count();
  }
  if (report) *report = std::move(noticed);
  job.finish();
}

Outcome FittedModel::evaluate(Job& job, const Predictor& predictor, Chunk& chunk, bool slopes,
                              Matrix& fill_deviations,
                              const std::function<void(Index, const Answer&)>& on_lead) const {
  Outcome outcome = predictor.stack.evaluate(job, samples_, views_, chunk.rows,
                                             slopes || !chunk.gaps.empty(), on_lead);
  chunk.held_back = chunk.held_back.array() || outcome.held_back.array();
  if (predictor.tracker) {
    outcome.uncorrected = outcome.prediction;
    const double share = rows_since_ > 0 ? predictor.tracker->settled_share() : 0;
    if (share > 0) {
      const Outcome settled = predictor.stack.evaluate(job, samples_, views_, chunk.rows,
                                                       outcome.coef.size() > 0, {}, settled_rows());
      outcome.prediction = (1 - share) * outcome.prediction + share * settled.prediction;
      outcome.coef = (1 - share) * outcome.coef + share * settled.coef;
    }
    outcome.prediction =
        (outcome.prediction.array() + predictor.bias()).unaryExpr(&clamp_to_finite);
  }
  const std::vector<Index>& outputs = predictor.stack.targets().columns;
  fill_deviations.setZero(chunk.rows.rows(), size_of(outputs));
  for (Index j = 0; j < size_of(outputs) && !chunk.gaps.empty(); ++j) {
    const double limit = kDecisiveGap * error_scale(outputs[j]);
    for (Index i = 0; i < chunk.rows.rows(); ++i) {
      if (chunk.gaps[i].empty()) continue;
      fill_deviations(i, j) =
          inputs()->columns.fill_deviation(chunk.gaps[i], &outcome.coef(i, j * samples_.inputs()));
      if (fill_deviations(i, j) > limit) chunk.uncertain[i] = true;
    }
  }
  return outcome;
}

void FittedModel::mark_uncertain(Job& job, Chunk& chunk) const {
  if (chunk.gaps.empty()) return;
  Matrix deviations;
  for (const Predictor& predictor : predictors_) evaluate(job, predictor, chunk, true, deviations);
}

Matrix FittedModel::predict(const MatrixView& X, const Execution& execution, Report* report,
                            Matrix* fill_deviations) const {
  Matrix predictions(X.rows(), samples_.outputs());
  if (fill_deviations) fill_deviations->resizeLike(predictions);
  for_each_chunk(X, execution, member_count(), report, [&](Job& job, Chunk& chunk) {
    const auto rows = Eigen::seqN(chunk.first, chunk.rows.rows());
    Matrix deviations;
    for (const Predictor& predictor : predictors_) {
      const std::vector<Index>& outputs = predictor.stack.targets().columns;
      predictions(rows, outputs) = evaluate(job, predictor, chunk, false, deviations).prediction;
      if (fill_deviations) (*fill_deviations)(rows, outputs) = deviations;
    }
  });
  return predictions;
}

Intervals FittedModel::predict_interval(const MatrixView& X, double coverage,
                                        const Execution& execution, Report* report) const {
  require(coverage > 0 && coverage < 1,
          "coverage must be a share between 0 and 1, both excluded, got ", coverage);
  Intervals intervals{Matrix(X.rows(), samples_.outputs()), Matrix(X.rows(), samples_.outputs())};
  const double normal = normal_multiple(coverage);
  const Index passes = member_count() + size_of(predictors_);
  for_each_chunk(X, execution, passes, report, [&](Job& job, Chunk& chunk) {
    const Index first = chunk.first;
    const MatrixView& rows = chunk.rows;
    for (const Predictor& predictor : predictors_) {
      const Targets& targets = predictor.stack.targets();
      const ErrorModel& errors =
          predictor.errors.value();  // NOLINT(bugprone-unchecked-optional-access)
      const Context context = lead_context(predictor);
      Matrix storage;
      Matrix deviations;
      const Outcome outcome = evaluate(job, predictor, chunk, false, deviations);
      const Vector expected = errors.expected_errors(
          job, context, context.view.see(rows, storage),
          predictor.tracker ? outcome.uncorrected : outcome.prediction, outcome.spread);
      const double multiple =
          clamp_to_finite((predictor.tracker ? predictor.tracker->multiple(coverage, errors)
                                             : errors.multiple(coverage)) *
                          targets.scaling.units()[0]);
      for (Index i = 0; i < rows.rows(); ++i) {
        const double prediction = outcome.prediction(i, 0);
        const auto bound = [&](double side) {
          const double step = clamp_to_finite(multiple * clamp_to_finite(expected[i]));
          const double own = clamp_to_finite(errors.bound(prediction, side * step)) - prediction;
          return clamp_to_finite(prediction + side * std::hypot(own, normal * deviations(i, 0)));
        };
        intervals.lower(first + i, targets.columns[0]) = bound(-1);
        intervals.upper(first + i, targets.columns[0]) = bound(1);
      }
    }
  });
  return intervals;
}

Matrix FittedModel::predict_path(const MatrixView& X, Index components, const Execution& execution,
                                 Report* report) const {
  const Index q = samples_.outputs();
  Matrix path(X.rows(), components * q);
  for_each_chunk(X, execution, size_of(predictors_), report, [&](Job& job, Chunk& chunk) {
    const Index first = chunk.first;
    const MatrixView& rows = chunk.rows;
    for (const Predictor& predictor : predictors_) {
      const Stack& stack = predictor.stack;
      const auto record = [&](Index i, Index /*fit*/, const Query& query) {
        Eigen::Map<Matrix>(&path(first + i, 0), components, q)(
            Eigen::indexing::all, stack.targets().columns) = query.estimates.predictions.matrix();
      };
      const Context context = lead_context(predictor);
      Matrix storage;
      solve_queries(job, stack.lead().source(context),
                    {{stack.lead_fit().locality, Request::up_to(components)}},
                    context.view.see(rows, storage), {}, [&] { return record; });
    }
  });
  return path;
}

Diagnosis FittedModel::diagnose(const MatrixView& X, const Execution& execution) const {
  const Index p = samples_.inputs();
  require_queries(X, p, "X", Gaps::kAllowed);
  Diagnosis result = empty_diagnosis(X.rows(), p, samples_.outputs());
  const Predictor& shown = leading();
  const FitSource source = shown.stack.lead().source(lead_context(shown));
  result.limits = in_users_units(shown.domain.value_or(Domain()).limits, source);
  result.limits.global_distance =
      inputs_ ? inputs_->distance_limit : std::numeric_limits<double>::infinity();

  for_each_chunk(X, execution, member_count(), nullptr, [&](Job& job, Chunk& chunk) {
    const Index first = chunk.first;
    const MatrixView& rows = chunk.rows;
    for (const Predictor& predictor : predictors_) {
      const auto on_lead = [&](Index i, const Answer& answer) {
        if (&predictor == &shown)
          describe_lead(answer, shown.errors ? 1 : shown.stack.lead_weight(), source, first + i,
                        result);
        if (predictor.domain && !predictor.domain->holds(*answer.query, answer.entry))
          result.in_domain[first + i] = false;
      };
      Matrix deviations;
      const Outcome outcome = evaluate(job, predictor, chunk, true, deviations, on_lead);
      for (Index j = 0; j < outcome.prediction.cols(); ++j) {
        const Index output = predictor.stack.targets().columns[j];
        result.coef.block(first, output * p, rows.rows(), p) = outcome.coef.middleCols(j * p, p);
        for (Index i = 0; i < rows.rows(); ++i) {
          result.prediction(first + i, output) = outcome.prediction(i, j);
          result.intercept(first + i, output) =
              outcome.prediction(i, j) - dot(&outcome.coef(i, j * p), rows.row(i).data(), p);
        }
      }
    }
    const auto inspect = [&](Index begin, Index end) {
      const Vector departures =
          inputs_ ? inputs_->largest_departures(rows.middleRows(begin, end - begin),
                                                &result.global_distance[first + begin])
                  : Vector::Zero(end - begin);
      for (Index i = begin; i < end; ++i) {
        if (!chunk.gaps.empty()) result.n_missing[first + i] = size_of(chunk.gaps[i]);
        result.in_domain[first + i] =
            result.in_domain[first + i] && !chunk.uncertain[i] && !chunk.held_back[i] &&
            departures[i - begin] <= 1 &&
            result.global_distance[first + i] <= result.limits.global_distance &&
            !views_.front().scaling().moves_a_constant(rows.row(i).data());
      }
    };
    parallel_for(job, rows.rows(), kFewestRowsAtOnce, [&] { return inspect; });
  });
  return result;
}

Neighbors FittedModel::kneighbors(const MatrixView& X, const Execution& execution) const {
  const Stack& stack = leading().stack;
  const FitSource source = stack.lead().source(lead_context(leading()));
  Neighbors neighbors;
  for_each_chunk(X, execution, 1, nullptr, [&](Job& job, Chunk& chunk) {
    Matrix storage;
    list_neighbors(job, source, stack.lead_fit().locality,
                   views_[stack.lead().view].see(chunk.rows, storage), samples_, chunk.first,
                   X.rows(), neighbors);
  });
  return neighbors;
}

}  // namespace localdr
