#pragma once

// Written by hand because Eigen has no solver for least squares over convex weights.

#include "linalg/table.hpp"

namespace localdr {

/// The weights, not negative and summing to 1, that minimise
///
///     ‖Σ wᵢ eᵢ‖² + ridge · Σ wᵢ² ‖eᵢ‖²
///
/// over the rows eᵢ of `errors`. The ridge, which must be positive, shares weight among rows that
/// do about equally well. A row shorter than `negligible` counts as that long.
/// The weights of a similar problem, as `start`, save steps.
RowArray convex_weights(const Table& errors, double ridge, double negligible,
                        const RowArray& start = {});

}  // namespace localdr
