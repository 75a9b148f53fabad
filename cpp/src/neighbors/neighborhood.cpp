#include "neighbors/neighborhood.hpp"

#include <algorithm>
#include <tuple>

#include "linalg/table.hpp"

namespace localdr {

void Neighborhood::keep_nearest(Index count, OrderStatistics& order) {
  if (size() <= count) return;
  const double limit = tied_with(order.smallest(distances.data(), size(), count - 1));
  Index kept = 0;
  for (Index i = 0; i < size(); ++i) {
    rows[kept] = rows[i];
    distances[kept] = distances[i];
    kept += distances[i] <= limit ? 1 : 0;
  }
  rows.resize(kept);
  distances.resize(kept);
}

void Neighborhood::sort(Index count) {
  std::vector<std::tuple<double, Index, double>> entries;
  entries.reserve(size());
  for (Index i = 0; i < size(); ++i) entries.emplace_back(distances[i], rows[i], weights[i]);
  std::partial_sort(entries.begin(), entries.begin() + std::min(count, size()), entries.end());
  for (Index i = 0; i < size(); ++i) std::tie(distances[i], rows[i], weights[i]) = entries[i];
}

double Neighborhood::nearest_distance() const {
  return ConstRow(distances.data(), size()).minCoeff();
}

Index Neighborhood::heaviest() const {
  const double largest = ConstRow(weights.data(), size()).maxCoeff();
  const auto found = std::find(weights.begin(), weights.end() - 1, largest);
  return rows[found - weights.begin()];
}

double Neighborhood::effective_sample_size() const {
  return 1 / squared_norm(weights.data(), size());
}

}  // namespace localdr
