#pragma once

#include "regression/classes/discriminant.hpp"
#include "regression/engine/query_worker.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// Measures each query's distance from the classes. Threads call `consume` at once.
void measure_classes(Job& job, const FitSource& source, const LocalFit& fit,
                     const MatrixView& queries, const RowFilter& filter,
                     const std::function<void(Index, const ClassDistances&)>& consume);

struct ClassChoice {
  Index count = 1;
  double sharpness = 1;
  /// The rows that were held out, their probabilities, and their `log_distance`.
  std::vector<Index> tested;
  Matrix probabilities;
  Vector distances;
};

/// The sharpness, and with `choose_count` the count, whose probabilities for held-out rows have the
/// least squared error.
ClassChoice choose_discriminant(Job& job, const FitSource& source, LocalFit fit, bool choose_count,
                                const Holdout& plan);

}  // namespace localdr
