// Kernels for symmetric matrices, which read each element once and use it twice.

constexpr Size block_start(Size row) { return row / kPadding * kPadding; }

// Adds to y what up to kHeight rows from `first` on contribute, as rows and as columns.
template <int kHeight>
void symmetric_multiply_rows(ConstRows a, const double* x, double* y, Size first, Size height) {
  if constexpr (kHeight > 1) {
    if (height < kHeight) return symmetric_multiply_rows<kHeight - 1>(a, x, y, first, height);
  }
  const double* rows = a.data + first * a.stride;
  Vec sums[kWidth];
  Vec factors[kHeight];
  LOCALDR_UNROLL
  for (int i = 0; i < kWidth; ++i)
    sums[i] = i < kHeight ? load(rows + i * a.stride + first) * load(x + first) : zero();
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) factors[i] = broadcast(x[first + i]);
  for (Size j = 0; j < first; j += kWidth) {
    const Vec right = load(x + j);
    Vec mirrored[2] = {load(y + j), zero()};
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      const Vec element = in_register(load(rows + i * a.stride + j));
      sums[i] = fma(element, right, sums[i]);
      mirrored[i / 4] = fma(element, factors[i], mirrored[i / 4]);
    }
    store(y + j, kHeight > 4 ? mirrored[0] + mirrored[1] : mirrored[0]);
  }
  store(y + first, load(y + first) + sum_each(sums));
}

template <bool kBackward>
void symmetric_multiply(ConstRows a, const double* x, double* y, Size n) {
  const Size groups = vectors_for(n);
  for (Size j = 0; j < block_start(n + kPadding - 1); j += kWidth) store(y + j, zero());
  for (Size group = 0; group < groups; ++group) {
    const Size first = kWidth * (kBackward ? groups - 1 - group : group);
    symmetric_multiply_rows<kWidth>(a, x, y, first, n - first);
  }
}

// Cholesky's method on `height` rows from `first` on, and up to kSpan vectors from `column` on. The
// tile on the diagonal comes first, and leaves the inverses of its pivots for the others.
template <int kSpan, bool kOnDiagonal = false>
bool factor_tile(ConstRows a, Rows u, Size first, Size height, Size column, Size span,
                 double* inverses) {
  if constexpr (kSpan > 1) {
    if (span < kSpan) return factor_tile<kSpan - 1>(a, u, first, height, column, span, inverses);
  }
  // The tile holds minus what is left of a, so that every update is a sum.
  Vec tile[kWidth][kSpan];
  LOCALDR_UNROLL
  for (int i = 0; i < kWidth; ++i) {
    const double* row = a.data + (first + smaller(i, height - 1)) * a.stride + column;
    LOCALDR_UNROLL
    for (int v = 0; v < kSpan; ++v) tile[i][v] = zero() - load(row + v * kWidth);
  }
  const auto add_row = [&](const double* row, int from) {
    Vec values[kSpan];
    LOCALDR_UNROLL
    for (int v = 0; v < kSpan; ++v) values[v] = load(row + column + v * kWidth);
    LOCALDR_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      if (i < from) continue;
      LOCALDR_UNROLL
      for (int v = 0; v < kSpan; ++v)
        tile[i][v] = fma(broadcast(row[first + i]), values[v], tile[i][v]);
    }
  };
  for (Size k = 0; k < first; ++k) add_row(u.data + k * u.stride, 0);
  LOCALDR_UNROLL
  for (int i = 0; i < kWidth; ++i) {
    if (i >= height) break;
    if constexpr (kOnDiagonal) {
      double lanes[kWidth];
      store(lanes, tile[i][0]);
      if (!(lanes[i] < 0)) return false;
      inverses[i] = -1 / ::sqrt(-lanes[i]);
    }
    double* row = u.data + (first + i) * u.stride;
    LOCALDR_UNROLL
    for (int v = 0; v < kSpan; ++v)
      store(row + column + v * kWidth, tile[i][v] * broadcast(inverses[i]));
    add_row(row, i + 1);
  }
  return true;
}

bool factor(ConstRows a, Rows u, Size first, Size end, Size n) {
  constexpr int kSpan = kWidth == 2 ? 4 : 3;
  double inverses[kWidth] = {};
  for (; first < end; first += kWidth) {
    if (!factor_tile<1, true>(a, u, first, end - first, first, 1, inverses)) return false;
    for (Size j = first + kWidth; j < n; j += kSpan * kWidth)
      factor_tile<kSpan>(a, u, first, end - first, j, vectors_for(n - j), inverses);
  }
  return true;
}

void pair_products(const double* x, double* out, Size n) {
  for (Size i = 0; i < n; ++i) {
    for (Size j = 0; j <= i; j += kWidth) store(out + j, broadcast(x[i]) * load(x + j));
    out += i + 1;
  }
}

void subtract_outers(Rows a, const double* v, const double* w, Size n) {
  for (Size i = 0; i < n; ++i) {
    double* row = a.data + i * a.stride;
    const Vec v_i = broadcast(-v[i]);
    const Vec w_i = broadcast(-w[i]);
    for (Size j = 0; j < block_start(i) + kPadding; j += kWidth) {
      store(row + j, fma(v_i, load(w + j), fma(w_i, load(v + j), load(row + j))));
    }
  }
}

// Four rows share each index load, and pairs of elements share a store.
template <int kHeight>
void gather_rows(ConstRows a, const Size* indices, Rows out, Size first, Size n) {
  const double* sources[kHeight];
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) sources[i] = a.data + indices[first + i] * a.stride;
  double* target = out.data + first * out.stride;
  const Size end = smaller(block_start(first) + kPadding, n);
  Size j = 0;
  for (; j + 2 <= end; j += 2) {
    const Size left = indices[j];
    const Size right = indices[j + 1];
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      const double one = sources[i][left];
      const double other = sources[i][right];
      target[i * out.stride + j] = one;
      target[i * out.stride + j + 1] = other;
    }
  }
  if (j == end) return;
  for (int i = 0; i < kHeight; ++i) target[i * out.stride + j] = sources[i][indices[j]];
}

void symmetric_gather(ConstRows a, const Size* indices, Rows out, Size n) {
  Size i = 0;
  for (; i + 4 <= n; i += 4) gather_rows<4>(a, indices, out, i, n);
  for (; i < n; ++i) gather_rows<1>(a, indices, out, i, n);
}

constexpr SymmetricKernels kSymmetricKernels = {
    symmetric_multiply<false>, symmetric_multiply<true>, factor, pair_products,
    subtract_outers,           symmetric_gather};
