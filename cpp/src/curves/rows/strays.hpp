#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include "curves/rows/distinct_rows.hpp"
#include "curves/rows/frame.hpp"
#include "io/record.hpp"

namespace localdr::curves {

/// The selection without the rows that are isolated in any of the blocks. A curve is a
/// least-squares fit and would make a detour to such a row, or start out wrong because of it.
/// A tail that thins out is not isolated, nor is a group whose size makes up for its distance.
Selection without_strays(std::initializer_list<const MatrixView*> blocks, Selection selection);

/// The same for clouds that hold the selected rows.
Selection without_strays(const Cloud& x, const Cloud& y, const Selection& selection);

/// The rows that a fit left out as isolated.
struct Strays {
  /// In rising order, with every copy of a repeated row.
  std::vector<Index> rows;
  /// The rows that the fit was given, or 0 if the model's file does not say.
  Index n_samples = 0;

  static Strays among(const DistinctRows& distinct, const Selection& kept);
  /// The distance from a fitted shape beyond which a query is far. No row of `kept` is, and every
  /// stray of x is that lies farther out than those.
  double far_distance(const MatrixView& x, const Frame& frame, const Cloud& kept,
                      const std::function<Vector(const Table&)>& squared_distances) const;

  Record record() const;
  static Strays from(const Record& record);
};

}  // namespace localdr::curves
