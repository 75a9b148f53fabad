#pragma once

#include <vector>

#include "localdr/types.hpp"

namespace localdr {

constexpr Index kFewestChannels = 16;
/// A shorter curve may be the lags of a process tag.
constexpr Index kFewestSureChannels = 64;

/// Whether the rows are sampled curves, whose neighbouring columns share one unit.
bool is_spectrum(const MatrixView& rows);

/// A sample of rows in which to look for spectra. Gaps and a few wrong values do not mislead it.
class Profile {
 public:
  explicit Profile(const MatrixView& rows);

  bool is_spectrum(const std::vector<Index>& columns) const;
  /// The mean square step from each of the columns to the next, summed.
  double roughness(const std::vector<Index>& columns) const;
  /// It cuts a run of columns where it stops being one curve, and returns the pieces that are.
  std::vector<std::vector<Index>> spectra_in(const std::vector<Index>& columns) const;

 private:
  double mean_square_step(Index a, Index b) const;
  bool move_together(Index a, Index b) const;
  bool ends_at(const std::vector<Index>& columns, const std::vector<double>& steps, Index place,
               Index direction) const;

  // One row for each column, without its extremes. NaN is a gap.
  Matrix values_;
};

}  // namespace localdr
