#pragma once

#include <optional>

#include "curves/reciprocal/reciprocal_fit.hpp"

namespace localdr::curves {

/// Enough rounds to tell a good start from a bad one, or to refine a curve on more rows.
constexpr Index kDraftRounds = 12;

/// Fits reciprocal curves from several starts and returns the best. The blocks share their rows.
ReciprocalFit find_reciprocal_curves(const Cloud& x, const Cloud& y, std::optional<double> df,
                                     Stopping stopping, Job& job);

}  // namespace localdr::curves
