#include "linalg/gram_schmidt.hpp"

#include <cmath>

namespace localdr {

void orthonormalize(Table& rows, double tolerance, Table& transform) {
  const Index count = rows.rows();
  transform.set_zero(count, count);
  Index kept = 0;
  for (Index i = 0; i < count; ++i) {
    rows.row(kept) = rows.row(i);
    transform.row(kept).setZero();
    transform(kept, i) = 1;
    // The second pass removes what cancellation left in the first.
    for (int pass = 0; pass < 2; ++pass) {
      for (Index j = 0; j < kept; ++j) {
        const double overlap = dot(rows.data(j), rows.data(kept), rows.stride());
        axpy(-overlap, rows.data(j), rows.data(kept), rows.stride());
        axpy(-overlap, transform.data(j), transform.data(kept), transform.stride());
      }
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
