#pragma once

#include <cstdint>
#include <string_view>

namespace localdr {

/// zlib's CRC-32.
std::uint32_t crc32(std::string_view bytes);

}  // namespace localdr
