// The kernel bodies, written once over the `Vec` of the file that includes this one. Lane i of
// `sum_each(a)` is `sum(a[i])`, to the last bit. `store_if_less` writes a whole vector that starts
// with the values in the lanes where a < b, and returns how many those are.

// Arrays of vectors stay in registers only if the loops over them are unrolled early.
#if defined(__GNUC__)
#define LOCALDR_UNROLL _Pragma("GCC unroll 24")
#define LOCALDR_PREFETCH __builtin_prefetch
#else
#define LOCALDR_UNROLL
#define LOCALDR_PREFETCH static_cast<void>
#endif

inline Vec zero() { return broadcast(0.0); }
// Keeps GCC from loading a value again for each of its uses, or holding it once for each type.
inline Vec in_register(Vec a) {
#if defined(__GNUC__) && defined(__x86_64__)
  __asm__("" : "+v"(a.v));
#endif
  return a;
}

constexpr Size smaller(Size a, Size b) { return a < b ? a : b; }
constexpr Size vectors_for(Size n) { return (n + kWidth - 1) / kWidth; }

// Replaces x by function(x), for an array without padding.
template <class Function>
void transform(double* x, Size n, Function function) {
  Size i = 0;
  for (; i + kWidth <= n; i += kWidth) store(x + i, function(load(x + i)));
  if (i == n) return;
  double tail[kWidth] = {};
  for (Size j = i; j < n; ++j) tail[j - i] = x[j];
  store(tail, function(load(tail)));
  for (Size j = i; j < n; ++j) x[j] = tail[j - i];
}

#include "simd/curves.inl"
#include "simd/linear.inl"
#include "simd/neighbors.inl"
#include "simd/online.inl"
#include "simd/symmetric.inl"

// The tables are defined `const`, as they are declared, because MSVC refuses `constexpr` there.
// This function being constexpr still sets them at compile time, so no wide code runs at start-up.
constexpr Kernels kernel_table(const char* name) noexcept {
  return {name, kLinearKernels, kSymmetricKernels, kCurveKernels, kNeighborKernels, kOnlineKernels};
}
