#pragma once

#include <optional>

#include "curves/reciprocal_fit.hpp"

namespace localdr::curves {

/// Fits reciprocal curves from several starts and returns the best. The blocks share their rows.
ReciprocalFit find_reciprocal_curves(const Cloud& x, const Cloud& y, std::optional<double> df,
                                     Stopping stopping, Job& job);

}  // namespace localdr::curves
