#pragma once

#include "localdr/options.hpp"
#include "support/archive.hpp"

namespace localdr {

void write_options(Writer& writer, const LocalOptions& options);
LocalOptions read_options(Reader& reader);

}  // namespace localdr
