#include "io/version1/readers.hpp"

namespace localdr::version1 {

Record read_online_lwpls(ByteReader& /*reader*/) { return {}; }

}  // namespace localdr::version1
