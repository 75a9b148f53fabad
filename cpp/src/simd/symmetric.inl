// Kernels for symmetric matrices, which read each element once and use it twice.

constexpr Size block_start(Size row) { return row / kPadding * kPadding; }

template <int kHeight>
void symmetric_multiply_rows(ConstRows a, const double* x, double* y, Size first) {
  const double* rows = a.data + first * a.stride;
  Vec sums[kHeight];
  Vec factors[kHeight];
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    sums[i] = zero();
    factors[i] = broadcast(x[first + i]);
  }
  const Size diagonal = block_start(first);
  for (Size j = 0; j < diagonal; j += kWidth) {
    const Vec right = load(x + j);
    Vec mirrored = load(y + j);
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      const Vec element = load(rows + i * a.stride + j);
      sums[i] = fma(element, right, sums[i]);
      mirrored = fma(element, factors[i], mirrored);
    }
    store(y + j, mirrored);
  }
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    LOCALDR_UNROLL
    for (Size j = 0; j < kPadding; j += kWidth) {
      sums[i] = fma(load(rows + i * a.stride + diagonal + j), load(x + diagonal + j), sums[i]);
    }
    y[first + i] = sum(sums[i]);
  }
}

void symmetric_multiply(ConstRows a, const double* x, double* y, Size n) {
  Size i = 0;
  for (; i + 4 <= n; i += 4) symmetric_multiply_rows<4>(a, x, y, i);
  for (; i < n; ++i) symmetric_multiply_rows<1>(a, x, y, i);
  for (; i % kPadding != 0; ++i) y[i] = 0;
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

constexpr SymmetricKernels kSymmetricKernels = {symmetric_multiply, subtract_outers,
                                                symmetric_gather};
