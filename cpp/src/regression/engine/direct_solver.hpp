#pragma once

#include <memory>

#include "models/moment_pls.hpp"
#include "regression/engine/estimates.hpp"
#include "regression/engine/linear_fit.hpp"

namespace localdr {

/// Fits any method to a copy of the rows that take part. It is the path that is always right, and
/// the one that the shortcuts fall back on.
class DirectSolver {
 public:
  DirectSolver(const TrainingSet& set, const ModelOptions& options);

  void solve(Query& query, const Request& request);

  /// For a model without a query: `prepare`, then any of the calls below it.
  /// With `outputs` it fits only those, and only `latent_model` may follow.
  void prepare(const Neighborhood& neighborhood, ComponentLimit limit,
               const std::vector<Index>& outputs = {});
  /// The same to about nine digits, which can be quicker. `describe` may not follow.
  void prepare_quickly(const Neighborhood& neighborhood, ComponentLimit limit,
                       const std::vector<Index>& outputs = {});
  const LatentModel& latent_model(Index count) {
    return from_moments_ ? moments_.model() : method_->model(count);
  }
  const BlockCenter& center() const { return center_; }
  bool nested() const { return method_->nested(); }
  LinearFit linear_fit(Index count) { return {set_, center_, latent_model(count), count}; }
  /// With all the components that `prepare` allowed.
  LocalModel describe(const Neighborhood& neighborhood);

 private:
  bool fit_without_deflating(ComponentLimit limit);
  Vector variable_importance(const LatentModel& model) const;
  FactorSummary in_original_units(FactorSummary summary) const;

  const TrainingSet set_;
  const Method kind_;
  std::unique_ptr<LocalMethod> method_;
  WeightedBlock block_;
  BlockCenter center_;
  Projector projector_;
  MomentPls moments_;
  bool from_moments_ = false;
  Table product_;
};

}  // namespace localdr
