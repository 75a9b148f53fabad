#pragma once

// Standard vectors, with the signed sizes and the views that Eigen works with.

#include <algorithm>
#include <numeric>
#include <vector>

#include "localdr/types.hpp"

namespace localdr {

template <class Item>
Index size_of(const std::vector<Item>& items) {
  return static_cast<Index>(items.size());
}

/// A list of numbers as an Eigen vector, from `first` on.
inline Eigen::Map<const Vector> as_vector(const std::vector<double>& values, Index first = 0) {
  return {values.data() + first, size_of(values) - first};
}

inline std::vector<double> as_list(const Vector& values) { return {values.begin(), values.end()}; }

/// 0, 1, …, count − 1
inline std::vector<Index> first_numbers(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The places of the values, from the least to the greatest. Equal ones keep their order.
template <class Values>
std::vector<Index> ranked(const Values& values) {
  std::vector<Index> order = first_numbers(static_cast<Index>(values.size()));
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] < values[b]; });
  return order;
}

}  // namespace localdr
