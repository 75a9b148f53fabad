#pragma once

#include <cstddef>

namespace localdr {

/// Asks Linux to back a large new array with huge pages. The C library maps such arrays afresh each
/// time, and faulting in their small pages can take longer than the arithmetic on them.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace localdr
