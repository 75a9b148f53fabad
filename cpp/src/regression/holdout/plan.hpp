#pragma once

#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "neighbors/searcher.hpp"
#include "regression/rows/targets.hpp"

namespace localdr {

/// Up to `count` of the rows, one from each of equal stretches. Its place there is pseudo-random,
/// since a fixed stride could meet only one phase of rows that take turns.
std::vector<Index> spread_sample(const std::vector<Index>& rows, Index count);

/// Rows that are held out together: the plan's folds from `first` to before `end`.
struct Fold {
  Index first;
  Index end;
  std::vector<Index> tested;
  /// Where these rows start among the tested rows of all folds.
  Index start = 0;
};

struct FoldList {
  std::vector<Fold> folds;
  /// The rows of one fold after another.
  std::vector<Index> tested;
};

/// Who is held out with whom. Every choice that `fit` makes for some targets reads one plan.
class Holdout {
 public:
  enum class Layout {
    /// The folds are stretches of the rows as they came, which suits a time series too.
    kContiguous,
    /// The groups are sorted by y and dealt out in turn, so the order of the rows has no effect.
    kDealt,
  };

  /// The splits of `cv`, if it has any, take the place of its count and of the layout.
  Holdout(const Samples& samples, const Targets& targets, Layout layout,
          const CrossValidation& cv = {});

  /// The rows that the plan covers, in an order of its own.
  const std::vector<Index>& rows() const { return rows_; }

  /// Up to `most` rows to test, spread evenly. There are none if all rows are in one group.
  std::vector<Index> tested(Index most) const { return spread_sample(tests_, most); }
  /// For local fits at those rows, which need no refitting: each does without as little as is
  /// honest. `tested` and the plan must outlive the filter.
  RowFilter withholding(const std::vector<Index>& tested) const;

  /// For models that must be refitted: neighbouring folds are merged if there are too many.
  FoldList folds(Index most_folds, Index most_tested) const;
  std::vector<Index> training(const Fold& fold) const;

 private:
  void cut_into_folds(const Samples& samples, Layout layout, Index folds);
  void follow_splits(const Samples& samples, const std::vector<Split>& splits);
  bool trains(Index fold, Index row) const {
    return trains_.empty() ? fold_of_row_[row] != fold : trains_[fold][row];
  }

  std::vector<Index> rows_;
  std::vector<Index> tests_;
  Index fold_count_ = 0;
  std::vector<Index> fold_of_row_;
  // Only under the dealt layout, where a local fit need do without no more than a group.
  std::vector<Index> group_of_row_;
  // Only for given splits: whether each trains on each row.
  std::vector<std::vector<bool>> trains_;
};

}  // namespace localdr
