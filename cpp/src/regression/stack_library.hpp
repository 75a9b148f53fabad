#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "regression/query_worker.hpp"

namespace localdr {

/// One local model of a stack.
struct Member {
  /// The PLS scores that its metric compares; 0 for the Euclidean distance.
  Index scores = 0;
  Locality locality;
  Request request;
  /// One for each count of the request.
  std::vector<double> weights;
};

/// The members that every stack chooses from, with counts up to `components` and no weights.
std::vector<Member> candidate_members(Index components);

/// PLS on all rows: the fit for each count from 1, and the map to its standardised scores.
struct GlobalPls {
  GlobalPls(const TrainingSet& set, Index components);

  std::vector<LinearFit> fits;
  Table score_map;
};

/// What depends on X alone, and so serves every output.
struct SharedInputs {
  /// Inner products pay only if enough queries will come.
  SharedInputs(const TrainingSet& set, bool store_products);

  NeighborIndex euclidean;
  ProductCache cache;
};

/// One output's training rows, ready for search in the metrics of some members.
class StackLibrary {
 public:
  /// Makes `shared` if it is null.
  StackLibrary(TrainingSet set, const Table& score_map, const std::vector<Member>& members,
               std::shared_ptr<const SharedInputs>& shared, bool store_products = true);

  const TrainingSet& set() const { return set_; }
  Library in_metric(Index scores) const;

 private:
  TrainingSet set_;
  std::shared_ptr<const SharedInputs> shared_;
  std::vector<std::pair<Index, NeighborIndex>> score_indexes_;
};

/// One thread's way through all members for a block of queries. Members in a row that share a
/// metric share one search.
class MemberWorker {
 public:
  /// Receives a member's number, a query's place in the block, and the results there.
  using Consumer = std::function<void(Index, Index, const Query&)>;

  MemberWorker(const StackLibrary& library, const std::vector<Member>& members);
  void solve(const MatrixView& queries, const Consumer& consume);

 private:
  struct Search {
    QueryWorker worker;
    Index n_neighbors;
    Index end;
  };

  const std::vector<Member>& members_;
  std::vector<Search> searches_;
};

}  // namespace localdr
