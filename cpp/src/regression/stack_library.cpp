#include "regression/stack_library.hpp"

#include <algorithm>

#include <utility>

namespace localdr {
namespace {

// A sharp kernel on few rows follows curvature, and `LWPLS`'s own default averages out noise.
// Further sizes, metrics and all-row kernels did not lower the error on the sets in the benchmarks.
constexpr Locality kTight{30, Kernel::kLesnoff, 1.0};

constexpr Locality kBroad{240, Kernel::kTricube, {}};
constexpr MemberMetric kLearnedMetrics[] = {{StackMetric::kPls, 6},
                                            {StackMetric::kPls, MetricMaps::kMostDirections},
                                            {StackMetric::kSlopes, MetricMaps::kMostDirections}};

}  // namespace

std::vector<Member> candidate_members(Index components) {
  const Request request = Request::up_to(components);
  std::vector<Member> members;
  for (const Locality& locality : {kTight, kUsualLocality, kBroad}) {
    members.push_back({kEuclideanMetric, locality, request, {}});
  }
  for (const MemberMetric& metric : kLearnedMetrics) {
    for (const Locality& locality : {kTight, kUsualLocality}) {
      members.push_back({metric, locality, request, {}});
    }
  }
  return members;
}

SharedInputs::SharedInputs(const TrainingSet& set, bool store_products)
    : euclidean(Embedding::euclidean(set.x_scaling), set.rows.x()) {
  if (store_products) {
    cache = ProductCache(set, {kTight.n_neighbors, kUsualLocality.n_neighbors, kBroad.n_neighbors});
  }
}

StackLibrary::StackLibrary(TrainingSet set, const MetricMaps& maps,
                           const std::vector<Member>& members,
                           std::shared_ptr<const SharedInputs> shared)
    : set_(std::move(set)), shared_(std::move(shared)) {
  MemberMetric previous = kEuclideanMetric;
  for (const Member& member : members) {
    if (std::exchange(previous, member.metric) == member.metric) continue;
    Table map = member.metric.first == StackMetric::kPls ? maps.scores : maps.slopes;
    map.resize(std::min(member.metric.second, map.rows()), map.cols());
    indexes_.emplace_back(
        member.metric,
        NeighborIndex(Embedding::linear(set_.x_scaling, std::move(map)), set_.rows.x()));
  }
}

Library StackLibrary::in_metric(MemberMetric metric) const {
  for (const auto& [its_metric, index] : indexes_) {
    if (its_metric == metric) return {set_, index, shared_->cache, {}};
  }
  return shared_->library(set_);
}

MemberWorker::MemberWorker(const StackLibrary& library, const std::vector<Member>& members)
    : members_(members) {
  for (Index m = 0; m < static_cast<Index>(members.size()); ++m) {
    if (m == 0 || members[m].metric != members[m - 1].metric) {
      searches_.push_back({QueryWorker(library.in_metric(members[m].metric)), 1, 0});
    }
    Search& search = searches_.back();
    search.n_neighbors = std::max(search.n_neighbors, members[m].locality.n_neighbors.value_or(1));
    search.end = m + 1;
  }
}

void MemberWorker::solve(const MatrixView& queries, const Consumer& consume) {
  Index m = 0;
  for (Search& search : searches_) {
    search.worker.search(queries, search.n_neighbors);
    for (; m < search.end; ++m) {
      search.worker.solve(members_[m].locality, members_[m].request,
                          [&consume, m](Index i, const Query& query) { consume(m, i, query); });
    }
  }
}

}  // namespace localdr
