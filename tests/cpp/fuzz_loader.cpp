// libFuzzer's entry point. It repairs the size and checksum, so that mutations reach the readers.

#include <cstdint>
#include <stdexcept>
#include <string>

#include "io/container.hpp"
#include "use_model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(data, data + size);
  if (size >= localdr::kHeaderSize) localdr::seal(bytes);
  try {
    use_model(bytes);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
