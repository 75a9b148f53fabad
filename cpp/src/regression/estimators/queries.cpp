// What a fitted model answers.

#include <algorithm>
#include <cmath>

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

}  // namespace

Context FittedModel::lead_context(const Predictor& predictor) const {
  return {samples_, views_[predictor.stack.lead().view], predictor.stack.targets()};
}

Index FittedModel::member_count() const {
  Index count = 0;
  for (const Predictor& predictor : predictors_) count += size_of(predictor.stack.members());
  return count;
}

void FittedModel::for_each_chunk(const MatrixView& X, const Execution& execution, Index passes,
                                 Report* report,
                                 const std::function<void(Job&, Chunk&)>& visit) const {
  require_queries(X, samples_.inputs(), "X", inputs_ ? Gaps::kAllowed : Gaps::kRefused);
  Job job(execution, passes * X.rows());
  Report noticed;
  const Index step = std::max(kValuesAtOnce / (X.cols() + outputs()), kFewestRowsAtOnce);
  for (Index first = 0; first < X.rows(); first += step) {
    const MatrixView given = X.middleRows(first, std::min(step, X.rows() - first));
    ScreenedQueries screened(job, given, inputs(), extent_, screens());
    Chunk chunk{first,
                screened.rows(),
                screened.gaps,
                screened.repairs,
                BoolVector::Zero(given.rows()),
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

void FittedModel::correct(Job& job, const Predictor& predictor, const DriftModel& drift,
                          const MatrixView& rows, Outcome& outcome) const {
  outcome.uncorrected = outcome.prediction;
  const std::vector<Correction> corrections = drift.corrections(rows, columns());
  std::vector<Index> mixed;
  for (Index i = 0; i < rows.rows() && rows_since_ > 0; ++i) {
    if (corrections[i].settled_share > 0) mixed.push_back(i);
  }
  if (!mixed.empty()) {
    job.expect(size_of(mixed) * size_of(predictor.stack.members()));
    const Outcome settled =
        predictor.stack.evaluate(job, samples_, views_, rows(mixed, Eigen::indexing::all),
                                 outcome.coef.size() > 0, {}, settled_rows());
    for (Index k = 0; k < size_of(mixed); ++k) {
      const Index i = mixed[k];
      const double share = corrections[i].settled_share;
      const auto mix = [&](Matrix& grown, const Matrix& other) {
        grown.row(i) = (1 - share) * grown.row(i) + share * other.row(k);
      };
      mix(outcome.prediction, settled.prediction);
      if (outcome.coef.size() > 0) mix(outcome.coef, settled.coef);
    }
  }
  for (Index i = 0; i < rows.rows(); ++i)
    outcome.prediction(i, 0) =
        clamp_to_finite(outcome.prediction(i, 0) + predictor.in_units(corrections[i].offset));
}

Outcome FittedModel::evaluate(Job& job, const Predictor& predictor, Chunk& chunk, bool slopes,
                              Matrix& fill_deviations,
                              const std::function<void(Index, const Answer&)>& on_lead) const {
  Outcome outcome = predictor.stack.evaluate(job, samples_, views_, chunk.rows,
                                             slopes || !chunk.gaps.empty(), on_lead);
  chunk.held_back = chunk.held_back.array() || outcome.held_back.array();
  if (predictor.drift) correct(job, predictor, *predictor.drift, chunk.rows, outcome);
  const std::vector<Index>& served = predictor.stack.targets().columns;
  fill_deviations.setZero(chunk.rows.rows(), size_of(served));
  for (Index j = 0; j < size_of(served) && !chunk.gaps.empty(); ++j) {
    const double limit = kDecisiveGap * error_scale(served[j]);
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
  Matrix predictions(X.rows(), outputs());
  if (fill_deviations) fill_deviations->resizeLike(predictions);
  for_each_chunk(X, execution, member_count(), report, [&](Job& job, Chunk& chunk) {
    const auto rows = Eigen::seqN(chunk.first, chunk.rows.rows());
    Matrix deviations;
    for (const Predictor& predictor : predictors_) {
      const std::vector<Index>& served = predictor.stack.targets().columns;
      predictions(rows, served) = evaluate(job, predictor, chunk, false, deviations).prediction;
      if (fill_deviations) (*fill_deviations)(rows, served) = deviations;
    }
  });
  return predictions;
}

Intervals FittedModel::predict_interval(const MatrixView& X, double coverage,
                                        const Execution& execution, Report* report) const {
  require(coverage > 0 && coverage < 1,
          "coverage must be a share between 0 and 1, both excluded, got ", coverage);
  Intervals intervals{Matrix(X.rows(), outputs()), Matrix(X.rows(), outputs())};
  const double normal = normal_multiple(coverage);
  const Index passes = member_count() + size_of(predictors_);
  for_each_chunk(X, execution, passes, report, [&](Job& job, Chunk& chunk) {
    const Index first = chunk.first;
    const MatrixView& rows = chunk.rows;
    for (const Predictor& predictor : predictors_) {
      const Targets& targets = predictor.stack.targets();
      const ErrorModel& errors = predictor.held_out();
      const Context context = lead_context(predictor);
      Matrix storage;
      Matrix deviations;
      const Outcome outcome = evaluate(job, predictor, chunk, false, deviations);
      const Vector expected = errors.expected_errors(
          job, context, context.view.see(rows, storage),
          predictor.drift ? outcome.uncorrected : outcome.prediction, outcome.spread);
      const std::vector<Correction> corrections =
          predictor.drift ? predictor.drift->corrections(rows, columns(), &errors, coverage)
                          : std::vector(rows.rows(), Correction{0, 0, errors.multiple(coverage)});
      for (Index i = 0; i < rows.rows(); ++i) {
        const double prediction = outcome.prediction(i, 0);
        const double deviation =
            std::hypot(deviations(i, 0), predictor.in_units(std::sqrt(corrections[i].variance)));
        const auto bound = [&](double side) {
          const double step = clamp_to_finite(predictor.in_units(corrections[i].multiple) *
                                              clamp_to_finite(expected[i]));
          const double own = clamp_to_finite(errors.bound(prediction, side * step)) - prediction;
          return clamp_to_finite(prediction + side * std::hypot(own, normal * deviation));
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
  const Index q = outputs();
  Matrix path(X.rows(), components * q);
  for_each_chunk(X, execution, size_of(predictors_), report, [&](Job& job, Chunk& chunk) {
    for (const Predictor& predictor : predictors_) {
      const Stack& stack = predictor.stack;
      const auto record = [&](Index i, Index /*fit*/, const Query& query) {
        Eigen::Map<Matrix>(&path(chunk.first + i, 0), components, q)(
            Eigen::indexing::all, stack.targets().columns) = query.estimates.predictions.matrix();
      };
      const Context context = lead_context(predictor);
      Matrix storage;
      solve_queries(job, stack.lead().source(context),
                    {{stack.lead_fit().locality, Request::up_to(components)}},
                    context.view.see(chunk.rows, storage), {}, [&] { return record; });
    }
  });
  return path;
}

}  // namespace localdr
