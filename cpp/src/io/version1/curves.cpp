#include "io/version1/readers.hpp"

namespace localdr::version1 {

Record read_principal_curve(ByteReader& /*reader*/) { return {}; }
Record read_reciprocal_curves(ByteReader& /*reader*/) { return {}; }

}  // namespace localdr::version1
