#pragma once

#include <map>

#include "regression/engine/query_worker.hpp"
#include "regression/tuning/global_fits.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// A larger count must beat a smaller one by more than rounding, or the choice would be arbitrary.
inline bool clearly_less(double error, double best) { return error < best * (1 - 1e-6) - 1e-18; }

/// The count with the least error, after a small price for each component, for fits on `rows` rows.
/// It tries small counts first, and larger ones while the best is in the last tenth of those tried.
Index best_count(
    const TrainingSet& set, Method method, Index rows,
    const std::function<std::vector<double>(const std::vector<Index>& counts)>& errors_for);

/// The held-out error of the method without a kernel, for each count. It uses up to `most_rows`.
/// `fits`, if given, receives each count's model in each fold.
using FoldFits = std::map<Index, LinearFit>;
std::vector<double> global_errors(Job& job, const TrainingSet& set, const ModelOptions& options,
                                  const Holdout& plan, const std::vector<Index>& counts,
                                  Index most_folds, Index most_rows,
                                  std::map<Index, FoldFits>* fits = nullptr);

/// The count with which the method without a kernel does best on held-out rows.
struct GlobalChoice {
  Index count = 1;
  double error = 0;
  /// By the first of the plan's folds that each did without.
  FoldFits fits;
};
GlobalChoice choose_global(Job& job, const TrainingSet& set, const ModelOptions& options,
                           const Holdout& plan);

/// The method on all rows.
LinearFit fit_global(const TrainingSet& set, const ModelOptions& options, ComponentLimit limit);

struct LocalChoice {
  Index count = 1;
  /// The share of each prediction that comes from the global model.
  double global_weight = 0;
};

/// What does best at up to `most_tested` rows of the plan. With a `global` model, local fits are
/// judged after falling back on it, and averaged with it.
LocalChoice choose_local(Job& job, FitSource source, const Locality& locality, const Holdout& plan,
                         Index most_tested, const GlobalChoice* global);

}  // namespace localdr
