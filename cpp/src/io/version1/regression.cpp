#include "io/version1/readers.hpp"

namespace localdr::version1 {

Record read_local_regressor(ByteReader& /*reader*/) { return {}; }
Record read_local_classifier(ByteReader& /*reader*/) { return {}; }
Record read_auto_lwpls(ByteReader& /*reader*/) { return {}; }
Record read_local_model(ByteReader& /*reader*/) { return {}; }

}  // namespace localdr::version1
