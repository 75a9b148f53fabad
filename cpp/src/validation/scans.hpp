#pragma once

#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// The rows of each sample, in order of their first. Without groups, each row is a sample.
std::vector<std::vector<Index>> scans_of_samples(const IndexVector& groups, Index rows);

/// Row numbers in rising order.
IndexVector sorted_rows(std::vector<Index> rows);

}  // namespace localdr
