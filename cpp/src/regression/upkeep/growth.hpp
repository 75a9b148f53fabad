#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// Makes a model anew from all its rows.
using Derive = std::function<std::shared_ptr<FittedModel>(Samples)>;

/// Screens the `later` rows and adds them, in place unless the model is shared. When it is time to
/// derive everything again, it replaces the model; or without `derive` it returns false. If it
/// throws, the model is as it was.
bool add_rows(std::shared_ptr<FittedModel>& model, const Samples& later,
              std::optional<Index> max_samples, const Execution& execution, const Derive& derive);

}  // namespace localdr
