// What the model did at each query, and whether to trust it.

#include <algorithm>
#include <limits>

#include "regression/estimators/fitted_model.hpp"

namespace localdr {
namespace {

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
  result.in_domain.resize(rows);
  result.reason.resize(rows);
  result.contributions.setZero(rows, inputs);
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

Diagnosis FittedModel::diagnose(const MatrixView& X, const Execution& execution) const {
  const Index p = samples_.inputs();
  Diagnosis result = empty_diagnosis(X.rows(), p, outputs());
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
        if (predictor.domain && result.reason[first + i].empty())
          result.reason[first + i] = predictor.domain->fault(*answer.query, answer.entry);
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
    inspect_rows(job, chunk, result);
  });
  return result;
}

// The more specific a reason is, the earlier it comes.
void FittedModel::inspect_rows(Job& job, const Chunk& chunk, Diagnosis& result) const {
  const auto inspect = [&](Index begin, Index end) {
    const Vector departures =
        inputs_ ? inputs_->largest_departures(chunk.rows.middleRows(begin, end - begin),
                                              &result.global_distance[chunk.first + begin],
                                              &result.contributions(chunk.first + begin, 0))
                : Vector::Zero(end - begin);
    for (Index i = begin; i < end; ++i) {
      const Index row = chunk.first + i;
      std::string_view& reason = result.reason[row];
      if (!chunk.gaps.empty()) result.n_missing[row] = size_of(chunk.gaps[i]);
      if (chunk.uncertain[i]) {
        reason = "an input that matters is missing, and the others do not predict it";
      } else if (views_.front().scaling().moves_a_constant(chunk.rows.row(i).data())) {
        reason = "a column that was constant in training has another value";
      } else if (result.global_distance[row] > result.limits.global_distance) {
        reason = "the row as a whole is unlike the training rows";
      } else if (departures[i - begin] > 1) {
        reason = "a reading contradicts the rest of the row";
      } else if (chunk.held_back[i]) {
        reason = "it goes further in some direction than the training rows bear out";
      }
      result.in_domain[row] = reason.empty();
    }
  };
  parallel_for(job, chunk.rows.rows(), screening_chunk(chunk.rows.cols()), [&] { return inspect; });

  // A reading that was repaired still shows how far off it was.
  for (const Outlier& repair : chunk.repairs) {
    result.contributions(chunk.first + repair.row, repair.column) =
        clamp_to_finite((repair.value - repair.expected) / columns()->own_deviation(repair.column));
  }
}

}  // namespace localdr
