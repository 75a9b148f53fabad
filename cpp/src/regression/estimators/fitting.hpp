#pragma once

// The two ways from samples to a fitted model.

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// One local member, as the options describe it. It chooses what they leave open.
std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution);

/// For each output, a weighted average of the members that did well on held-out rows.
std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution);

}  // namespace localdr
