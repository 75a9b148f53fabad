// The two steps that fit a curve: sums for the smoother, and projection onto a polyline.

void add_to_spline_sums(ConstRows points, const Size* first, const double* factors, Size count,
                        Size cols, Rows sums) {
  for (Size i = 0; i < count; ++i) {
    double* target = sums.data + first[i] * sums.stride;
    for (Size j = 0; j < cols; j += kWidth) {
      const Vec x = load(points.data + i * points.stride + j);
      LOCALDR_UNROLL
      for (Size a = 0; a < 4; ++a) {
        double* cell = target + a * sums.stride + j;
        store(cell, fma(broadcast(factors[4 * i + a]), x, load(cell)));
      }
    }
  }
}

// Halves the lanes at each step, so that the comparisons need not wait for one another.
inline double least_lane(Vec a) {
  double lanes[kWidth];
  store(lanes, a);
  LOCALDR_UNROLL
  for (Size half = kWidth / 2; half > 0; half /= 2) {
    LOCALDR_UNROLL
    for (Size k = 0; k < half; ++k)
      lanes[k] = lanes[k + half] < lanes[k] ? lanes[k + half] : lanes[k];
  }
  return lanes[0];
}

// Compares ½|x − foot|² − ½|x|², which needs only the products of x with the vertices.
inline Size nearest_segment(const Segments& segments, const double* products) {
  constexpr double kLanes[kPadding] = {0, 1, 2, 3, 4, 5, 6, 7};
  Vec least = broadcast(kFarAway);
  Vec least_at = zero();
  Vec at = load(kLanes);
  for (Size k = 0; k < segments.count; k += kWidth) {
    const Vec product = load(products + k);
    const Vec behind = (product + load(segments.start_along + k)) - load(products + k + 1);
    const Vec fraction =
        min(max(behind * load(segments.minus_inverse_square + k), zero()), broadcast(1.0));
    const Vec cost = fma(fraction, fma(fraction, load(segments.half_square + k), behind),
                         load(segments.half_start_square + k) - product);
    least_at = if_less(cost, least, at, least_at);
    least = min(cost, least);
    at = at + broadcast(kWidth);
  }
  const Vec best = broadcast(least_lane(least));
  return static_cast<Size>(least_lane(if_less(best, least, broadcast(kFarAway), least_at)));
}

// Works from differences, which keep the digits that the products above lose.
inline Foot foot_on(const Segments& segments, Size segment, const double* x, Size cols,
                    bool slide) {
  const double* from = segments.vertices.data + segment * segments.vertices.stride;
  const double* to = from + segments.vertices.stride;
  Vec along = zero();
  for (Size j = 0; j < cols; j += kWidth) {
    along = fma(load(from + j) - load(x + j), load(to + j) - load(from + j), along);
  }
  double fraction = sum(along) * segments.minus_inverse_square[segment];
  if (!slide || segment > 0) fraction = fraction > 0 ? fraction : 0;
  if (!slide || segment + 1 < segments.count) fraction = fraction < 1 ? fraction : 1;
  Vec square = zero();
  for (Size j = 0; j < cols; j += kWidth) {
    const Vec gap =
        fma(broadcast(fraction), load(to + j) - load(from + j), load(from + j) - load(x + j));
    square = fma(gap, gap, square);
  }
  return {segment, fraction, sum(square)};
}

void find_feet(const Segments& segments, ConstRows points, ConstRows products, Size count,
               Size cols, bool slide, Foot* feet) {
  for (Size i = 0; i < count; ++i) {
    feet[i].segment =
        segments.count == 1 ? 0 : nearest_segment(segments, products.data + i * products.stride);
  }
  for (Size i = 0; i < count; ++i) {
    feet[i] = foot_on(segments, feet[i].segment, points.data + i * points.stride, cols, slide);
  }
}

constexpr CurveKernels kCurveKernels = {add_to_spline_sums, find_feet};
