#pragma once

#include "regression/training_rows.hpp"
#include "support/job.hpp"

namespace localdr {

/// Whether to divide the columns by their standard deviations. The channels of a spectrum share one
/// unit, and scaling them magnifies those that are mostly noise. All other data is scaled.
bool needs_scaling(Job& job, const TrainingRows& rows);

}  // namespace localdr
