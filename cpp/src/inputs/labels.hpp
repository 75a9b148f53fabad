#pragma once

#include <string>
#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// What some column labels say. Those that differ only in one number are a *family*, such as
/// "850 nm" and "852 nm", or "TI0" and "TI1".
struct Labels {
  explicit Labels(const std::vector<std::string>& texts);

  /// For each label: its number or NaN, and the rest of it. Where it has several numbers, the
  /// longest counts.
  Vector numbers;
  std::vector<std::string> patterns;

  /// Whether a label is a number and nothing else.
  bool is_plain(Index label) const;
  /// The labels of each family, in their given order.
  std::vector<std::vector<Index>> families() const;
  /// Whether a family's numbers only count its labels, from 0 or 1.
  bool counts(const std::vector<Index>& family) const;
  /// Whether they are the 0, 1, 2 and so on that a frame gets by default.
  bool are_positions() const;
};

/// For each `wanted` label, its place among the `given` ones, or −1.
std::vector<Index> find_labels(const Labels& wanted, const Labels& given);

}  // namespace localdr
