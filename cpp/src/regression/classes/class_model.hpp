#pragma once

#include <optional>

#include "regression/classes/calibration.hpp"
#include "regression/stack/stack.hpp"

namespace localdr {

/// What a classifier holds besides the regression on its indicators.
struct ClassModel {
  /// From the record of a whole model.
  static ClassModel from(const Record& record, const Samples& samples,
                         const std::vector<View>& views);
  void save(Record& record) const;

  /// Its scores are the logarithms of the probabilities, over the sharpness. Without it they come
  /// from the lead's local discriminant.
  std::optional<Stack> votes;
  /// Empty in a model from a version 1 file, whose probabilities are the fits of the indicators.
  std::optional<double> sharpness;
  /// Empty in a model from a file before version 3, and where no row could be held out.
  std::optional<Calibration> calibration;
};

}  // namespace localdr
