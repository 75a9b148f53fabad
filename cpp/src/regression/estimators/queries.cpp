// What a fitted model answers.

#include <algorithm>

#include "regression/diagnostics/neighbor_lists.hpp"
#include "regression/estimators/fitted_model.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Queries are taken this many values at a time, which bounds the memory for their sums.
constexpr Index kValuesAtOnce = 1 << 21;
constexpr Index kFewestRowsAtOnce = 256;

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
  result.in_domain.setConstant(rows, true);
  return result;
}

void describe_lead(const Answer& answer, const FitSource& source, Index row, Diagnosis& result) {
  const Query& query = *answer.query;
  const DomainLimits values = in_users_units(domain_values(query, answer.entry), source);
  result.n_components[row] = query.estimates.components[answer.entry];
  result.effective_sample_size[row] = query.neighborhood.effective_sample_size();
  result.t2[row] = values.t2;
  result.q_residual[row] = values.q_residual;
  result.neighbor_distance[row] = values.neighbor_distance;
  result.local_share[row] = answer.local_share;
}

}  // namespace

Context FittedModel::lead_context(const Predictor& predictor) const {
  return {samples_, views_[predictor.stack.lead().view], predictor.stack.targets()};
}

Index FittedModel::member_count() const {
  Index count = 0;
  for (const Predictor& predictor : predictors_) count += size_of(predictor.stack.members());
  return count;
}

void FittedModel::for_each_chunk(
    const MatrixView& X, const Execution& execution, Index passes, Report* report,
    const std::function<void(Job&, Index, const MatrixView&)>& visit) const {
  require_queries(X, samples_.inputs(), "X");
  Job job(execution, passes * X.rows());
  Report noticed;
  const Index step = std::max(kValuesAtOnce / (X.cols() + samples_.outputs()), kFewestRowsAtOnce);
  for (Index first = 0; first < X.rows(); first += step) {
    const MatrixView rows = X.middleRows(first, std::min(step, X.rows() - first));
    visit(job, first, rows);
    if (report) noticed.far_rows += extent_.count_far_rows(job, rows);
  }
  if (report) *report = noticed;
  job.finish();
}

Matrix FittedModel::predict(const MatrixView& X, const Execution& execution, Report* report) const {
  Matrix predictions(X.rows(), samples_.outputs());
  for_each_chunk(X, execution, member_count(), report,
                 [&](Job& job, Index first, const MatrixView& rows) {
                   for (const Predictor& predictor : predictors_) {
                     const Stack& stack = predictor.stack;
                     predictions(Eigen::seqN(first, rows.rows()), stack.targets().columns) =
                         stack.evaluate(job, samples_, views_, rows, false).prediction;
                   }
                 });
  return predictions;
}

Intervals FittedModel::predict_interval(const MatrixView& X, double coverage,
                                        const Execution& execution, Report* report) const {
  require(coverage > 0 && coverage < 1,
          "coverage must be a share between 0 and 1, both excluded, got ", coverage);
  Intervals intervals{Matrix(X.rows(), samples_.outputs()), Matrix(X.rows(), samples_.outputs())};
  const Index passes = member_count() + size_of(predictors_);
  for_each_chunk(X, execution, passes, report, [&](Job& job, Index first, const MatrixView& rows) {
    for (const Predictor& predictor : predictors_) {
      const Targets& targets = predictor.stack.targets();
      const ErrorModel& errors =
          predictor.errors.value();  // NOLINT(bugprone-unchecked-optional-access)
      const Outcome outcome = predictor.stack.evaluate(job, samples_, views_, rows, false);
      const Vector expected = errors.expected_errors(job, lead_context(predictor), rows,
                                                     outcome.prediction, outcome.spread);
      const double multiple =
          clamp_to_finite(errors.multiple(coverage) * targets.scaling.units()[0]);
      for (Index i = 0; i < rows.rows(); ++i) {
        const double half_width = multiple * clamp_to_finite(expected[i]);
        intervals.lower(first + i, targets.columns[0]) =
            clamp_to_finite(outcome.prediction(i, 0) - half_width);
        intervals.upper(first + i, targets.columns[0]) =
            clamp_to_finite(outcome.prediction(i, 0) + half_width);
      }
    }
  });
  return intervals;
}

Matrix FittedModel::predict_path(const MatrixView& X, Index components, const Execution& execution,
                                 Report* report) const {
  const Index q = samples_.outputs();
  Matrix path(X.rows(), components * q);
  for_each_chunk(X, execution, size_of(predictors_), report,
                 [&](Job& job, Index first, const MatrixView& rows) {
                   for (const Predictor& predictor : predictors_) {
                     const Stack& stack = predictor.stack;
                     const auto record = [&](Index i, Index /*fit*/, const Query& query) {
                       Eigen::Map<Matrix>(&path(first + i, 0), components, q)(
                           Eigen::indexing::all, stack.targets().columns) =
                           query.estimates.predictions.matrix();
                     };
                     solve_queries(job, stack.lead().source(lead_context(predictor)),
                                   {{stack.lead_fit().locality, Request::up_to(components)}}, rows,
                                   {}, [&] { return record; });
                   }
                 });
  return path;
}

Diagnosis FittedModel::diagnose(const MatrixView& X, const Execution& execution) const {
  const Index p = samples_.inputs();
  require_queries(X, p, "X");
  Diagnosis result = empty_diagnosis(X.rows(), p, samples_.outputs());
  const Predictor& shown = leading();
  const FitSource source = shown.stack.lead().source(lead_context(shown));
  result.limits = in_users_units(shown.domain.value_or(Domain()).limits, source);

  for_each_chunk(
      X, execution, member_count(), nullptr, [&](Job& job, Index first, const MatrixView& rows) {
        for (const Predictor& predictor : predictors_) {
          const auto on_lead = [&](Index i, const Answer& answer) {
            if (&predictor == &shown) describe_lead(answer, source, first + i, result);
            if (predictor.domain && !predictor.domain->holds(*answer.query, answer.entry))
              result.in_domain[first + i] = false;
          };
          const Outcome outcome =
              predictor.stack.evaluate(job, samples_, views_, rows, true, on_lead);
          for (Index j = 0; j < outcome.prediction.cols(); ++j) {
            const Index output = predictor.stack.targets().columns[j];
            result.coef.block(first, output * p, rows.rows(), p) =
                outcome.coef.middleCols(j * p, p);
            for (Index i = 0; i < rows.rows(); ++i) {
              result.prediction(first + i, output) = outcome.prediction(i, j);
              result.intercept(first + i, output) =
                  outcome.prediction(i, j) - dot(&outcome.coef(i, j * p), rows.row(i).data(), p);
            }
          }
        }
      });
  return result;
}

// The lead's bare model, with the whole stack's coefficients.
LocalModel FittedModel::local_model(const VectorView& x, const Execution& execution) const {
  const Eigen::Map<const Matrix> point(x.data(), 1, x.size());
  require_queries(point, samples_.inputs(), "x");
  const Diagnosis whole = diagnose(point, execution);

  const Stack& stack = leading().stack;
  const FitSource source = stack.lead().source(lead_context(leading()));
  const LocalFit fit = stack.lead_fit();
  LocalModel result;
  Job job(execution, 1);
  weigh_queries(job, source, fit.locality, point, {},
                [&](Index /*row*/, const Neighborhood& nearby) {
                  DirectSolver solver(source.set, source.model);
                  solver.prepare(nearby, fit.request.limit());
                  result = solver.describe(nearby);
                });
  result.coef = Eigen::Map<const Matrix>(whole.coef.data(), samples_.outputs(), x.size());
  result.intercept = whole.intercept.transpose();
  result.center_prediction =
      whole.prediction.transpose() + result.coef.lazyProduct(Vector(result.center - x));
  job.finish();
  return result;
}

Neighbors FittedModel::kneighbors(const MatrixView& X, const Execution& execution) const {
  require_queries(X, samples_.inputs(), "X");
  const Stack& stack = leading().stack;
  Job job(execution, X.rows());
  Neighbors neighbors = list_neighbors(job, stack.lead().source(lead_context(leading())),
                                       stack.lead_fit().locality, X, samples_);
  job.finish();
  return neighbors;
}

}  // namespace localdr
