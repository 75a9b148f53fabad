#pragma once

#include <algorithm>
#include <vector>

#include "inputs/column_model.hpp"

namespace localdr {

/// The screen's models need only be rough, and must be quick. They use this many folds, and learn
/// or are calibrated on at most this many rows.
constexpr Index kScreenFolds = 4;
constexpr Index kMostScreenRows = 1000;

/// Enough rows that screening them is worth a thread.
inline Index screening_chunk(Index cols) {
  constexpr Index kValuesPerChunk = 1 << 15;
  return std::max(kValuesPerChunk / cols, 2 * kRowsInBlock);
}

/// A reading and what the rest of its row says about it.
struct Reading {
  Index column = 0;
  double expected = 0;
  /// How far it is from that, as a multiple of its column's limit.
  double size = 0;
};

/// What a fitted model knows of its raw inputs: how the columns vary together, and how far a right
/// reading departs from what the rest of its row predicts.
struct InputModel {
  /// No limit is below this many of a column's ordinary departures. Real spectra come near it.
  static constexpr double kLeastLimit = 15;

  static InputModel from(const Record& record, Index cols);
  Record record() const;

  /// The largest departure in each of some complete rows, as a multiple of its limit. If given,
  /// `distances` receives the rows' squared Mahalanobis distances, and `all` every departure.
  Vector largest_departures(const MatrixView& rows, double* distances = nullptr,
                            double* all = nullptr) const;
  /// The sizes of one row's departures. NaN is a gap, which has none.
  RowArray departures_of(const RowArray& row, double* distance = nullptr) const;

  /// The readings of a row that depart beyond their limits, if they are few, stand
  /// out from the others, and are determined by them. Any other unusual row has no wrong reading
  /// that can be named. NaN is a gap.
  std::vector<Reading> wrong_readings(const double* row) const;
  /// Judges one `value` by a row that has a gap in its column.
  Reading judge(const RowArray& row, Index column, double value) const;
  /// How many times larger than usual a prediction's error may be, for a row at this squared
  /// Mahalanobis distance.
  double allowance(double distance) const {
    return distance > usual_distance && usual_distance > 0 ? std::sqrt(distance / usual_distance)
                                                           : 1;
  }
  /// Widens the limits until a complete row that is known to be right lies well within them.
  void admit(const RowArray& row);

  ColumnModel columns;
  /// For each column: the inverse of its limit, or 0 if it has none.
  RowArray strictness;
  /// 1 for each column of which the others explain most of the variance.
  RowArray determined;
  /// Of the squared Mahalanobis distance.
  double distance_limit = 0;
  double usual_distance = 0;

 private:
  /// A reading that was taken out of its row, and the one that departed next most at the time.
  struct Taken {
    Index column;
    Index rival;
  };
  double distance_without(const double* row, const std::vector<Reading>& wrong) const;
  std::vector<Reading> standing_out(const double* row, const RowArray& rest,
                                    const std::vector<Taken>& taken, double remains) const;
};

/// Whether the others determine a column whose ordinary departures have this size.
bool is_determined(const ColumnModel& columns, Index column, double departure);

}  // namespace localdr
