#pragma once

#include "io/record.hpp"
#include "localdr/options.hpp"

namespace localdr {

Record record_of(const LocalOptions& options);
LocalOptions local_options_from(const Record& record);

}  // namespace localdr
