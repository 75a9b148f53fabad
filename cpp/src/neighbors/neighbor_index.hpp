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

  const Embedding& embedding() const { return embedding_; }
  const PackedPoints& points() const { return points_; }
  const KdTree& tree() const { return tree_; }
  Index size() const { return points_.size(); }

 private:
  Embedding embedding_;
  PackedPoints points_;
  KdTree tree_;
};

}  // namespace localdr
