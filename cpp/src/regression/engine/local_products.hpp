#pragma once

#include "regression/engine/estimates.hpp"

namespace localdr {

/// The inner products among one query's neighbours, for a library that is too large to store them
/// all or that has grown. It holds what `ProductCache` does, around the heaviest neighbour.
struct LocalProducts {
  /// Whether finding these and fitting from them is quicker than fitting from the rows.
  static bool pay_off(Index neighbors, Index inputs, Index outputs, Index components);

  void find(const TrainingSet& set, const Query& query);

  Table axes;
  Table leading;
  Table rests;
  /// Only the lower triangle of blocks.
  Table gram;
  /// The query, split as the rows are.
  Table point;
  Table point_leading;
  double mean_square = 0;
  /// The neighbourhood's rounding error is no longer than this.
  double rounding = 0;

 private:
  Table workspace_;
};

}  // namespace localdr
