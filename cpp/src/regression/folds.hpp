#pragma once

#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "regression/training_rows.hpp"

namespace localdr {

/// A checked `CrossValidation` in terms of the stored rows, thinned to a bounded number of tests.
/// `cv` must outlive it.
class Folds {
 public:
  /// More would not change the stack's weights noticeably.
  static constexpr Index kMostTested = 600;

  Folds(const TrainingRows& rows, const CrossValidation& cv);

  Index size() const { return static_cast<Index>(labels_.size()); }
  std::vector<Index> training(Index fold) const;

  /// The tested rows, fold by fold. Those of `fold` are from `start(fold)` to `start(fold + 1)`.
  const std::vector<Index>& tested() const { return tested_; }
  Index start(Index fold) const { return starts_[fold]; }
  std::vector<Index> tested(Index fold) const {
    return {tested_.begin() + start(fold), tested_.begin() + start(fold + 1)};
  }

  /// The tested rows again cut into 2 to 10 runs, to cross-fit what is learnt from their errors.
  /// The result has each run's start, and then the end.
  std::vector<Index> runs() const;

 private:
  struct Test {
    Index label;
    Index row;
  };

  void label_rows(const TrainingRows& rows);
  void label_groups(const TrainingRows& rows);
  std::vector<Test> tests_of_splits(const TrainingRows& rows);
  std::vector<Index> stored(const IndexVector& arrivals) const;

  const CrossValidation& cv_;
  // Without splits, each stored row's fold. With them, each given row's place in store, or -1.
  std::vector<Index> label_of_row_;
  std::vector<Index> row_of_arrival_;
  std::vector<Index> labels_;
  std::vector<Index> starts_;
  std::vector<Index> tested_;
};

}  // namespace localdr
