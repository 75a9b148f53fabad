#pragma once

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// More samples of one batch would say little more about its errors.
constexpr Index kMostScored = 256;

/// Scores the model's rows from `first_row` on as one batch, and updates its models of drift.
void keep_score(FittedModel& model, Index first_row, const Execution& execution);

}  // namespace localdr
