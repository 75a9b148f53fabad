#pragma once

#include <vector>

#include "regression/engine/linear_fit.hpp"
#include "regression/engine/weighted_pls.hpp"
#include "support/job.hpp"

namespace localdr {

/// The rows of a model without a kernel: all that are present, up to a limit.
Index most_global_rows(const Targets& targets);
Neighborhood global_rows(const Targets& targets, Index most = Record::kLargest);

/// A method on some rows, without a kernel.
struct GlobalFit {
  GlobalFit() = default;
  /// From a copy of the rows, to full precision. The counts rise.
  GlobalFit(const TrainingSet& set, const ModelOptions& options, const Neighborhood& rows,
            const std::vector<Index>& counts);

  /// For the count at this place. Its leading components are the fit with that many.
  const LatentModel& model(Index entry = 0) const {
    return models[std::min(entry, size_of(models) - 1)];
  }
  LinearFit linear(const TrainingSet& set, Index count, Index entry = 0) const {
    return {set, center, model(entry), count};
  }

  BlockCenter center;
  /// One for each count, unless one serves them all. A model may have only its rotations,
  /// output loadings and score variances.
  std::vector<LatentModel> models;
};

/// Fits a method to the training rows of several folds. With PLS they share each pass over the
/// rows. A fold's result does not depend on the others.
class FoldFitter {
 public:
  /// `pool` holds the rows of every fold, and must be the same whichever folds come together.
  FoldFitter(const TrainingSet& set, const ModelOptions& options, std::vector<Index> pool,
             std::vector<Neighborhood> folds);

  /// How many of so many folds each thread should take at once.
  static Index batch_size(const Job& job, const TrainingSet& set, Method method, Index folds,
                          Index components);

  Index size() const { return size_of(folds_); }
  /// `column_weights` has no rows, or one for each fold. A fit is then in the weighted scaling.
  std::vector<GlobalFit> fit(const std::vector<Index>& counts, const Table& column_weights = {});

 private:
  const TrainingSet set_;
  const ModelOptions options_;
  const std::vector<Neighborhood> folds_;
  ScaledRows rows_;
  WeightedPls together_;
};

}  // namespace localdr
