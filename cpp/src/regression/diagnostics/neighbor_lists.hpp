#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/engine/query_worker.hpp"

namespace localdr {

/// Each query's weighted neighbours, sorted, without fitting anything.
Neighbors list_neighbors(Job& job, const FitSource& source, const Locality& locality,
                         const MatrixView& queries, const Samples& samples);

}  // namespace localdr
