#pragma once

#include "localdr/types.hpp"

namespace localdr {

/// An effect is real beyond this square of its size in standard errors.
constexpr double kClearEffect = 8;

/// Whether held-out errors follow a column that their model lacks: its values, their squares, or
/// their products with the predictions. It is one of so many `tests`. NaN in the column is a gap.
bool errors_follow(const Vector& errors, const Vector& predictions, const Vector& column,
                   Index tests);

}  // namespace localdr
