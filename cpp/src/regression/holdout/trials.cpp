#include "regression/holdout/trials.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "regression/stack/family.hpp"

namespace localdr {
namespace {

// Spectra seldom need more than the first. The count doubles while the last quarter of the counts
// still cuts the squared error to this share.
constexpr Index kFirstTrialComponents = 20;
constexpr Index kMostTrialComponents = 80;
constexpr double kStillFalling = 0.85;
// The folds in memory at once hold at most this many values, unless one alone does.
constexpr Index kTrialValues = 8'000'000;

// Also gives each candidate's count.
Trial try_counts(Job& job, const Samples& samples, const Proposal& proposal, const Targets& targets,
                 const Holdout& plan, const FoldList& folds, Index components,
                 std::vector<Index>& counts) {
  Trial trial{components, {}, {}};
  std::once_flag sized;
  const auto try_fold = [&](Index f, Index /*end*/) {
    const Fold& fold = folds.folds[f];
    const Targets training = targets.only(plan.training(fold));
    std::optional<View> focused;
    if (proposal.is_focused()) {
      focused = proposal.focused(samples, training);
      Family::prepare(*focused, samples, training, proposal.breadth);
    }
    Context context(samples, focused ? *focused : proposal.view, training);
    context.stored_queries = fold.tested.data();
    const auto members = Family(job, context, components, proposal.breadth).members();
    std::call_once(sized, [&] {
      for (const auto& member : members) {
        for (const Candidate& candidate : member->candidates) counts.push_back(candidate.count);
      }
      trial.errors = trial.remoteness = Table(size_of(counts), size_of(folds.tested));
    });

    const Matrix queries = context.set.x.select(fold.tested);
    Index first = 0;
    for (const auto& member : members) {
      member->answer(job, context, queries, false, [&](Index i, Index c, const Answer& answer) {
        trial.errors(first + c, fold.start + i) =
            targets.difference(*answer.prediction, *targets.y.row(fold.tested[i]));
        if (answer.query)
          trial.remoteness(first + c, fold.start + i) =
              remoteness(answer.query->estimates, answer.entry);
      });
      first += size_of(member->candidates);
    }
  };
  parallel_for(
      job, size_of(folds.folds), 1, [&] { return try_fold; },
      kTrialValues / proposal.view.rows(samples).matrix().size());
  return trial;
}

bool still_falling(const Trial& trial, const std::vector<Index>& counts, const RowArray& shares) {
  constexpr double kRounding = 1e-20;
  double early = std::numeric_limits<double>::infinity();
  double late = early;
  for (Index c = 0; c < trial.errors.rows(); ++c) {
    double& least = 4 * (counts[c] - 1) < 3 * trial.components ? early : late;
    least = std::min(least, (trial.errors.row(c).square() * shares).sum());
  }
  return late + kRounding < kStillFalling * early;
}

}  // namespace

Trial try_family(Job& job, const Samples& samples, const Proposal& proposal, const Targets& targets,
                 const Holdout& plan, const FoldList& folds, const RowArray& shares) {
  const Index varying = (proposal.view.scaling().spreads() > 0).count();
  const Index most = std::clamp<Index>(varying, 1, kMostTrialComponents);
  for (Index components = kFirstTrialComponents;; components *= 2) {
    std::vector<Index> counts;
    Trial trial = try_counts(job, samples, proposal, targets, plan, folds,
                             std::min(components, most), counts);
    if (components >= most || !still_falling(trial, counts, shares)) return trial;
  }
}

}  // namespace localdr
