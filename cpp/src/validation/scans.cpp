#include "validation/scans.hpp"

#include <unordered_map>

#include "support/lists.hpp"
#include "support/validation.hpp"

namespace localdr {

std::vector<std::vector<Index>> scans_of_samples(const IndexVector& groups, Index rows) {
  require(groups.size() == 0 || groups.size() == rows,
          "groups must have one entry for each of the ", rows, " rows, got ", groups.size());
  std::vector<std::vector<Index>> samples;
  std::unordered_map<Index, Index> places;
  for (Index row = 0; row < rows; ++row) {
    const auto [entry, is_new] =
        places.emplace(groups.size() > 0 ? groups[row] : row, samples.size());
    (is_new ? samples.emplace_back() : samples[entry->second]).push_back(row);
  }
  return samples;
}

IndexVector sorted_rows(std::vector<Index> rows) {
  std::sort(rows.begin(), rows.end());
  return Eigen::Map<const IndexVector>(rows.data(), size_of(rows));
}

}  // namespace localdr
