#pragma once

// Between the columns as the user gave them and the working ones.

#include <string>
#include <vector>

#include "regression/rows/samples.hpp"

namespace localdr {

/// The inputs of the live rows as they were given: in the user's columns, with their gaps and wrong
/// readings.
Matrix given_inputs(const Samples& samples);

/// The spectra and the empty columns among the samples' inputs.
Layout find_layout(const Samples& samples, std::vector<std::string> labels, Vector wavelengths);

/// Puts samples that have no retired rows into another layout, and takes back what was set aside.
void arrange(Samples& samples, std::shared_ptr<const Layout> layout);
inline void arrange(Samples& samples, Layout layout) {
  arrange(samples, std::make_shared<const Layout>(std::move(layout)));
}

/// Gives such samples other inputs, in the user's columns.
void replace_inputs(Samples& samples, const MatrixView& X, std::shared_ptr<const Layout> layout);

}  // namespace localdr
