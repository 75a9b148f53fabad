#pragma once

// The PLS members that a family tries.

#include "regression/tuning/family.hpp"

namespace localdr {

void enter_global_pls(Family& family);
void enter_local_pls(Family& family);

/// For a stack in which no member that has weight can describe the queries.
std::shared_ptr<Member> weightless_lead(const Context& context, Index components);

/// Has the view build its search, and the products if they pay for so many queries.
void prepare_for_members(View& view, const Samples& samples, const Targets& targets,
                         Breadth breadth, Index queries);

}  // namespace localdr
