#include "regression/stack_library.hpp"

#include <algorithm>

#include <utility>

#include "regression/global_fit.hpp"

namespace localdr {
namespace {

// A sharp kernel on few rows follows curvature, and `LWPLS`'s own default averages out noise.
// Further sizes, metrics and all-row kernels did not lower the error on the sets in the benchmarks.
constexpr Locality kTight{30, Kernel::kLesnoff, 1.0};
constexpr Locality kUsual{100, Kernel::kTricube, {}};
constexpr Locality kBroad{240, Kernel::kTricube, {}};
// From the few scores that say most about y to enough to describe X.
constexpr Index kScoreCounts[] = {3, 6, 20};

}  // namespace

std::vector<Member> candidate_members(Index components) {
  const Request request = Request::up_to(components);
  std::vector<Member> members;
  for (const Locality& locality : {kTight, kUsual, kBroad}) {
    members.push_back({0, locality, request, {}});
  }
  for (const Index scores : kScoreCounts) {
    for (const Locality& locality : {kTight, kUsual}) {
      members.push_back({scores, locality, request, {}});
    }
  }
  return members;
}

GlobalPls::GlobalPls(const TrainingSet& set, Index components) {
  const Index scores = *std::rbegin(kScoreCounts);
  DirectSolver solver(set, {});
  solver.prepare(global_rows(set), {std::max(components, scores)});
  for (Index count = 1; count <= components; ++count) fits.push_back(solver.linear_fit(count));
  score_map = standardized_scores(solver.latent_model(scores), scores);
}

SharedInputs::SharedInputs(const TrainingSet& set, bool store_products)
    : euclidean(Embedding::euclidean(set.x_scaling), set.rows.x()) {
  if (store_products) {
    cache = ProductCache(set, {kTight.n_neighbors, kUsual.n_neighbors, kBroad.n_neighbors});
  }
}

StackLibrary::StackLibrary(TrainingSet set, const Table& score_map,
                           const std::vector<Member>& members,
                           std::shared_ptr<const SharedInputs>& shared, bool store_products)
    : set_(std::move(set)) {
  if (!shared) shared = std::make_shared<SharedInputs>(set_, store_products);
  shared_ = shared;
  Index previous = 0;
  for (const Member& member : members) {
    if (std::exchange(previous, member.scores) == member.scores) continue;
    Table map = score_map;
    map.resize(std::min(member.scores, map.rows()), map.cols());
    score_indexes_.emplace_back(
        member.scores,
        NeighborIndex(Embedding::linear(set_.x_scaling, std::move(map)), set_.rows.x()));
  }
}

Library StackLibrary::in_metric(Index scores) const {
  const auto found = std::find_if(score_indexes_.begin(), score_indexes_.end(),
                                  [&](const auto& entry) { return entry.first == scores; });
  return {set_, scores == 0 ? shared_->euclidean : found->second, shared_->cache, {}};
}

MemberWorker::MemberWorker(const StackLibrary& library, const std::vector<Member>& members)
    : members_(members) {
  for (Index m = 0; m < static_cast<Index>(members.size()); ++m) {
    if (m == 0 || members[m].scores != members[m - 1].scores) {
      searches_.push_back({QueryWorker(library.in_metric(members[m].scores)), 1, 0});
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
