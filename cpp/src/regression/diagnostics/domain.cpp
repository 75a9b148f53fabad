#include "regression/diagnostics/domain.hpp"

#include <algorithm>

namespace localdr {
namespace {

// Each of the three limits leaves out 1% of ordinary rows.
constexpr double kLimitQuantile = 0.99;
// When the components span all columns Q is rounding error, far below this share of the variance.
constexpr double kNegligibleResidual = 1e-14;

}  // namespace

Domain Domain::measure(Job& job, const FitSource& source, LocalFit fit, const Holdout& plan,
                       const std::vector<Index>& tested) {
  std::vector<DomainLimits> values(tested.size());
  std::vector<Index> iterations(tested.size() + 1);
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    values[i] = domain_values(query, 0);
    iterations[i] = query.estimates.iterations;
  };
  fit.request.diagnostics = true;
  solve_queries(job, source, {fit}, source.set.x.select(tested), plan.withholding(tested),
                [&] { return record; });

  Domain domain{{}, *std::max_element(iterations.begin(), iterations.end())};
  std::vector<double> column(tested.size());
  for (const auto field :
       {&DomainLimits::t2, &DomainLimits::q_residual, &DomainLimits::neighbor_distance}) {
    std::transform(values.begin(), values.end(), column.begin(), std::mem_fn(field));
    domain.limits.*field = quantile(column, kLimitQuantile);
  }
  const Scaling& scaling = source.set.x_scaling;
  const double variance = (scaling.spreads() * scaling.factors().row()).square().sum();
  domain.limits.q_residual = std::max(domain.limits.q_residual, kNegligibleResidual * variance);
  return domain;
}

Domain Domain::from(const Record& record) {
  return {{record.number("t2"), record.number("q_residual"), record.number("neighbor_distance")},
          record.integer("most_iterations", 0)};
}

Record Domain::record() const {
  Record record;
  record.set("t2", limits.t2).set("q_residual", limits.q_residual);
  return record.set("neighbor_distance", limits.neighbor_distance)
      .set("most_iterations", most_iterations);
}

bool Domain::holds(const Query& query, Index entry) const {
  const DomainLimits values = domain_values(query, entry);
  return values.t2 <= limits.t2 && values.q_residual <= limits.q_residual &&
         values.neighbor_distance <= query.neighborhood.tied_with(limits.neighbor_distance);
}

DomainLimits domain_values(const Query& query, Index entry) {
  return {clamp_to_finite(query.estimates.t2[entry]),
          clamp_to_finite(query.estimates.q_residuals[entry]),
          query.neighborhood.nearest_distance()};
}

DomainLimits in_users_units(const DomainLimits& values, const FitSource& source) {
  const double unit = source.set.x_scaling.common_unit();
  return {values.t2, clamp_to_finite(values.q_residual * unit * unit),
          clamp_to_finite(values.neighbor_distance * source.index.embedding().unit())};
}

}  // namespace localdr
