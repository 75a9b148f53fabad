#pragma once

#include <string>
#include <vector>

namespace localdr {

/// How the library was built, and what it uses on this machine.
struct BuildConfig {
  std::string version;
  std::string compiler;
  std::string eigen;
  /// The kernels in use: "baseline", "avx2" or "avx512". LOCALDR_SIMD caps the choice.
  std::string simd;
  /// The kernels that this build can run on this processor.
  std::vector<std::string> simd_available;
  /// The threads that `n_jobs = -1` stands for.
  int threads = 1;
  /// The version of the model format that this release writes.
  unsigned format_version = 0;
};

BuildConfig build_config();

}  // namespace localdr
