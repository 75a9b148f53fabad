// A CRC is the remainder of a division of polynomials, so a message may first be reduced by any
// multiple of the divisor. x³⁰⁰ + x¹⁵⁵ + x¹¹⁷ + x⁸⁹ + 1 is one, and so is its 32nd power, whose
// terms lie whole bytes apart. Dividing by that takes four exclusive ors a byte, which compilers
// vectorise. Only the short remainder goes through the usual table.

#include "io/checksum.hpp"

#include <algorithm>
#include <array>

namespace localdr {
namespace {

// How many bytes each lower term of the multiple lies behind the leading one.
constexpr std::array<std::size_t, 4> kLags = {580, 732, 844, 1200};

std::uint32_t advance_crc(std::uint32_t crc, unsigned char byte) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] & 1) * 0xEDB88320U;
    }
    return table;
  }();
  return (crc >> 8) ^ kTable[(crc ^ byte) & 0xFF];
}

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  constexpr std::size_t kDegree = kLags.back();
  constexpr std::size_t kBlock = 8192;
  // The last bytes of the quotient, and room for the next block of it.
  std::array<char, kDegree + kBlock> window{};
  const auto reduced = [&](std::size_t i) {
    const char* place = window.data() + kDegree + i;
    const auto before = [&](std::size_t lag) { return static_cast<unsigned char>(*(place - lag)); };
    return static_cast<char>(static_cast<unsigned>(static_cast<unsigned char>(bytes[i])) ^
                             before(kLags[0]) ^ before(kLags[1]) ^ before(kLags[2]) ^
                             before(kLags[3]));
  };

  std::uint32_t crc = 0xFFFFFFFFU;
  if (bytes.size() > kDegree) {
    // That initial value has the same effect as inverting the first four bytes.
    std::fill_n(window.begin(), sizeof crc, '\xFF');
    crc = 0;
  }
  while (bytes.size() > kDegree) {
    const std::size_t size = std::min(kBlock, bytes.size() - kDegree);
    for (std::size_t i = 0; i < size; ++i) window[kDegree + i] = reduced(i);
    std::copy(window.begin() + size, window.begin() + size + kDegree, window.begin());
    bytes.remove_prefix(size);
  }
  std::fill_n(window.begin() + kDegree, kDegree, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) crc = advance_crc(crc, reduced(i));
  return ~crc;
}

}  // namespace localdr
