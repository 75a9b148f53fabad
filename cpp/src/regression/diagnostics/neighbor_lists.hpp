#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/engine/query_worker.hpp"

namespace localdr {

/// Writes each query's weighted neighbours, sorted, into the rows of `out` from `first` on.
/// `out` gets `rows` rows, and grows as wide as the longest list.
void list_neighbors(Job& job, const FitSource& source, const Locality& locality,
                    const MatrixView& queries, const Samples& samples, Index first, Index rows,
                    Neighbors& out);

}  // namespace localdr
