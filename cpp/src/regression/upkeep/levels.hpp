#pragma once

// What passes from a model in use to the one that is tuned in its place.

#include <optional>
#include <vector>

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// For each output that was corrected, its present level in scaled units.
using Levels = std::vector<std::optional<double>>;

/// Where the added rows show a drift that no input explains, old and new rows contradict each
/// other. It then corrects the working references in `all` to the present level.
Levels level_references(const FittedModel& model, Samples& all);

/// Gives a model that was tuned on `all` the drift that the `earlier` one had tracked.
void carry_over(const FittedModel& earlier, const Levels& levels, FittedModel& fresh);

}  // namespace localdr
