#pragma once

#include <optional>

#include "curves/reciprocal/reciprocal_fit.hpp"

namespace localdr::curves {

/// How reciprocal curves do on rows that their fit did not see.
struct HeldOut {
  /// Of the two indices.
  double correlation;
  /// The squared errors of the predicted Y, summed with the rows' weights.
  double y_error;
};

/// Searches for curves with these df without each fold. Gives nothing if there are fewer rows than
/// folds.
std::optional<HeldOut> cross_validate(const Cloud& x, const Cloud& y, double df, Stopping stopping,
                                      Job& job);

}  // namespace localdr::curves
