#include "neighbors/neighbor_index.hpp"

#include <algorithm>
#include <utility>

#include "support/job.hpp"

namespace localdr {

NeighborIndex::NeighborIndex(Embedding embedding, const MatrixView& rows)
    : embedding_(std::move(embedding)), points_(embedding_.dimensions()) {
  points_.reserve(rows.rows());
  append(rows);
  if (KdTree::pays_off(points_.size(), points_.dimensions())) tree_ = KdTree(points_);
}

void NeighborIndex::append(const MatrixView& rows) {
  constexpr Index kRowsAtOnce = 48;
  Table coordinates;
  Table workspace;
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    embedding_.apply(rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first)),
                     coordinates, workspace);
    for (Index i = 0; i < coordinates.rows(); ++i) points_.append(coordinates.data(i));
    checkpoint();
  }
}

}  // namespace localdr
