#pragma once

#include "neighbors/embedding.hpp"
#include "neighbors/kd_tree.hpp"

namespace localdr {

/// The training rows in one metric, for any number of `Searcher`s to share.
class NeighborIndex {
 public:
  NeighborIndex() = default;
  NeighborIndex(Embedding embedding, const MatrixView& rows);

  /// Rows added later lie outside the tree, and are scanned.
  void append(const MatrixView& rows);
  /// Takes the rows before `row` out of every search. The others keep their numbers.
  void retire_before(Index row);

  const Embedding& embedding() const { return embedding_; }
  const PackedPoints& points() const { return points_; }
  const KdTree& tree() const { return tree_; }
  Index first_row() const { return first_row_; }
  Index live_rows() const { return points_.size() - first_row_; }

 private:
  Embedding embedding_;
  PackedPoints points_;
  KdTree tree_;
  Index first_row_ = 0;
};

}  // namespace localdr
