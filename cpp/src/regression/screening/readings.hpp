#pragma once

// The screen for the readings of the training rows.

#include "regression/screening/company.hpp"
#include "regression/screening/held_out_columns.hpp"

namespace localdr {

/// Turns the values that lie far outside the ordinary range of their column into open gaps. No
/// model that had seen them could judge the others, so they are the first suspects.
std::vector<Suspect> set_aside_far_readings(Samples& samples);

/// Readings that the rest of their row contradicts by at least half of their limit. Faults that are
/// alike hide each other in part, until they are all kept out of the models.
std::vector<Suspect> doubtful_readings(const Samples& samples, const HeldOutColumns& held_out,
                                       const std::vector<double>& departures);

/// Rows whose largest departure is beyond its limit, and far from every other row's.
std::vector<Suspect> wrong_rows(const Samples& samples, const HeldOutColumns& held_out,
                                const std::vector<double>& departures);

/// Keeps one entry for a row that is wrong as a whole, which it also is if most of its `columns`
/// are. Returns whether that changed the list.
bool merge_into_rows(std::vector<Suspect>& wrong, Index columns);

}  // namespace localdr
