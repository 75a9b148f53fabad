// Kernels for finding neighbours and copying them into a block.

inline Size lowest_set_bit(unsigned long long bits) {
#if defined(_MSC_VER)
  unsigned long position;
  _BitScanForward64(&position, bits);
  return position;
#else
  return __builtin_ctzll(bits);
#endif
}

Sides split(const double* values, Size n, double pivot, double* below, double* above) {
  Sides count{0, 0};
  Size i = 0;
  for (; i + kWidth <= n; i += kWidth) {
    const Vec some = load(values + i);
    count.below += store_if_less(some, broadcast(pivot), some, below + count.below);
    count.above += store_if_less(broadcast(pivot), some, some, above + count.above);
  }
  for (; i < n; ++i) {
    const double value = below[count.below] = above[count.above] = values[i];
    count.below += value < pivot ? 1 : 0;
    count.above += value > pivot ? 1 : 0;
  }
  return count;
}

// Hits are rare and irregular, so it branches once for 64 values and not for each vector.
Size collect(const double* values, Size n, double limit, Size first, double* kept,
             Size* positions) {
  Size count = 0;
  for (Size start = 0; start < n; start += 64) {
    unsigned long long hits = 0;
    LOCALDR_UNROLL
    for (Size i = 0; i < 64; i += kWidth) {
      if (start + i >= n) break;
      const unsigned long long bits = at_most_bits(load(values + start + i), broadcast(limit));
      hits |= bits << static_cast<unsigned>(i);
    }
    for (; hits != 0; hits &= hits - 1) {
      const Size i = start + lowest_set_bit(hits);
      kept[count] = values[i];
      positions[count++] = first + i;
    }
  }
  return count;
}

void root_of_sum(double* x, double offset, Size n) {
  transform(x, n, [offset](Vec value) { return sqrt(max(value + broadcast(offset), zero())); });
}

void similarities(Rows x, Rows smooth, Size m, Size n) {
  for (Size j = 0; j < n; j += kWidth) {
    for (Size i = 0; i < m; ++i) {
      const Vec distance = sqrt(max(load(x.data + i * x.stride + j), zero()));
      store(smooth.data + i * smooth.stride + j, distance);
    }
    for (Size i = 0; i < m; ++i) {
      double* out = smooth.data + i * smooth.stride + j;
      const Vec distance = load(out);
      const Vec rough = exp(distance * broadcast(-0.25));
      const Vec square = rough * rough;
      store(x.data + i * x.stride + j, rough);
      store(out, (distance + broadcast(1.0)) * (square * square));
    }
  }
}

void tricube(double* w, double factor, Size n) {
  transform(w, n, [factor](Vec distance) {
    const Vec u = min(distance * broadcast(factor), broadcast(1.0));
    const Vec base = broadcast(1.0) - u * u * u;
    return base * base * base;
  });
}

void shift_row(const double* row, const double* anchor, const double* factors, double weight,
               const double* next, double* out, double* mean, Size n) {
  for (Size j = 0; j < n; j += kWidth) {
    LOCALDR_PREFETCH(next + j);
    const Vec shifted = (load(row + j) - load(anchor + j)) * load(factors + j);
    store(out + j, shifted);
    store(mean + j, fma(broadcast(weight), shifted, load(mean + j)));
  }
}

void offset_row(const double* row, const double* anchor, const double* factors, double limit,
                double* out, Size n) {
  // An infinite difference must not meet a factor of zero.
  constexpr double kLargest = 1.7e308;
  const auto within = [](Vec x, double size) {
    return max(min(x, broadcast(size)), broadcast(-size));
  };
  const auto offset = [&](Vec x, Vec from, Vec factor) {
    return within(within(x - from, kLargest) * factor, limit);
  };
  Size j = 0;
  for (; j + kWidth <= n; j += kWidth)
    store(out + j, offset(load(row + j), load(anchor + j), load(factors + j)));
  for (; j < n; ++j) {
    double lanes[kWidth];
    store(lanes, offset(broadcast(row[j]), broadcast(anchor[j]), broadcast(factors[j])));
    out[j] = lanes[0];
  }
}

double squared_distance(const double* row, const double* anchor, const double* factors,
                        const double* next, Size n) {
  Vec squares = zero();
  for (Size j = 0; j < n; j += kWidth) {
    LOCALDR_PREFETCH(next + j);
    const Vec shifted = (load(row + j) - load(anchor + j)) * load(factors + j);
    squares = fma(shifted, shifted, squares);
  }
  return sum(squares);
}

void center_row(double* row, const double* mean, double root_weight, double* squares, Size n) {
  for (Size j = 0; j < n; j += kWidth) {
    const Vec centered = (load(row + j) - load(mean + j)) * broadcast(root_weight);
    store(row + j, centered);
    store(squares + j, fma(centered, centered, load(squares + j)));
  }
}

template <int kHeight>
void add_chosen(ConstRows factors, ConstRows a, const Size* indices, Rows out, Size first, Size n) {
  const double* rows[kHeight];
  Vec upper[kHeight];
  Vec lower[kHeight];
  LOCALDR_UNROLL
  for (int i = 0; i < kHeight; ++i) {
    rows[i] = a.data + indices[first + i] * a.stride;
    upper[i] = broadcast(factors.data[first + i]);
    lower[i] = broadcast(factors.data[factors.stride + first + i]);
  }
  for (Size j = 0; j < n; j += kWidth) {
    Vec upper_sum = load(out.data + j);
    Vec lower_sum = load(out.data + out.stride + j);
    LOCALDR_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      upper_sum = fma(upper[i], load(rows[i] + j), upper_sum);
      lower_sum = fma(lower[i], load(rows[i] + j), lower_sum);
    }
    store(out.data + j, upper_sum);
    store(out.data + out.stride + j, lower_sum);
  }
}

void combine_chosen(ConstRows factors, ConstRows a, const Size* indices, Rows out, Size m, Size n) {
  for (Size j = 0; j < n; ++j) out.data[j] = out.data[out.stride + j] = 0;
  Size i = 0;
  for (; i + 4 <= m; i += 4) add_chosen<4>(factors, a, indices, out, i, n);
  for (; i < m; ++i) add_chosen<1>(factors, a, indices, out, i, n);
}

constexpr NeighborKernels kNeighborKernels = {
    split,     collect,    root_of_sum,      similarities, tricube,
    shift_row, offset_row, squared_distance, center_row,   combine_chosen};
