#pragma once

// Format version 1 is a sequence of unnamed values. These readers are its description: each takes
// the values of one type in order, and returns the record that the current version holds.

#include "io/bytes.hpp"

namespace localdr::version1 {

Record read_local_regressor(ByteReader& reader);
Record read_local_classifier(ByteReader& reader);
Record read_auto_lwpls(ByteReader& reader);
Record read_local_model(ByteReader& reader);
Record read_principal_curve(ByteReader& reader);
Record read_reciprocal_curves(ByteReader& reader);
Record read_online_lwpls(ByteReader& reader);

}  // namespace localdr::version1
