// Portable kernels: two lanes, which GCC and clang map to SSE2 or NEON.

#include <math.h>
#include <string.h>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

#include "simd/kernels.hpp"

namespace localdr::simd {
namespace {

constexpr Size kWidth = 2;
constexpr int kRegisters = 16;

#if defined(__GNUC__)
using Lanes = double __attribute__((vector_size(16)));
#else
struct Lanes {
  double first;
  double second;
  double operator[](int lane) const { return lane == 0 ? first : second; }
};
Lanes operator+(Lanes a, Lanes b) { return {a[0] + b[0], a[1] + b[1]}; }
Lanes operator-(Lanes a, Lanes b) { return {a[0] - b[0], a[1] - b[1]}; }
Lanes operator*(Lanes a, Lanes b) { return {a[0] * b[0], a[1] * b[1]}; }
#endif

struct Vec {
  Lanes v;
};

inline Vec pair(double first, double second) { return {Lanes{first, second}}; }
inline Vec broadcast(double x) { return pair(x, x); }
inline Vec load(const double* p) {
  Vec a;
  memcpy(&a.v, p, sizeof a.v);
  return a;
}
inline void store(double* p, Vec a) { memcpy(p, &a.v, sizeof a.v); }
inline Vec operator+(Vec a, Vec b) { return {a.v + b.v}; }
inline Vec operator-(Vec a, Vec b) { return {a.v - b.v}; }
inline Vec operator*(Vec a, Vec b) { return {a.v * b.v}; }
#if defined(__aarch64__)
inline Vec fma(Vec a, Vec b, Vec c) {
  return pair(::fma(a.v[0], b.v[0], c.v[0]), ::fma(a.v[1], b.v[1], c.v[1]));
}
#else
inline Vec fma(Vec a, Vec b, Vec c) { return a * b + c; }
#endif
struct Singles {
  explicit Singles(Vec a) { memcpy(v, &a.v, sizeof v); }
  float v[4];
};
inline Vec fma_pairs(Vec a, Vec b, Vec c) {
  Singles sums(c);
  for (int i = 0; i < 4; ++i) sums.v[i] += Singles(a).v[i] * Singles(b).v[i];
  memcpy(&c.v, sums.v, sizeof sums.v);
  return c;
}
inline Vec sum_pairs(Vec a) {
  const Singles pairs(a);
  return pair(pairs.v[0] + pairs.v[1], pairs.v[2] + pairs.v[3]);
}
inline Vec sqrt(Vec a) { return pair(::sqrt(a.v[0]), ::sqrt(a.v[1])); }
inline Vec if_less(Vec a, Vec b, Vec then, Vec otherwise) {
  return pair(a.v[0] < b.v[0] ? then.v[0] : otherwise.v[0],
              a.v[1] < b.v[1] ? then.v[1] : otherwise.v[1]);
}
inline Vec min(Vec a, Vec b) { return if_less(a, b, a, b); }
inline Vec max(Vec a, Vec b) { return if_less(b, a, a, b); }
inline unsigned at_most_bits(Vec a, Vec b) {
  return (a.v[0] <= b.v[0] ? 1U : 0U) | (a.v[1] <= b.v[1] ? 2U : 0U);
}
inline double sum(Vec a) { return a.v[0] + a.v[1]; }
inline Vec sum_each(const Vec* a) { return pair(sum(a[0]), sum(a[1])); }
inline Size store_if_less(Vec a, Vec b, Vec values, double* p) {
  const Size first = a.v[0] < b.v[0] ? 1 : 0;
  p[0] = values.v[0];
  p[first] = values.v[1];
  return first + (a.v[1] < b.v[1] ? 1 : 0);
}
inline Vec low_bits_to_exponent(Vec a) {
  unsigned long long bits[2];
  memcpy(bits, &a.v, sizeof bits);
  bits[0] <<= 52;
  bits[1] <<= 52;
  memcpy(&a.v, bits, sizeof bits);
  return a;
}

#include "simd/kernels.inl"

}  // namespace

const Kernels kBaselineKernels = kernel_table("baseline");

}  // namespace localdr::simd
