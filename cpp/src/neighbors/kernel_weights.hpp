#pragma once

#include <optional>

#include "localdr/options.hpp"
#include "neighbors/neighborhood.hpp"

namespace localdr {

/// Sets the weights from the distances, up to a common factor. At least one is positive.
/// A Gaussian `bandwidth` is in the units of the distances.
void set_kernel_weights(Kernel kernel, std::optional<double> bandwidth, Neighborhood& neighborhood,
                        OrderStatistics& order);

}  // namespace localdr
