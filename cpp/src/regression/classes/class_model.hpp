#pragma once

#include <optional>

#include "regression/classes/calibration.hpp"
#include "regression/stack/stack.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// What a classifier holds besides the regression on its indicators.
struct ClassModel {
  /// From the record of a whole model.
  static ClassModel from(const Record& record, const Samples& samples,
                         const std::vector<View>& views);
  void save(Record& record) const;

  /// Makes the calibration from the held-out `probabilities` of the `tested` rows.
  void calibrate(Job& job, const Samples& samples, std::vector<View>& views, const Holdout& plan,
                 const std::vector<Index>& tested, const Matrix& probabilities);

  /// Its scores are the logarithms of the probabilities, over the sharpness. Without it they come
  /// from the lead's local discriminant.
  std::optional<Stack> votes;
  /// Empty in a model from a version 1 file, whose probabilities are the fits of the indicators.
  std::optional<double> sharpness;
  /// Empty in a model from a file before version 3, and where no row could be held out.
  std::optional<Calibration> calibration;
};

/// One column a view: the logarithm of each query's mean distance to its few nearest stored rows.
/// The views must be prepared for search. It reports one unit of progress for each query and view.
Matrix log_distances(Job& job, const Samples& samples, const std::vector<View>& views,
                     const Targets& targets, const MatrixView& queries, const RowFilter& filter = {});

}  // namespace localdr
