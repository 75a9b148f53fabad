#pragma once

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

/// The rows that a fit left out as isolated.
struct Strays {
  /// In rising order, with every copy of a repeated row.
  std::vector<Index> rows;
  /// The rows that the fit was given, or 0 if the model's file does not say.
  Index n_samples = 0;

  static Strays among(const DistinctRows& distinct, const Selection& kept);

  Record record() const;
  static Strays from(const Record& record);
};

/// The distance from a fitted shape beyond which a query is far, given the squared distances of the
/// training rows. No kept row is far, and every stray is that lies farther out than those.
double far_distance_of(const Cloud& kept, const Vector& kept_squares, const Vector& stray_squares);

}  // namespace localdr::curves
