#pragma once

// The screen for the readings of the training rows.

#include "regression/screening/company.hpp"
#include "regression/screening/held_out_columns.hpp"

namespace localdr {

/// Turns the values that lie far outside the ordinary range of their column into open gaps. No
/// model that had seen them could judge the others, so they are the first suspects.
std::vector<Suspect> set_aside_far_readings(Samples& samples);

/// What stands out to small models of a few rows. A model of many has seen every fault that recurs,
/// and takes it for ordinary. Of several small ones, some have not.
struct FirstLook {
  FirstLook(const Samples& samples, const std::vector<Index>& rows);

  std::vector<Suspect> readings;
  /// For each row, whether it stands apart with no reading to blame.
  std::vector<bool> stands_apart;
};

/// Readings that the rest of their row contradicts.
std::vector<Suspect> contradicted_readings(const Samples& samples, const HeldOutColumns& held_out,
                                           const std::vector<double>& departures);

/// It names the reading that departs most.
Outlier whole_row_outlier(const Samples& samples, Index row, const InputModel& model);

/// Rows whose largest departure is beyond its limit, and far from every other row's.
std::vector<Suspect> wrong_rows(const Samples& samples, const HeldOutColumns& held_out,
                                const std::vector<double>& departures);

/// Keeps one entry for a row that is wrong as a whole, which it also is if most of its `columns`
/// are. Returns whether that changed the list.
bool merge_into_rows(std::vector<Suspect>& wrong, Index columns);

}  // namespace localdr
