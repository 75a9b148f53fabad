#pragma once

// Format versions 2 and 3: a record as a list of fields, each tagged with its name and kind.

#include "io/bytes.hpp"

namespace localdr::version2 {

void write_record(ByteWriter& writer, const Record& record);
Record read_record(ByteReader& reader, int depth = 0);

/// Gives an OnlineLWPLS of version 1 or 2 the layout of version 3.
void upgrade_online_lwpls(Record& record);

}  // namespace localdr::version2
