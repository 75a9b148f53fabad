#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "simd/kernels.hpp"

#if defined(LOCALDR_X86_KERNELS) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace localdr::simd {
namespace {

using KernelList = std::array<const Kernels*, 4>;

#if !defined(LOCALDR_X86_KERNELS)

KernelList detect() { return {&kBaselineKernels}; }

#else

struct Features {
  bool avx2;
  bool avx512;
};

#if defined(_MSC_VER)
Features processor_features() {
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto bit = [](int word, int position) { return (word >> position & 1) != 0; };
  // XCR0 says which registers the operating system saves.
  const unsigned long long saved = bit(basic[2], 27) ? _xgetbv(0) : 0;
  return {(saved & 0x06) == 0x06 && bit(basic[2], 12) && bit(extended[1], 5),
          (saved & 0xe6) == 0xe6 && bit(extended[1], 16)};
}
#else
Features processor_features() {
  __builtin_cpu_init();
  return {__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"),
          __builtin_cpu_supports("avx512f") != 0};
}
#endif

KernelList detect() {
  const Features features = processor_features();
  if (!features.avx2) return {&kBaselineKernels};
  return {&kBaselineKernels, &kAvx2Kernels, features.avx512 ? &kAvx512Kernels : nullptr};
}

#endif

const Kernels& choose() {
  const char* variable = std::getenv("LOCALDR_SIMD");
  const std::string cap = variable && *variable ? variable : "avx512";
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    throw std::invalid_argument("LOCALDR_SIMD must be baseline, avx2 or avx512, got " + cap);
  }
  const Kernels* const* choice = available_kernels();
  while (choice[1] && cap != choice[0]->name) ++choice;
  return **choice;
}

}  // namespace

const Kernels* const* available_kernels() {
  static const KernelList list = detect();
  return list.data();
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace localdr::simd
