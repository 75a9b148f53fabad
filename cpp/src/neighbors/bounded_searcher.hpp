#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "neighbors/searcher.hpp"

namespace localdr {

/// One thread's exact search, with the interface of `Searcher`. Where the index has lower bounds,
/// it measures rows in the order of those, until the next bound is beyond the last neighbour.
/// Queries for which that would take many rows are scanned together, as all are without bounds.
class BoundedSearcher {
 public:
  /// Each of the rows must be readable, and finite, as far as the kernels' padding reaches.
  BoundedSearcher(const NeighborIndex& index, const MatrixView& rows);

  void start(const MatrixView& queries, Index wanted, RowFilter filter = {},
             const Table* known = nullptr);
  void repeat(Index i);
  void neighbors(Index i, Neighborhood& out);

 private:
  /// Leaves in `open_` the queries for which more than `most` rows would have to be measured.
  void search_open(Index most);
  /// Measures more of one query's `candidates_`, and returns whether no others can be nearer.
  bool measure(Index i, Index count);
  void start_on(Searcher& searcher, const std::vector<Index>& queries, Index wanted);
  /// A query's place among the scanned, or −1.
  Index place_of(Index i) const;

  const NeighborIndex& index_;
  const MatrixView rows_;
  Searcher scanner_;
  std::optional<Searcher> by_bounds_;

  bool bounded_ = false;
  Index wanted_ = 0;
  RowFilter filter_;
  Table queries_;
  std::vector<Neighborhood> found_;
  // The queries without a result, and then those that were left to the scanner.
  std::vector<Index> open_;
  std::vector<Index> scanned_;
  Table gathered_;

  Neighborhood candidates_;
  std::vector<std::pair<double, Index>> by_bound_;
  OrderStatistics order_;
};

}  // namespace localdr
