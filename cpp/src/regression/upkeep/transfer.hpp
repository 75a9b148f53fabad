#pragma once

#include "regression/upkeep/growth.hpp"

namespace localdr {

/// A model for the new instrument. `derive` must use the labels and wavelengths of the scans, which
/// `with_columns_of` puts in some options.
std::shared_ptr<FittedModel> transfer_model(const FittedModel& model, const PairedScans& scans,
                                            const Derive& derive);

/// Refuses steps that choose columns by position, which would now be others.
void require_no_positions(const std::optional<std::vector<Step>>& steps);

template <class Options>
Options with_columns_of(const PairedScans& scans, Options options) {
  if (scans.labels.empty() && scans.wavelengths.size() == 0) return options;
  if (scans.labels.empty() ||
      scans.labels != (options.labels.empty() ? scans.old_labels : options.labels))
    require_no_positions(options.preprocess);
  options.labels = scans.labels;
  options.wavelengths = scans.wavelengths;
  return options;
}

}  // namespace localdr
