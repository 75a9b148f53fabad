#pragma once

#include "regression/rows/training_set.hpp"

namespace localdr {

/// How far beyond the training rows a stack is trusted, in each direction of one view.
///
/// A fit divides by the variance of a direction, so a query that moves along one that hardly varied
/// gets a wild prediction. Every direction is trusted to a few times the reach of the rows. One
/// along which y changed by much more than a linear model's error is trusted that much further.
class Trust {
 public:
  /// `groups` has a number for each stored row, which replicates share.
  Trust(const TrainingSet& set, const std::vector<Index>& groups);
  Trust(const Record& record, const TrainingSet& set);
  Record record() const;

  /// Widens the limits to take in the rows from `first` on.
  void follow(const TrainingSet& set, Index first);

  /// A column that varies by itself is a direction of its own. For each such value that is beyond
  /// its limit, this gives the share of its offset that is trusted. It is empty if there are none.
  Matrix column_shares(const Scaling& scaling, const MatrixView& queries) const;
  /// The queries with only those shares of their offsets.
  Matrix pulled_in(const Scaling& scaling, const MatrixView& queries, const Matrix& shares) const;
  /// For each query and output, the share of its prediction that the principal directions bear out.
  Matrix shares(const Scaling& scaling, const MatrixView& queries) const;

 private:
  /// Gives `visit` the first row of each block of rows, and their offsets in scaled units.
  template <class Visit>
  void for_each_block(const Scaling& scaling, const MatrixView& rows, Visit visit) const;
  /// The size of each offset along each axis, and then the length of the rest. `scores` is
  /// workspace.
  void measure(const Table& offsets, Table& scores, Table& sizes) const;

  RowArray mean_;
  Table axes_;
  // The largest sizes in training, and the multiples of them that are trusted, or 0 for any. Along
  // the axes each output has its own.
  RowArray axis_reach_;
  Matrix axis_multiples_;
  RowArray column_reach_;
  RowArray column_multiples_;
};

}  // namespace localdr
