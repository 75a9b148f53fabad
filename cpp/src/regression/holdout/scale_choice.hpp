#pragma once

#include "regression/holdout/plan.hpp"
#include "support/job.hpp"

namespace localdr {

/// Whether to divide the columns by their standard deviations. The channels of a spectrum share one
/// unit, and scaling them magnifies those that are mostly noise. All other data is scaled.
/// There is a plan for each of the targets.
bool needs_scaling(Job& job, const Samples& samples, const std::vector<Targets>& targets,
                   const std::vector<Holdout>& plans);

}  // namespace localdr
