#pragma once

// The screen for the readings of the training rows.

#include "regression/screening/company.hpp"
#include "regression/screening/held_out_columns.hpp"

namespace localdr {

/// Turns the values that lie far outside the ordinary range of their column into open gaps. That
/// comes first, because they would spoil any model of the columns.
std::vector<Suspect> set_aside_far_readings(Samples& samples);

/// Finds faults that recur. A model of many rows has seen such a fault, and takes it for ordinary.
/// So this fits several models to a few rows each, of which some have not seen it.
struct FirstLook {
  FirstLook(const Samples& samples, const std::vector<Index>& rows);

  std::vector<Suspect> readings;
  /// For each row, whether it is unusual although no single reading is wrong.
  std::vector<bool> stands_apart;
};

/// Readings that the rest of their row contradicts.
std::vector<Suspect> contradicted_readings(const Samples& samples, const HeldOutColumns& held_out,
                                           const std::vector<double>& departures);

/// The entry for a row that is wrong as a whole. It names the reading that departs most.
Outlier whole_row_outlier(const Samples& samples, Index row, const InputModel& model);

/// Rows whose largest departure is beyond its limit, and far from every other row's.
std::vector<Suspect> wrong_rows(const Samples& samples, const HeldOutColumns& held_out,
                                const std::vector<double>& departures);

/// Keeps one entry for a row that is wrong as a whole, which it also is if most of its `columns`
/// are. Returns whether that changed the list.
bool merge_into_rows(std::vector<Suspect>& wrong, Index columns);

}  // namespace localdr
