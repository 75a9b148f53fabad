#pragma once

#include "localdr/types.hpp"

namespace localdr {

/// The size that a variable with Student's distribution stays within with the chance `share`.
double student_multiple(double share, Index degrees_of_freedom);

}  // namespace localdr
