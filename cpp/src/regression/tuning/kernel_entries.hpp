#pragma once

#include "regression/tuning/family.hpp"

namespace localdr {

/// Kernel members on the view itself and on metrics that are learnt from it.
void enter_kernels(Family& family);

}  // namespace localdr
