#pragma once

#include <cstdint>

#include "curves/rows/cloud.hpp"

namespace localdr::curves {

/// Checks the arguments of `resample`, and returns a weight for each row.
Vector weights_to_resample(const MatrixView& x, Index cols, Index n_resamples,
                           const VectorView& sample_weight);

/// The weights of one bootstrap sample: each is multiplied by the times that its row was drawn.
/// Only rows of positive weight are drawn. The result is the same on every platform.
Vector resampled_weights(const Vector& weights, std::uint64_t seed, Index resample);

/// Each value's rank, from 0 to 1. Equal values share their mean rank.
Vector unit_ranks(const Vector& values);

/// The ranks of `arcs`, turned to run the way that the `reference` ranks do. Those of a loop also
/// begin at the same place.
Vector ranks_turned_like(const Vector& arcs, const Vector& reference, bool closed);

}  // namespace localdr::curves
