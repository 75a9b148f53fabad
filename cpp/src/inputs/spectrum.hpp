#pragma once

#include "localdr/types.hpp"

namespace localdr {

/// Whether complete rows are sampled curves, such as spectra. A thousand rows are enough.
bool is_spectrum(const MatrixView& rows);

}  // namespace localdr
