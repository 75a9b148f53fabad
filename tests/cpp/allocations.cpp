#include "allocations.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {
std::atomic<long> allocations{0};
}

long allocation_count() { return allocations; }

#if defined(__GLIBC__) && !defined(LOCALDR_SANITIZE)

// The standard `new` ends up in one of these.
extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier)
void* __libc_malloc(std::size_t size);
void* __libc_realloc(void* pointer, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
// NOLINTEND(bugprone-reserved-identifier)

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

void* realloc(void* pointer, std::size_t size) noexcept {
  ++allocations;
  return __libc_realloc(pointer, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}

#else

void* operator new(std::size_t size) {
  ++allocations;
  if (void* block = std::malloc(size + 1)) return block;
  throw std::bad_alloc();
}

// No aligned allocator is portable, so the block's own address is kept just before the result.
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto step = static_cast<std::size_t>(alignment);
  auto* block = static_cast<char*>(operator new(size + 2 * step));
  char* aligned = block + 2 * step - reinterpret_cast<std::uintptr_t>(block) % step;
  reinterpret_cast<void**>(aligned)[-1] = block;
  return aligned;
}

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* aligned, std::align_val_t) noexcept {
  if (aligned) std::free(static_cast<void**>(aligned)[-1]);
}
void operator delete(void* aligned, std::size_t, std::align_val_t alignment) noexcept {
  operator delete(aligned, alignment);
}

#endif
