// Kernels for symmetric matrices, which read each element once and use it twice.

constexpr Size block_start(Size row) { return row / kPadding * kPadding; }

// Adds to y what these rows contribute, as rows and as columns.
template <int kHeight>
void symmetric_multiply_rows(ConstRows a, const double* x, double* y, Size first) {
  const double* rows = a.data + first * a.stride;
  Vec sums[kHeight];
  Vec factors[kHeight];
  const Size diagonal = block_start(first);
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    factors[i] = broadcast(x[first + i]);
    sums[i] = load(rows + i * a.stride + diagonal) * load(x + diagonal);
    LOCALDR_UNROLL
    for (Size j = kWidth; j < kPadding; j += kWidth) {
      sums[i] = fma(load(rows + i * a.stride + diagonal + j), load(x + diagonal + j), sums[i]);
    }
  }
  for (Size j = 0; j < diagonal; j += kWidth) {
    const Vec right = load(x + j);
    Vec mirrored = load(y + j);
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      const Vec element = in_register(load(rows + i * a.stride + j));
      sums[i] = fma(element, right, sums[i]);
      mirrored = fma(element, factors[i], mirrored);
    }
    store(y + j, mirrored);
  }
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) y[first + i] += sum(sums[i]);
}

template <bool kBackward>
void symmetric_multiply(ConstRows a, const double* x, double* y, Size n) {
  const Size groups = n / 4;
  for (Size j = 0; j < block_start(n + kPadding - 1); j += kWidth) store(y + j, zero());
  for (Size group = 0; group < groups; ++group) {
    const Size first = 4 * (kBackward ? groups - 1 - group : group);
    symmetric_multiply_rows<4>(a, x, y, first);
  }
  for (Size i = 4 * groups; i < n; ++i) symmetric_multiply_rows<1>(a, x, y, i);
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

constexpr SymmetricKernels kSymmetricKernels = {symmetric_multiply<false>, symmetric_multiply<true>,
                                                pair_products, subtract_outers, symmetric_gather};
