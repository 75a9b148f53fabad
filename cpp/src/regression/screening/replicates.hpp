#pragma once

#include "regression/tuning/plan.hpp"
#include "support/job.hpp"

namespace localdr {

/// Finds what ties rows to each other. It sets `samples.groups`: by the labels where rows have
/// them, and else by joining replicates. It also sets `order.is_series`. Equal outputs are a sign
/// of replicates only with `use_outputs`. The gaps must have been filled.
void find_relations(Job& job, Samples& samples, RowOrder& order, bool use_outputs);

}  // namespace localdr
