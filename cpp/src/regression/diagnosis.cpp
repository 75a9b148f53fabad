#include "regression/diagnosis.hpp"

#include <algorithm>
#include <cmath>

namespace localdr {
namespace {

// Each of the three limits leaves out 1% of ordinary rows.
constexpr double kLimitQuantile = 0.99;
// When the components span all columns Q is rounding error, far below this share of the variance.
constexpr double kNegligibleResidual = 1e-14;

}  // namespace

void DomainSample::add(Job& job, const Library& library, const Locality& locality, Request request,
                       const MatrixView& queries, const Index* left_out) {
  const std::size_t first = t2_.size();
  for (auto* values : {&t2_, &q_residuals_, &distances_}) values->resize(first + queries.rows());
  iterations_.resize(t2_.size());
  request.diagnostics = true;
  const auto record = [&](Index i, const Query& query) {
    t2_[first + i] = finite(query.estimates.t2[0]);
    q_residuals_[first + i] = finite(query.estimates.q_residuals[0]);
    distances_[first + i] = query.neighborhood.nearest_distance();
    iterations_[first + i] = query.estimates.iterations;
  };
  solve_queries(job, library, locality, request, queries, [&] { return record; }, left_out);
}

Domain DomainSample::domain(const TrainingSet& set) const {
  const double variance = (set.x_scaling.spreads() * set.x_scaling.factors().row()).square().sum();
  Domain result;
  result.limits = {quantile(t2_, kLimitQuantile),
                   std::max(quantile(q_residuals_, kLimitQuantile), kNegligibleResidual * variance),
                   quantile(distances_, kLimitQuantile)};
  result.most_iterations = *std::max_element(iterations_.begin(), iterations_.end());
  return result;
}

Domain::Domain(Reader& reader)
    : limits{reader.number(), reader.number(), reader.number()},
      most_iterations(reader.integer(0)) {}

void Domain::write(Writer& writer) const {
  for (const double limit : {limits.t2, limits.q_residual, limits.neighbor_distance})
    writer.number(limit);
  writer.integer(most_iterations);
}

DiagnosisBuilder::DiagnosisBuilder(const Library& library, const Domain& domain, Index queries)
    : library_(library), limits_(domain.limits) {
  const Index q = library.set.outputs();
  result_.prediction.setZero(queries, q);
  result_.coef.setZero(queries, q * library.set.inputs());
  result_.intercept.resize(queries, q);
  result_.n_components.resize(queries);
  for (Vector* column : {&result_.effective_sample_size, &result_.t2, &result_.q_residual,
                         &result_.neighbor_distance, &result_.local_share}) {
    column->resize(queries);
  }
  result_.in_domain.resize(queries);
  result_.limits = in_users_units(limits_);
}

double* DiagnosisBuilder::slopes(Index row) { return &result_.coef(row, 0); }

DomainLimits DiagnosisBuilder::in_users_units(const DomainLimits& values) const {
  const double unit = library_.set.x_scaling.common_unit();
  return {finite(values.t2), finite(values.q_residual * unit * unit),
          finite(values.neighbor_distance * library_.index.embedding().unit())};
}

void DiagnosisBuilder::describe_row(Index row, const Query& query, Index i, double local_share) {
  const DomainLimits values{query.estimates.t2[i], query.estimates.q_residuals[i],
                            query.neighborhood.nearest_distance()};
  const DomainLimits shown = in_users_units(values);
  result_.n_components[row] = query.estimates.components[i];
  result_.effective_sample_size[row] = query.neighborhood.effective_sample_size();
  result_.t2[row] = shown.t2;
  result_.q_residual[row] = shown.q_residual;
  result_.neighbor_distance[row] = shown.neighbor_distance;
  result_.local_share[row] = local_share;
  result_.in_domain[row] =
      values.t2 <= limits_.t2 && values.q_residual <= limits_.q_residual &&
      values.neighbor_distance <= query.neighborhood.tied_with(limits_.neighbor_distance);
}

void DiagnosisBuilder::finish_row(Index row, const double* x) {
  const TrainingSet& set = library_.set;
  for (Index j = 0; j < set.outputs(); ++j) {
    double* coef = slopes(row) + j * set.inputs();
    set.to_original_units(j, Row(coef, set.inputs()));
    result_.intercept(row, j) = result_.prediction(row, j) - dot(coef, x, set.inputs());
  }
}

}  // namespace localdr
