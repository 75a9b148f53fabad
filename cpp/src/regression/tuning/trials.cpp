#include "regression/tuning/trials.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "regression/engine/fallback.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/pls_entries.hpp"
#include "regression/tuning/squared_loss.hpp"

namespace localdr {
namespace {

// Spectra seldom need more than the first. The count doubles while the last quarter of the counts
// still cuts the squared error to this share.
constexpr Index kFirstTrialComponents = 20;
constexpr Index kMostTrialComponents = 80;
constexpr double kStillFalling = 0.85;
// The folds in memory at once hold at most this many values, unless one alone does.
constexpr Index kTrialValues = 8'000'000;
// Falling back costs more the more the local models gain over the global one. So the limit of
// remoteness starts here and grows with the square of the ratio of their squared errors.
constexpr double kLeastRemoteness = 8;
constexpr double kMostRemoteness = 256;

// All candidates first run on one fold in this many. If those hold enough rows, a fit that is worse
// than the best by this many standard errors can drop out.
constexpr Index kFoldsPerHeatFold = 5;
constexpr Index kFewestInHeat = 50;
constexpr double kClearlyWorse = 2;

// The trial of one family with one largest count.
class Race {
 public:
  Race(Job& job, const Samples& samples, const Proposal& proposal, const TestedRows& tested,
       Index components)
      : job_(job),
        samples_(samples),
        proposal_(proposal),
        tested_(tested),
        components_(components) {}

  void run(const std::vector<Index>& folds) {
    const auto try_one = [&](Index i, Index /*end*/) { try_fold(tested_.folds.folds[folds[i]]); };
    parallel_for(
        job_, size_of(folds), 1, [&] { return try_one; },
        kTrialValues / proposal_.view.rows(samples_).matrix().size());
  }

  // Drops the fits that get no weight on the rows that have a share, and are clearly worse there
  // than the best. The global ones stay, for the others to fall back on.
  void drop_hopeless(const RowArray& shares) {
    const Entries entries = result(shares).entries;
    const RowArray weights = SquaredLoss().best_weights(entries, shares, {});
    const auto squares = [&](Index c) { return entries.results.row(c).square(); };
    Index best = 0;
    entries.results.matrix().cwiseAbs2().lazyProduct(shares.matrix().transpose()).minCoeff(&best);
    std::vector<bool> has_hope(runners_.back().fit + 1);
    for (Index c = 0; c < size_of(runners_); ++c) {
      const RowArray excess = shares * (squares(c) - squares(best));
      if (runners_[c].entrant.member == 0 || weights[c] > 0 ||
          excess.sum() <= kClearlyWorse * excess.matrix().norm())
        has_hope[runners_[c].fit] = true;
    }
    runners_.erase(std::remove_if(runners_.begin(), runners_.end(),
                                  [&](const Runner& runner) { return !has_hope[runner.fit]; }),
                   runners_.end());
    wanted_.assign(runners_.back().entrant.member + 1, false);
    for (const Runner& runner : runners_) wanted_[runner.entrant.member] = true;
  }

  bool is_still_falling() const {
    double early = std::numeric_limits<double>::infinity();
    double late = early;
    for (const Runner& runner : runners_) {
      double& least = 4 * (runner.count - 1) < 3 * components_ ? early : late;
      least = std::min(least, mean_square(runner, tested_.shares));
    }
    return late + kRoundingError * kRoundingError < kStillFalling * early;
  }

  // On the rows that have a share.
  Trial result(const RowArray& shares) const {
    Trial trial{{Table(size_of(runners_), shares.size()), {}, {}}, {}, components_};
    double global_error = std::numeric_limits<double>::infinity();
    double local_error = global_error;
    for (const Runner& runner : runners_) {
      const double error = mean_square(runner, shares) + kRoundingError * kRoundingError;
      if (has_remoteness(runner)) local_error = std::min(local_error, error);
      if (runner.entrant.member > 0 || !clearly_less(error, global_error)) continue;
      global_error = error;
      trial.global_count = runner.count;
    }
    const double gain = global_error / local_error;
    trial.remoteness_limit =
        std::clamp(kLeastRemoteness * gain * gain, kLeastRemoteness, kMostRemoteness);

    for (const Runner& runner : runners_) {
      Row blended = trial.entries.results.row(size_of(trial.entrants));
      for (Index i = 0; i < blended.size(); ++i) {
        const double share = local_share(remoteness_(runner.row, i), trial.remoteness_limit);
        blended[i] =
            share * errors_(runner.row, i) + (1 - share) * errors_(trial.global_count - 1, i);
      }
      trial.entrants.push_back(runner.entrant);
      trial.entries.fits.push_back(runner.fit);
      trial.entries.is_local.push_back(has_remoteness(runner));
    }
    return trial;
  }

 private:
  // A candidate, and its row in the tables.
  struct Runner {
    Trial::Entrant entrant;
    Index row;
    Index count;
    Index fit;
  };

  bool has_remoteness(const Runner& runner) const {
    return (remoteness_.row(runner.row) > 0).any();
  }
  double mean_square(const Runner& runner, const RowArray& shares) const {
    return (errors_.row(runner.row).square() * shares).sum();
  }

  void list_runners(const Family& family) {
    Index fit = -1;
    for (Index m = 0; m < size_of(family.members); ++m) {
      const Member& member = *family.members[m];
      for (Index c = 0; c < size_of(member.candidates); ++c) {
        if (c == 0 || !member.shares_fit_with_previous(c)) ++fit;
        runners_.push_back({{m, c}, size_of(runners_), member.candidates[c].count, fit});
      }
    }
    errors_ = remoteness_ = Table(size_of(runners_), tested_.shares.size());
  }

  void try_fold(const Fold& fold) {
    const Targets& targets = tested_.targets;
    const Targets training = targets.only(tested_.plan.training(fold));
    std::optional<View> focused;
    if (proposal_.is_focused()) {
      focused = proposal_.focused(samples_, training);
      prepare_for_trials(*focused, samples_, training, proposal_.breadth);
    }
    Context context(samples_, focused ? *focused : proposal_.view, training);
    context.stored_queries = fold.tested.data();
    const Family family(job_, context, components_, proposal_.breadth, wanted_);
    std::call_once(listed_, [&] { list_runners(family); });

    const Matrix queries = context.set.x.select(fold.tested);
    for (Index m = 0; m < size_of(family.members); ++m) {
      std::vector<Index> rows;
      std::vector<Candidate> running;
      for (const Runner& runner : runners_) {
        if (runner.entrant.member != m) continue;
        rows.push_back(runner.row);
        running.push_back(family.members[m]->candidates[runner.entrant.candidate]);
      }
      if (rows.empty()) continue;
      family.members[m]->candidates = running;
      family.members[m]->answer(
          job_, context, queries, false, [&](Index i, Index c, const Answer& answer) {
            errors_(rows[c], fold.start + i) =
                targets.difference(*answer.prediction, *targets.y.row(fold.tested[i]));
            if (answer.query)
              remoteness_(rows[c], fold.start + i) =
                  remoteness(answer.query->estimates, answer.entry);
          });
    }
  }

  Job& job_;
  const Samples& samples_;
  const Proposal& proposal_;
  const TestedRows& tested_;
  const Index components_;
  std::once_flag listed_;
  std::vector<Runner> runners_;
  // The members that are still running, or nothing while all are.
  std::vector<bool> wanted_;
  // Without any fallback: one row a candidate, and one column a tested row.
  Table errors_;
  Table remoteness_;
};

}  // namespace

Trial try_family(Job& job, const Samples& samples, const Proposal& proposal,
                 const TestedRows& tested) {
  const Index varying = (proposal.view.scaling().spreads() > 0).count();
  const Index most = std::clamp<Index>(varying, 1, kMostTrialComponents);
  std::vector<Index> heat;
  std::vector<Index> rest;
  RowArray in_heat = tested.shares;
  for (Index f = 0; f < size_of(tested.folds.folds); ++f) {
    const Fold& fold = tested.folds.folds[f];
    const bool is_first = f % kFoldsPerHeatFold == kFoldsPerHeatFold / 2;
    (is_first ? heat : rest).push_back(f);
    if (!is_first) in_heat.segment(fold.start, size_of(fold.tested)).setZero();
  }
  for (Index components = kFirstTrialComponents;; components *= 2) {
    Race race(job, samples, proposal, tested, std::min(components, most));
    race.run(heat);
    if ((in_heat > 0).count() >= kFewestInHeat && !rest.empty())
      race.drop_hopeless(in_heat / in_heat.sum());
    race.run(rest);
    if (components >= most || !race.is_still_falling()) return race.result(tested.shares);
  }
}

}  // namespace localdr
