#include "localdr/build_config.hpp"

#include "io/container.hpp"
#include "localdr/execution.hpp"
#include "simd/kernels.hpp"

namespace localdr {

BuildConfig build_config() {
  BuildConfig config;
  config.version = LOCALDR_VERSION;
  config.compiler = LOCALDR_COMPILER;
  config.eigen = LOCALDR_EIGEN;
  config.simd = simd::kernels().name;
  for (const auto* kernels = simd::available_kernels(); *kernels; ++kernels) {
    config.simd_available.emplace_back((*kernels)->name);
  }
  config.threads = thread_count(-1);
  config.format_version = kFormatVersion;
  return config;
}

}  // namespace localdr
