#include "linalg/gram_schmidt.hpp"

#include <cmath>

namespace localdr {

void orthonormalize(Table& rows, double tolerance, Table& transform) {
  const Index count = rows.rows();
  transform.set_zero(count + 1, count);
  double* overlaps = transform.data(count);
  Index kept = 0;
  for (Index i = 0; i < count; ++i) {
    rows.row(kept) = rows.row(i);
    transform.row(kept).setZero();
    transform(kept, i) = 1;
    // The second pass removes what cancellation left in the first.
    for (int pass = 0; pass < 2 && kept > 0; ++pass) {
      dot_rows(rows, kept, rows.data(kept), overlaps);
      Row(overlaps, kept) *= -1;
      combine_rows(overlaps, rows, kept, rows.data(kept), simd::Store::kAdd);
      combine_rows(overlaps, transform, kept, transform.data(kept), simd::Store::kAdd);
    }
    const double norm = std::sqrt(squared_norm(rows.data(kept), rows.stride()));
    if (!(norm > tolerance)) continue;
    rows.row(kept) *= 1 / norm;
    transform.row(kept) *= 1 / norm;
    ++kept;
  }
  rows.resize(kept, rows.cols());
  transform.resize(kept, count);
}

}  // namespace localdr
