#pragma once

// The members that are tried for classes. Each gives a score for every class.

#include "regression/tuning/family.hpp"

namespace localdr {

/// Global discriminants in PLS scores, kernel models in those scores and in the view itself, and
/// unless the family is narrow, local discriminants.
void enter_discriminants(Family& family);

}  // namespace localdr
