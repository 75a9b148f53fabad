// Kernels for the incremental learner, whose tables are so small that a call for each row would
// cost more than the arithmetic.

constexpr Size kBlockVectors = kPadding / kWidth;

void add_to_scatter(Rows xx, Rows yx, const double* dx, const double* dy, Size m, Size n) {
  for (Size first = 0; first < n; first += kPadding) {
    Vec block[kBlockVectors];
    LOCALDR_UNROLL
    for (Size v = 0; v < kBlockVectors; ++v) block[v] = load(dx + first + v * kWidth);
    const auto add = [&](double* target, double factor) {
      LOCALDR_UNROLL
      for (Size v = 0; v < kBlockVectors; ++v) {
        store(target + v * kWidth, fma(broadcast(factor), block[v], load(target + v * kWidth)));
      }
    };
    for (Size i = first; i < n; ++i) add(xx.data + i * xx.stride + first, dx[i]);
    for (Size i = 0; i < m; ++i) add(yx.data + i * yx.stride + first, dy[i]);
  }
}

double multiply_upper(const double* x, ConstRows a, double* out, Size n) {
  Vec squares = zero();
  for (Size first = 0; first < n; first += kPadding) {
    Vec sums[kBlockVectors];
    LOCALDR_UNROLL
    for (Size v = 0; v < kBlockVectors; ++v) sums[v] = zero();
    for (Size i = 0; i < smaller(first + kPadding, n); ++i) {
      LOCALDR_UNROLL
      for (Size v = 0; v < kBlockVectors; ++v) {
        sums[v] = fma(broadcast(x[i]), load(a.data + i * a.stride + first + v * kWidth), sums[v]);
      }
    }
    LOCALDR_UNROLL
    for (Size v = 0; v < kBlockVectors; ++v) {
      store(out + first + v * kWidth, sums[v]);
      squares = fma(sums[v], sums[v], squares);
    }
  }
  return sum(squares);
}

void add_scaled_rows(double scale, const double* factors, ConstRows a, Rows out, Size m, Size n) {
  for (Size i = 0; i < m; ++i) {
    const Vec factor = broadcast(scale * factors[i]);
    const double* source = a.data + i * a.stride;
    double* target = out.data + i * out.stride;
    for (Size j = 0; j < n; j += kWidth) {
      store(target + j, fma(factor, load(source + j), load(target + j)));
    }
  }
}

constexpr OnlineKernels kOnlineKernels = {add_to_scatter, multiply_upper, add_scaled_rows};
