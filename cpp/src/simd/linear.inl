// Dense products and other general-purpose kernels.

double dot(const double* a, const double* b, Size n) {
  Vec sums[4] = {zero(), zero(), zero(), zero()};
  Size i = 0;
  for (; i + 4 * kWidth <= n; i += 4 * kWidth) {
    LOCALDR_UNROLL
    for (Size v = 0; v < 4; ++v) {
      sums[v] = fma(load(a + i + v * kWidth), load(b + i + v * kWidth), sums[v]);
    }
  }
  for (; i + kWidth <= n; i += kWidth) sums[0] = fma(load(a + i), load(b + i), sums[0]);
  double total = sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < n; ++i) total += a[i] * b[i];
  return total;
}

void axpy(double alpha, const double* x, double* y, Size n) {
  Size i = 0;
  for (; i + kWidth <= n; i += kWidth) {
    store(y + i, fma(broadcast(alpha), load(x + i), load(y + i)));
  }
  for (; i < n; ++i) y[i] += alpha * x[i];
}

// One register tile of c: kHeight rows by kSpan vectors, starting on a panel's first column.
template <int kHeight, int kSpan, bool kPairs>
void multiply_tile(Strided a, Panels b, Rows c, Size k, Store mode) {
  Vec sums[kHeight][kSpan];
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    LOCALDR_UNROLL
    for (int v = 0; v < kSpan; ++v) {
      sums[i][v] =
          mode == Store::kAdd && !kPairs ? load(c.data + i * c.stride + v * kWidth) : zero();
    }
  }
  for (Size step = 0; step < k; ++step) {
    const double* left = a.data + step * a.col_stride;
    const double* right = b.data + step * b.row_stride;
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      const Vec factor = broadcast(left[i * a.row_stride]);
      LOCALDR_UNROLL
      for (int v = 0; v < kSpan; ++v) {
        const Size column = v * kWidth;
        const double* source = right + column / kPadding * b.panel_stride + column % kPadding;
        sums[i][v] = kPairs ? in_register(fma_pairs(factor, load(source), sums[i][v]))
                            : fma(factor, load(source), sums[i][v]);
      }
    }
  }
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    LOCALDR_UNROLL
    for (int v = 0; v < kSpan; ++v) {
      double* target = c.data + i * c.stride + v * kWidth;
      if constexpr (kPairs)
        sums[i][v] = sum_pairs(sums[i][v]) + (mode == Store::kAdd ? load(target) : zero());
      store(target, sums[i][v]);
    }
  }
}

// The tile for any `height` and `span` up to the template's.
template <int kHeight, int kSpan, bool kPairs>
void multiply_edge(Strided a, Panels b, Rows c, Size height, Size span, Size k, Store mode) {
  if constexpr (kHeight > 1) {
    if (height < kHeight)
      return multiply_edge<kHeight - 1, kSpan, kPairs>(a, b, c, height, span, k, mode);
  }
  if constexpr (kSpan > 1) {
    if (span < kSpan)
      return multiply_edge<kHeight, kSpan - 1, kPairs>(a, b, c, height, span, k, mode);
  }
  multiply_tile<kHeight, kSpan, kPairs>(a, b, c, k, mode);
}

template <int kHeight, int kSpan, bool kPairs = false>
void multiply_in_tiles(Strided a, Panels b, Rows c, Size m, Size n, Size k, Store mode) {
  static_assert(kSpan * kWidth % kPadding == 0);
  // 16 kB of b stays in the first cache. Pairs cost more to store, so they take twice as much.
  constexpr Size kDepth = (kPairs ? 4096 : 2048) / (kSpan * kWidth);
  constexpr Size kBand = 96;  // rows of a that stay in the second cache
  for (Size band = 0; band < m; band += kBand) {
    const Size band_end = smaller(band + kBand, m);
    for (Size step = 0; step == 0 || step < k; step += kDepth) {
      for (Size j = 0; j < n; j += kSpan * kWidth) {
        const Panels right{b.data + step * b.row_stride + j / kPadding * b.panel_stride,
                           b.row_stride, b.panel_stride};
        for (Size i = band; i < band_end; i += kHeight) {
          multiply_edge<kHeight, kSpan, kPairs>(
              {a.data + i * a.row_stride + step * a.col_stride, a.row_stride, a.col_stride}, right,
              {c.data + i * c.stride + j, c.stride}, band_end - i, vectors_for(n - j),
              smaller(kDepth, k - step), step == 0 ? mode : Store::kAdd);
        }
      }
    }
  }
}

void multiply(Strided a, Panels b, Rows c, Size m, Size n, Size k, Store mode) {
  // Few rows need a wide tile to keep enough sums in flight.
  if (m == 1) return multiply_in_tiles<1, 8>(a, b, c, m, n, k, mode);
  if constexpr (kWidth > 2) {
    if (m > 2) return multiply_in_tiles<6, kRegisters / 8>(a, b, c, m, n, k, mode);
  }
  multiply_in_tiles<2, 4>(a, b, c, m, n, k, mode);
}

void multiply_pairs(Strided a, Panels b, Rows c, Size m, Size n, Size k) {
  multiply_in_tiles<kWidth == 2 ? 2 : 6, kWidth == 4 ? 2 : 4, true>(a, b, c, m, n, k,
                                                                    Store::kAssign);
}

// The dot products of up to kLeft rows of a with up to kRight rows of b.
template <int kLeft, int kRight>
void dot_tile(ConstRows a, ConstRows b, Rows c, Size left, Size right, Size k) {
  if constexpr (kLeft > 1) {
    if (left < kLeft) return dot_tile<kLeft - 1, kRight>(a, b, c, left, right, k);
  }
  if constexpr (kRight > 1) {
    if (right < kRight) return dot_tile<kLeft, kRight - 1>(a, b, c, left, right, k);
  }
  constexpr int kSums = vectors_for(Size{kLeft} * kRight) * kWidth;
  Vec sums[kSums];
  LOCALDR_UNROLL
  for (int s = 0; s < kSums; ++s) sums[s] = zero();
  for (Size step = 0; step < k; step += kWidth) {
    LOCALDR_UNROLL
    for (int j = 0; j < kRight; ++j) {
      const Vec factor = load(b.data + j * b.stride + step);
      LOCALDR_UNROLL
      for (int i = 0; i < kLeft; ++i) {
        sums[i * kRight + j] =
            fma(load(a.data + i * a.stride + step), factor, sums[i * kRight + j]);
      }
    }
  }
  double totals[kSums];
  LOCALDR_UNROLL
  for (int s = 0; s < kSums; s += kWidth) store(totals + s, sum_each(sums + s));
  LOCALDR_UNROLL
  for (int i = 0; i < kLeft; ++i) {
    LOCALDR_UNROLL
    for (int j = 0; j < kRight; ++j) c.data[i * c.stride + j] = totals[i * kRight + j];
  }
}

template <int kLeft, int kRight>
void dot_in_tiles(ConstRows a, ConstRows b, Rows c, Size m, Size n, Size k) {
  constexpr Size kBand = 24;  // rows of a that stay in cache while b passes
  for (Size band = 0; band < m; band += kBand) {
    for (Size j = 0; j < n; j += kRight) {
      for (Size i = band; i < smaller(band + kBand, m); i += kLeft) {
        dot_tile<kLeft, kRight>({a.data + i * a.stride, a.stride},
                                {b.data + j * b.stride, b.stride},
                                {c.data + i * c.stride + j, c.stride}, m - i, n - j, k);
      }
    }
  }
}

void multiply_transposed(ConstRows a, ConstRows b, Rows c, Size m, Size n, Size k) {
  if (m == 1) return dot_in_tiles<1, 8>(a, b, c, m, n, k);
  dot_in_tiles<kRegisters == 32 ? 4 : 3, kRegisters == 32 ? 6 : 4>(a, b, c, m, n, k);
}

// Each pass scores kRows rows, which come from a slower cache, while it adds up those before them.
template <int kRows>
void scatter_product_in_tiles(ConstRows a, const double* x, double* out, Size m, Size n) {
  if constexpr (kRows > 1) {
    if (m < kRows) return scatter_product_in_tiles<1>(a, x, out, m, n);
  }
  for (Size j = 0; j < n; j += kWidth) store(out + j, zero());
  double scores[vectors_for(kRows) * kWidth] = {};
  const double* scored = a.data;
  for (Size first = 0; first < m + kRows; first += kRows) {
    // The last tile overlaps the one before it, and the rows that they share count once.
    const Size start = smaller(first, m - kRows);
    const double* rows = a.data + start * a.stride;
    Vec sums[vectors_for(kRows) * kWidth];
    LOCALDR_UNROLL
    for (Vec& each : sums) each = zero();
    Vec factors[kRows];
    LOCALDR_UNROLL
    for (int i = 0; i < kRows; ++i) factors[i] = broadcast(scores[i]);
    for (Size j = 0; j < n; j += kWidth) {
      Vec total = load(out + j);
      LOCALDR_UNROLL
      for (int i = 0; i < kRows; ++i) {
        sums[i] = fma(load(rows + i * a.stride + j), load(x + j), sums[i]);
        total = fma(load(scored + i * a.stride + j), factors[i], total);
      }
      store(out + j, total);
    }
    LOCALDR_UNROLL
    for (int i = 0; i < kRows; i += kWidth) store(scores + i, sum_each(sums + i));
    for (Size i = 0; i < smaller(first - start, kRows); ++i) scores[i] = 0;
    scored = rows;
  }
}

void scatter_product(ConstRows a, const double* x, double* out, Size m, Size n) {
  scatter_product_in_tiles<kRegisters / 4>(a, x, out, m, n);
}

void subtract_outer(Rows a, const double* s, const double* p, Size m, Size n) {
  for (Size i = 0; i < m; ++i) {
    double* row = a.data + i * a.stride;
    const Vec factor = broadcast(-s[i]);
    for (Size j = 0; j < n; j += kWidth) store(row + j, fma(factor, load(p + j), load(row + j)));
  }
}

// exp(x) = 2ⁿ exp(r) with |r| ≤ ln 2 / 2, where 13 terms of Taylor's series reach rounding.
inline Vec exp(Vec x) {
  constexpr double kSmallest = -708.0;
  constexpr double kLog2OfE = 1.4426950408889634;
  constexpr double kLn2High = 0.693145751953125;  // short, so that n times it is exact
  constexpr double kLn2Low = 1.4286068203094173e-6;
  // Adding this rounds to an integer and leaves n's biased exponent in the low bits.
  constexpr double kRounder = 6755399441055744.0 + 1023.0;

  const Vec clamped = max(x, broadcast(kSmallest));
  const Vec rounded = fma(clamped, broadcast(kLog2OfE), broadcast(kRounder));
  const Vec n = rounded - broadcast(kRounder);
  const Vec r = fma(n, broadcast(-kLn2Low), fma(n, broadcast(-kLn2High), clamped));
  // The odd and the even terms are summed side by side, which halves the wait for the result.
  const Vec square = r * r;
  double factorial = 6227020800.0;
  Vec halves[2];
  LOCALDR_UNROLL
  for (int term = 13; term > 0; --term) {
    const Vec coefficient = broadcast(1.0 / factorial);
    halves[term % 2] = term >= 12 ? coefficient : fma(halves[term % 2], square, coefficient);
    factorial /= term;
  }
  const Vec series = fma(fma(halves[0], r, halves[1]), r, broadcast(1.0));
  return if_less(x, broadcast(kSmallest), zero(), series * low_bits_to_exponent(rounded));
}

void exp_in_place(double* x, Size n) {
  transform(x, n, [](Vec value) { return exp(value); });
}

void product(const double* a, const double* b, double* out, Size n) {
  for (Size i = 0; i < n; i += kWidth) store(out + i, load(a + i) * load(b + i));
}

void add_column_dots(double factor, ConstRows a, ConstRows b, double* out, Size m, Size n) {
  for (Size j = 0; j < n; j += kWidth) {
    Vec total = zero();
    for (Size i = 0; i < m; ++i)
      total = fma(load(a.data + i * a.stride + j), load(b.data + i * b.stride + j), total);
    store(out + j, fma(broadcast(factor), total, load(out + j)));
  }
}

constexpr LinearKernels kLinearKernels = {
    dot,          axpy,    multiply,        multiply_pairs, multiply_transposed, subtract_outer,
    exp_in_place, product, add_column_dots, scatter_product};
