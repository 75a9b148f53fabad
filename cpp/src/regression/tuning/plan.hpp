#pragma once

#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "neighbors/searcher.hpp"
#include "regression/rows/targets.hpp"
#include "regression/tuning/row_order.hpp"

namespace localdr {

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
  /// It covers the rows that `covers` accepts. In a series the folds are stretches of the rows.
  /// Otherwise the groups are sorted by y and dealt out in turn, so their order has no effect.
  /// The splits of `cv`, if it has any, take the place of both.
  Holdout(const Samples& samples, const RowOrder& order, const std::function<bool(Index)>& covers,
          const CrossValidation& cv = {});
  /// For the rows that are present in `targets`, and not yet forgotten.
  Holdout(const Samples& samples, const RowOrder& order, const Targets& targets,
          const CrossValidation& cv = {});

  /// The rows that the plan covers, in an order of its own.
  const std::vector<Index>& rows() const { return rows_; }
  /// Each stored row's group.
  const std::vector<Index>& groups() const { return group_of_row_; }

  /// Up to `most` rows to test, spread evenly. There are none if all rows are in one group.
  std::vector<Index> tested(Index most) const { return spread_sample(tests_, most); }
  /// Whether `row` may be a neighbour of `tested`: it is in another group, or in a series or under
  /// given splits, in another fold.
  bool informs(Index row, Index tested) const {
    return dealt_ ? group_of_row_[row] != group_of_row_[tested] : trains(fold_of_row_[tested], row);
  }
  /// The same as a filter, which `tested` and the plan must outlive.
  RowFilter withholding(const std::vector<Index>& tested) const;

  /// For models that must be refitted: neighbouring folds are merged if there are too many.
  FoldList folds(Index most_folds, Index most_tested) const;
  /// About `most` rows from which every fold can train, and those of a pool that one may train on.
  std::vector<Index> pool(const FoldList& list, Index most) const;
  std::vector<Index> training(const Fold& fold, const std::vector<Index>& pool) const;
  std::vector<Index> training(const Fold& fold) const { return training(fold, rows_); }

 private:
  void cut_into_folds(const std::vector<Index>& groups, Index folds);
  void follow_splits(const Samples& samples, const std::vector<Index>& groups,
                     const std::vector<Split>& splits);
  bool trains(Index fold, Index row) const {
    return trains_.empty() || fold < 0 ? fold_of_row_[row] != fold : trains_[fold][row];
  }

  std::vector<Index> rows_;
  std::vector<Index> tests_;
  Index fold_count_ = 0;
  std::vector<Index> fold_of_row_;
  // Where the groups are dealt out, a local fit need do without no more than a group.
  bool dealt_;
  std::vector<Index> group_of_row_;
  // Only for given splits: whether each trains on each row.
  std::vector<std::vector<bool>> trains_;
};

}  // namespace localdr
