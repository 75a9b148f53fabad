#pragma once

#include <functional>
#include <vector>

#include "neighbors/neighbor_index.hpp"
#include "neighbors/neighborhood.hpp"
#include "neighbors/shortlist.hpp"

namespace localdr {

/// Whether a query, by its place in the batch, may have a row as a neighbour. Unset, all may.
using RowFilter = std::function<bool(Index query, Index row)>;

/// One thread's exact search. It takes queries in blocks, so that each pass over the training rows
/// serves many of them.
class Searcher {
 public:
  /// `rows` are those of the index, and must outlive the searcher.
  Searcher(const NeighborIndex& index, const MatrixView& rows)
      : index_(index), rows_(rows), slice_(index.embedding().dimensions()) {}

  /// Looks for each query's `wanted` nearest rows.
  void start(const MatrixView& queries, Index wanted, RowFilter filter = {});
  /// Searches for query `i` again, after the filter has changed its mind.
  void repeat(Index i);

  /// The rows and distances for query `i`: the nearest, and any that may be tied with the last.
  void neighbors(Index i, Neighborhood& out);

 private:
  void scan(Index first_query, Index count, Shortlist* lists, Index capacity);
  void take_shortlist(Index i, Neighborhood& out);
  void take_all_rows(Index i, Neighborhood& out);
  void finish_distances(Index i, Neighborhood& out);
  /// With the points from `begin` to before `end`, which are embedded now if the index has no copy.
  void find_products(const LeftFactor& factors, Index begin, Index end, Table& out);

  const NeighborIndex& index_;
  const MatrixView rows_;
  PackedPoints slice_;
  Table slice_values_;
  Index wanted_ = 0;
  RowFilter filter_;
  Table coordinates_;
  Table factors_;  // [−2q, 1] for each query
  Table values_;
  std::vector<double> squared_lengths_;
  std::vector<Shortlist> lists_;
  Shortlist long_list_;
  OrderStatistics order_;
};

}  // namespace localdr
