#pragma once

// Carrying rows from one instrument to another, from scans of some samples on both.

#include <string>
#include <vector>

#include "inputs/layout.hpp"

namespace localdr {

/// Rows of the old instrument, in the user's columns, as the new one would have measured them. Each
/// also gets a random part of what the pairs leave unexplained, so that a model of these rows
/// ignores that, and its held-out errors include it.
///
/// `scans` and `old_scans` hold the same samples in the same order. `layout` has the labels or
/// wavelengths of `scans`. A new column for which the old instrument has no counterpart is NaN.
Matrix transferred(const MatrixView& rows, const Layout& old_layout, const MatrixView& old_scans,
                   const Layout& layout, const MatrixView& scans);

}  // namespace localdr
