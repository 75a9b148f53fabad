#pragma once

// The two ways from samples to a fitted model.

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// For outputs that are class indicators: given the member's fit, it returns the count to use.
using ClassSearch = std::function<Index(Job&, const FitSource&, const LocalFit&, const Holdout&)>;

/// One local member, as the options describe it. It chooses what they leave open.
std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution,
                                       const ClassSearch& search_classes = {});

/// For each output, a weighted average of the members that did well on held-out rows.
/// When it tunes `again`, a group that has come to fill the library is held out in stretches.
std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution,
                                         bool again);

}  // namespace localdr
