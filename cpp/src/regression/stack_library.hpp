#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "regression/learned_metrics.hpp"

namespace localdr {

/// A metric, and the most directions that it compares.
using MemberMetric = std::pair<StackMetric, Index>;
constexpr MemberMetric kEuclideanMetric{StackMetric::kEuclidean, 0};

/// One local model of a stack.
struct Member {
  MemberMetric metric = kEuclideanMetric;
  Locality locality;
  Request request;
  /// One for each count of the request.
  std::vector<double> weights;
};

/// The members that every stack chooses from, with counts up to `components` and no weights.
std::vector<Member> candidate_members(Index components);

/// What depends on X alone, and so serves every output.
struct SharedInputs {
  /// Inner products pay only if enough queries will come.
  SharedInputs(const TrainingSet& set, bool store_products);

  Library library(const TrainingSet& set) const { return {set, euclidean, cache, {}}; }

  NeighborIndex euclidean;
  ProductCache cache;
};

/// One output's training rows, ready for search in the metrics of some members.
class StackLibrary {
 public:
  StackLibrary(TrainingSet set, const MetricMaps& maps, const std::vector<Member>& members,
               std::shared_ptr<const SharedInputs> shared);

  const TrainingSet& set() const { return set_; }
  Library in_metric(MemberMetric metric) const;

 private:
  TrainingSet set_;
  std::shared_ptr<const SharedInputs> shared_;
  std::vector<std::pair<MemberMetric, NeighborIndex>> indexes_;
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
