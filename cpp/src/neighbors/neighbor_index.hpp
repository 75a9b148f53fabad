#pragma once

#include <vector>

#include "neighbors/embedding.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/packed_points.hpp"

namespace localdr {

/// The training rows in one metric, for any number of searchers to share.
class NeighborIndex {
 public:
  /// Lower bounds pay if they leave no more than one row in this many to be measured.
  static constexpr Index kRowsPerCandidate = 32;

  NeighborIndex() = default;
  /// Say `for_all_rows` if queries will weigh every row, which is much more work than the search.
  NeighborIndex(Embedding embedding, const MatrixView& rows, bool for_all_rows = false);

  /// Rows added later lie outside the tree, and are scanned.
  void append(const MatrixView& rows);
  void embed(const MatrixView& rows, PackedPoints& out) const;

  const Embedding& embedding() const { return embedding_; }
  /// It keeps no copy of many rows if scanning them is rare, or a small part of the work.
  bool keeps_points() const { return keeps_points_; }
  const PackedPoints& points() const { return points_; }
  const KdTree& tree() const { return tree_; }
  /// For many wide rows, an index of lower bounds on their distances: in a few dimensions if the
  /// rows lie near those, and else in single precision. Null if neither would leave few candidates.
  const NeighborIndex* bounds() const { return bounds_.empty() ? nullptr : bounds_.data(); }
  Index size() const { return size_; }

 private:
  NeighborIndex(Embedding embedding, PackedPoints points, const MatrixView& rows);
  void find_bounds(const MatrixView& rows);
  void store_points(const MatrixView& rows, bool may_use_tree);

  Embedding embedding_;
  bool keeps_points_ = true;
  PackedPoints points_;
  KdTree tree_;
  std::vector<NeighborIndex> bounds_;  // one or none
  Index size_ = 0;
};

}  // namespace localdr
