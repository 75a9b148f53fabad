#pragma once

#include <vector>

#include "regression/folds.hpp"
#include "regression/stack_library.hpp"

namespace localdr {

/// How every candidate did on one output's tested rows, from folds that had not seen them.
/// The tables have a column for each tested row, and errors are in the output's working units.
struct Trials {
  /// A row for each count, from 1.
  Table global_errors;
  /// A row for each candidate member and count: its bare error, and the query's T² per component.
  Table local_errors;
  Table remoteness;
  /// The tested rows' own weights, summing to 1.
  std::vector<double> weights;

  Index components() const { return global_errors.rows(); }
  double mean_square(const double* errors) const;
};

/// Refits everything, the scaling and the metrics too, in every fold. `outputs` has a set for each
/// output. It reports one unit of progress for each tested row and output.
std::vector<Trials> run_trials(Job& job, const std::vector<TrainingSet>& outputs, bool scale,
                               const Folds& folds);

}  // namespace localdr
