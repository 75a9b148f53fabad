#pragma once

#include <string>
#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// Columns of X that a model treats alike.
struct Block {
  /// A column is ignored if it has no values, or if it stands beside a spectrum and says nothing
  /// about y.
  enum class Kind { kSpectrum, kOther, kIgnored };

  Kind kind = Kind::kOther;
  /// Their places in X. Those of a spectrum are in order of wavelength.
  IndexVector columns;
};

/// For each `fitted` label, its place among the `given` ones, so that `X(Eigen::all, places)` has
/// the fitted order. Numbers in labels need agree only to rounding, as "850" and "850.0" do. Labels
/// that are 0, 1, 2 and so on are mere positions, and match any others.
///
/// If the labels are not the same, it throws std::invalid_argument, naming the first difference and
/// the table's `name`.
IndexVector match_columns(const std::vector<std::string>& fitted,
                          const std::vector<std::string>& given, const std::string& name = "X");

}  // namespace localdr
