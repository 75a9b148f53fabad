#pragma once

#include "io/version1/archive.hpp"
#include "localdr/options.hpp"

namespace localdr {

void write_options(Writer& writer, const LocalOptions& options);
LocalOptions read_options(Reader& reader);

}  // namespace localdr
