#include <immintrin.h>
#include <math.h>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

#include "simd/kernels.hpp"

namespace localdr::simd {
namespace {

constexpr Size kWidth = 4;
constexpr int kRegisters = 16;

struct Vec {
  __m256d v;
};

inline Vec broadcast(double x) { return {_mm256_set1_pd(x)}; }
inline Vec load(const double* p) { return {_mm256_loadu_pd(p)}; }
inline void store(double* p, Vec a) { _mm256_storeu_pd(p, a.v); }
inline Vec operator+(Vec a, Vec b) { return {_mm256_add_pd(a.v, b.v)}; }
inline Vec operator-(Vec a, Vec b) { return {_mm256_sub_pd(a.v, b.v)}; }
inline Vec operator*(Vec a, Vec b) { return {_mm256_mul_pd(a.v, b.v)}; }
inline Vec fma(Vec a, Vec b, Vec c) { return {_mm256_fmadd_pd(a.v, b.v, c.v)}; }
inline Vec fma_pairs(Vec a, Vec b, Vec c) {
  return {_mm256_castps_pd(
      _mm256_fmadd_ps(_mm256_castpd_ps(a.v), _mm256_castpd_ps(b.v), _mm256_castpd_ps(c.v)))};
}
inline Vec sum_pairs(Vec a) {
  const __m256 pairs = _mm256_castpd_ps(a.v);
  return {
      _mm256_cvtps_pd(_mm_hadd_ps(_mm256_castps256_ps128(pairs), _mm256_extractf128_ps(pairs, 1)))};
}
inline Vec sqrt(Vec a) { return {_mm256_sqrt_pd(a.v)}; }
inline Vec min(Vec a, Vec b) { return {_mm256_min_pd(a.v, b.v)}; }
inline Vec max(Vec a, Vec b) { return {_mm256_max_pd(a.v, b.v)}; }
inline Vec if_less(Vec a, Vec b, Vec then, Vec otherwise) {
  return {_mm256_blendv_pd(otherwise.v, then.v, _mm256_cmp_pd(a.v, b.v, _CMP_LT_OQ))};
}
inline unsigned at_most_bits(Vec a, Vec b) {
  return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(a.v, b.v, _CMP_LE_OQ)));
}
inline double sum(Vec a) {
  const __m128d half = _mm_add_pd(_mm256_castpd256_pd128(a.v), _mm256_extractf128_pd(a.v, 1));
  return _mm_cvtsd_f64(_mm_add_sd(half, _mm_unpackhi_pd(half, half)));
}
inline Vec sum_each(const Vec* a) {
  const auto halves = [a](int i) {
    return _mm256_add_pd(_mm256_permute2f128_pd(a[i].v, a[i + 2].v, 0x21),
                         _mm256_blend_pd(a[i].v, a[i + 2].v, 0xc));
  };
  return {_mm256_hadd_pd(halves(0), halves(1))};
}
// For each choice of lanes, the order of their halves that brings them to the front.
struct LaneOrders {
  unsigned halves[16][8] = {};
  constexpr LaneOrders() noexcept {
    for (unsigned chosen = 0; chosen < 16; ++chosen) {
      for (unsigned half = 0, count = 0; half < 8; ++half) {
        if ((chosen >> half / 2 & 1U) != 0) halves[chosen][count++] = half;
      }
    }
  }
};
inline Size store_if_less(Vec a, Vec b, Vec values, double* p) {
  static constexpr LaneOrders kOrders;
  const int chosen = _mm256_movemask_pd(_mm256_cmp_pd(a.v, b.v, _CMP_LT_OQ));
  const __m256i order =
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(kOrders.halves[chosen]));
  store(p, {_mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(values.v), order))});
  return _mm_popcnt_u32(chosen);
}
inline Vec low_bits_to_exponent(Vec a) {
  return {_mm256_castsi256_pd(_mm256_slli_epi64(_mm256_castpd_si256(a.v), 52))};
}

#include "simd/kernels.inl"

}  // namespace

const Kernels kAvx2Kernels = kernel_table("avx2");

}  // namespace localdr::simd
