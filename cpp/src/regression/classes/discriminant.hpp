#pragma once

#include "regression/engine/direct_solver.hpp"

namespace localdr {

/// How near one query is to each class among its neighbours.
struct ClassDistances {
  std::vector<Index> classes;
  /// The logarithm of each class's share of the neighbours' weight.
  RowArray log_priors;
  /// A row for each requested count: squared Mahalanobis distances from the classes' means.
  Matrix distances;
  /// From the nearest rows, whatever their classes.
  double log_distance = 0;

  /// One for each of `classes`. A sharpness of 1 gives those of Gaussians with one covariance.
  RowArray probabilities(Index entry, double sharpness) const;
};

/// One thread's linear discriminant in the local scores of a regression on class indicators.
class Discriminant {
 public:
  Discriminant(const TrainingSet& set, const ModelOptions& options)
      : set_(set), solver_(set, options) {}

  void measure(const double* x, const Neighborhood& nearby, const Request& request,
               ClassDistances& out);

 private:
  void whiten_offsets(const LatentModel& model, const Neighborhood& nearby, const RowArray& priors);

  const TrainingSet set_;
  DirectSolver solver_;
  // For each neighbour: its class's place in the result. Then the neighbours less the query.
  std::vector<Index> places_;
  Table steps_;
  Table scores_;
  Table within_;
  // A column for each class: its mean score less the query's, in the deviations within classes.
  Table offsets_;
};

}  // namespace localdr
