// The training rows, each judged by the model without it.

#include <algorithm>
#include <cmath>

#include "regression/estimators/fitted_model.hpp"

namespace localdr {
namespace {

constexpr Index kMostReviewed = 5000;

double share_of(double value, double limit) { return value > 0 ? value / limit : 0; }

}  // namespace

Review FittedModel::review(const Execution& execution) const {
  RowOrder order(samples_);
  order.is_series = in_series_;
  std::vector<Index> rows = spread_sample(order.by_value, kMostReviewed);
  for (const Outlier& outlier : samples_.outliers) rows.push_back(samples_.row_of(outlier.row));
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());

  const Index n = size_of(rows);
  Job job(execution, n * size_of(predictors_));
  Review result{IndexVector(n), samples_.given_y.select(rows), Matrix::Constant(n, outputs(), kGap),
                Vector::Zero(n)};
  for (Index i = 0; i < n; ++i) result.rows[i] = samples_.arrivals[rows[i]];
  if (inputs_) {
    inputs_->largest_departures(samples_.as_given(rows), result.distances.data());
    for (double& distance : result.distances)
      distance = std::sqrt(share_of(distance, inputs_->distance_limit));
  }

  for (const Predictor& predictor : predictors_) {
    const Targets& targets = predictor.stack.targets();
    const Holdout plan(samples_, order, targets);
    if (plan.tested(1).empty()) continue;
    const auto record = [&](Index i, Index /*fit*/, const Query& query) {
      for (Index j = 0; j < targets.outputs(); ++j) {
        const double reference =
            classes_ ? targets.value(rows[i], j) : samples_.y.row(rows[i])[targets.columns[j]];
        result.errors(i, targets.columns[j]) = query.estimates.predictions(0, j) - reference;
      }
      if (!predictor.domain) return;
      const DomainLimits values = domain_values(query, 0);
      const DomainLimits& limits = predictor.domain->limits;
      result.distances[i] =
          std::max({result.distances[i], std::sqrt(share_of(values.t2, limits.t2)),
                    std::sqrt(share_of(values.q_residual, limits.q_residual)),
                    share_of(values.neighbor_distance, limits.neighbor_distance)});
    };
    const FitSource source = predictor.stack.lead().source(lead_context(predictor));
    LocalFit fit = predictor.stack.lead_fit();
    fit.request.diagnostics = true;
    solve_rows(job, source, {fit}, rows, plan.withholding(rows), [&] { return record; });

    // Where the whole stack was tested, its errors take the place of the lead's.
    if (!predictor.errors) continue;
    const ErrorModel& held_out = *predictor.errors;
    for (Index k = 0; k < size_of(held_out.tested()); ++k) {
      const Index row = held_out.tested()[k];
      const auto place = std::lower_bound(rows.begin(), rows.end(), row);
      if (place == rows.end() || *place != row) continue;
      result.errors(place - rows.begin(), targets.columns[0]) =
          held_out.errors()[k] * targets.scaling.units()[0];
    }
  }
  job.finish();
  return result;
}

}  // namespace localdr
