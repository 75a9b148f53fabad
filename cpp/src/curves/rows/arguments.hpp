#pragma once

// Checks of the arguments that curves and trees share.

#include <optional>

#include "curves/rows/frame.hpp"

namespace localdr::curves {

void validate_iteration(std::optional<double> df, Index max_iter, double tol);

void require_rows_for_curve(const MatrixView& x);

/// `start` with one point a row. A single column of `cols` values is one point too.
std::optional<Matrix> checked_start(std::optional<Matrix> start, Index cols);

/// The same in a frame.
std::optional<Table> enter_start(const std::optional<Matrix>& start, const Frame& frame);

}  // namespace localdr::curves
