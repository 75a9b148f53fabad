// GCC 12's own intrinsics set off these warnings.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <immintrin.h>
#include <math.h>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

#include "simd/kernels.hpp"

namespace localdr::simd {
namespace {

constexpr Size kWidth = 8;
constexpr int kRegisters = 32;

struct Vec {
  __m512d v;
};

inline Vec broadcast(double x) { return {_mm512_set1_pd(x)}; }
inline Vec load(const double* p) { return {_mm512_loadu_pd(p)}; }
inline void store(double* p, Vec a) { _mm512_storeu_pd(p, a.v); }
inline Vec operator+(Vec a, Vec b) { return {_mm512_add_pd(a.v, b.v)}; }
inline Vec operator-(Vec a, Vec b) { return {_mm512_sub_pd(a.v, b.v)}; }
inline Vec operator*(Vec a, Vec b) { return {_mm512_mul_pd(a.v, b.v)}; }
inline Vec fma(Vec a, Vec b, Vec c) { return {_mm512_fmadd_pd(a.v, b.v, c.v)}; }
inline Vec fma_pairs(Vec a, Vec b, Vec c) {
  return {_mm512_castps_pd(
      _mm512_fmadd_ps(_mm512_castpd_ps(a.v), _mm512_castpd_ps(b.v), _mm512_castpd_ps(c.v)))};
}
inline Vec sum_pairs(Vec a) {
  const __m512 pairs = _mm512_castpd_ps(a.v);
  const __m512 sums = _mm512_add_ps(pairs, _mm512_movehdup_ps(pairs));
  return {_mm512_cvtps_pd(_mm256_castsi256_ps(_mm512_cvtepi64_epi32(_mm512_castps_si512(sums))))};
}
inline Vec sqrt(Vec a) { return {_mm512_sqrt_pd(a.v)}; }
inline Vec min(Vec a, Vec b) { return {_mm512_min_pd(a.v, b.v)}; }
inline Vec max(Vec a, Vec b) { return {_mm512_max_pd(a.v, b.v)}; }
inline Vec if_less(Vec a, Vec b, Vec then, Vec otherwise) {
  return {_mm512_mask_blend_pd(_mm512_cmp_pd_mask(a.v, b.v, _CMP_LT_OQ), otherwise.v, then.v)};
}
inline unsigned at_most_bits(Vec a, Vec b) { return _mm512_cmp_pd_mask(a.v, b.v, _CMP_LE_OQ); }
inline double sum(Vec a) {
  const __m256d half = _mm256_add_pd(_mm512_castpd512_pd256(a.v), _mm512_extractf64x4_pd(a.v, 1));
  const __m128d quarter = _mm_add_pd(_mm256_castpd256_pd128(half), _mm256_extractf128_pd(half, 1));
  return _mm_cvtsd_f64(_mm_add_sd(quarter, _mm_unpackhi_pd(quarter, quarter)));
}
inline Vec sum_each(const Vec* a) {
  const auto halves = [a](int i) {
    return Vec{_mm512_shuffle_f64x2(a[i].v, a[i + 2].v, 0x44)} +
           Vec{_mm512_shuffle_f64x2(a[i].v, a[i + 2].v, 0xee)};
  };
  const auto quarters = [&](int i) {
    const __m512d x = halves(i).v;
    const __m512d y = halves(i + 4).v;
    return _mm512_add_pd(_mm512_shuffle_f64x2(x, y, 0x88), _mm512_shuffle_f64x2(x, y, 0xdd));
  };
  const __m512d even = quarters(0);
  const __m512d odd = quarters(1);
  return {_mm512_add_pd(_mm512_unpacklo_pd(even, odd), _mm512_unpackhi_pd(even, odd))};
}
inline Size store_if_less(Vec a, Vec b, Vec values, double* p) {
  const __mmask8 chosen = _mm512_cmp_pd_mask(a.v, b.v, _CMP_LT_OQ);
  _mm512_storeu_pd(p, _mm512_mask_compress_pd(values.v, chosen, values.v));
  return _mm_popcnt_u32(chosen);
}
inline Vec low_bits_to_exponent(Vec a) {
  return {_mm512_castsi512_pd(_mm512_slli_epi64(_mm512_castpd_si512(a.v), 52))};
}

#include "simd/kernels.inl"

}  // namespace

const Kernels kAvx512Kernels = kernel_table("avx512");

}  // namespace localdr::simd
