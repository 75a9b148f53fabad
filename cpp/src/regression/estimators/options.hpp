#pragma once

#include "io/record.hpp"
#include "localdr/auto_lwpls.hpp"
#include "localdr/options.hpp"

namespace localdr {

// The labels and wavelengths are saved with the samples.

Record record_of(const AutoOptions& options);
AutoOptions auto_options_from(const Record& record);

Record record_of(const LocalOptions& options);
LocalOptions local_options_from(const Record& record);

}  // namespace localdr
