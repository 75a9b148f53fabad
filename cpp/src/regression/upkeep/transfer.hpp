#pragma once

#include "regression/upkeep/growth.hpp"

namespace localdr {

/// A model for the new instrument. `derive` must use the labels and wavelengths of the scans, which
/// `with_columns_of` puts in some options.
std::shared_ptr<FittedModel> transfer_model(const FittedModel& model, const PairedScans& scans,
                                            const Derive& derive);

template <class Options>
Options with_columns_of(const PairedScans& scans, Options options) {
  if (scans.labels.empty() && scans.wavelengths.size() == 0) return options;
  options.labels = scans.labels;
  options.wavelengths = scans.wavelengths;
  return options;
}

}  // namespace localdr
