#pragma once

#include "regression/tuning/plan.hpp"
#include "support/job.hpp"

namespace localdr {

/// Finds what ties rows to each other. It sets `samples.groups`: by the labels where rows have
/// them, and else by joining replicates. It also says what `order` means. Equal references are a
/// sign of replicates, but equal classes are not. The gaps must have been filled.
void find_relations(Job& job, Samples& samples, RowOrder& order);

}  // namespace localdr
