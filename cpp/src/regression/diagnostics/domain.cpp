#include "regression/diagnostics/domain.hpp"

#include <algorithm>
#include <cmath>

#include "support/robust.hpp"

namespace localdr {
namespace {

// Each of the three limits leaves out this share of ordinary rows, and any that are wild.
constexpr double kShareLeftOut = 0.01;
// When the components span all columns Q is rounding error, far below this share of the variance.
constexpr double kNegligibleResidual = 1e-14;

}  // namespace

Domain Domain::measure(Job& job, const FitSource& source, LocalFit fit, const Holdout& plan,
                       const std::vector<Index>& tested, Index domains) {
  const Targets& targets = source.set.targets;
  Matrix errors(targets.outputs(), tested.size());
  std::vector<DomainLimits> values(tested.size());
  std::vector<Index> iterations(tested.size() + 1);
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    values[i] = domain_values(query, 0);
    iterations[i] = query.estimates.iterations;
    for (Index j = 0; j < errors.rows(); ++j) {
      errors(j, i) = std::abs(
          targets.difference(query.estimates.predictions(0, j), targets.value(tested[i], j), j));
    }
  };
  fit.request.diagnostics = true;
  solve_rows(job, source, {fit}, tested, plan.withholding(tested), [&] { return record; });

  Domain domain{{}, *std::max_element(iterations.begin(), iterations.end()), Vector(errors.rows())};
  for (Index j = 0; j < errors.rows(); ++j)
    domain.error_scales[j] = robust_scale(as_list(errors.row(j).transpose()));
  std::vector<double> column(tested.size());
  for (const auto field :
       {&DomainLimits::t2, &DomainLimits::q_residual, &DomainLimits::neighbor_distance}) {
    std::transform(values.begin(), values.end(), column.begin(), std::mem_fn(field));
    domain.limits.*field = std::min(
        quantile(column, 1 - kShareLeftOut / static_cast<double>(domains)), robust_limit(column));
  }
  const Scaling& scaling = source.set.x_scaling;
  const double variance = (scaling.spreads() * scaling.factors().row()).square().sum();
  domain.limits.q_residual = std::max(domain.limits.q_residual, kNegligibleResidual * variance);
  return domain;
}

Domain Domain::from(const Record& record, Index outputs) {
  return {{record.number("t2"), record.number("q_residual"), record.number("neighbor_distance")},
          record.integer("most_iterations", 0),
          record.has("error_scales") ? record.vector("error_scales", outputs) : Vector()};
}

Record Domain::record() const {
  Record record;
  if (error_scales.size() > 0) record.set("error_scales", error_scales);
  record.set("t2", limits.t2).set("q_residual", limits.q_residual);
  record.set("neighbor_distance", limits.neighbor_distance).set("most_iterations", most_iterations);
  return record;
}

std::string_view Domain::fault(const Query& query, Index entry) const {
  const DomainLimits values = domain_values(query, entry);
  if (values.neighbor_distance > query.neighborhood.tied_with(limits.neighbor_distance))
    return "no training row is near it";
  if (values.q_residual > limits.q_residual)
    return "it varies in a way that its neighbours do not (Q residual)";
  return values.t2 > limits.t2 ? "it lies beyond the range of its neighbours (Hotelling's T²)" : "";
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
