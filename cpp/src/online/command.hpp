#pragma once

// The feed-forward command: the prediction as a controller should apply it.

#include "online/query.hpp"

namespace localdr::online {

/// Fades from the trusted context, or at first from 0, to the current one: see `Context::earned`.
void command(const Model& model, Query& query, SampleOut& out);

/// Credits the current context with a sample that it has just learned.
void earn(Model& model, double weight);

}  // namespace localdr::online
