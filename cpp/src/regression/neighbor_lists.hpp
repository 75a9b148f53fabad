#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/query_worker.hpp"

namespace localdr {

/// Each query's weighted neighbours, sorted, without fitting anything.
Neighbors list_neighbors(Job& job, const Library& library, const Locality& locality,
                         const MatrixView& queries);

}  // namespace localdr
