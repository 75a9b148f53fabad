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

  /// Looks for each query's `wanted` nearest rows. A caller that has ‖x‖² − 2 q·x for each query q
  /// and row x may pass them as `known`, with infinity up to whole vectors, if there is no tree.
  void start(const MatrixView& queries, Index wanted, RowFilter filter = {},
             const Table* known = nullptr);
  /// Searches for query `i` again, after the filter has changed its mind.
  void repeat(Index i);

  /// The rows and distances for query `i`: the nearest, and any that may be tied with the last.
  void neighbors(Index i, Neighborhood& out);

 private:
  void scan(Index first_query, Index count, Shortlist* lists, Index capacity);
  void take_shortlist(Index i, Neighborhood& out);
  void take_all_rows(Index i, Neighborhood& out);
  void finish_distances(Index i, Neighborhood& out);
  /// Of `count` queries from `first` on, with the points from `begin` to before `end`, which are
  /// embedded now if the index has no copy.
  void find_products(Index first, Index count, Index begin, Index end, Table& out);

  const NeighborIndex& index_;
  const MatrixView rows_;
  PackedPoints slice_;
  Table slice_values_;
  Index wanted_ = 0;
  RowFilter filter_;
  const Table* known_ = nullptr;
  Table coordinates_;
  Table factors_;  // [−2q, 1] for each query
  Table values_;
  std::vector<double> squared_lengths_;
  std::vector<Shortlist> lists_;
  Shortlist long_list_;
  OrderStatistics order_;
};

}  // namespace localdr
