#include "regression/tuning/race.hpp"

#include <algorithm>
#include <limits>
#include <string_view>
#include <unordered_map>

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
// Falling back costs more the more the local models gain over the global one. So the limit of
// remoteness starts here and grows with the square of the ratio of their squared errors.
constexpr double kLeastRemoteness = 8;
constexpr double kMostRemoteness = 256;

// A fold's rows by their inputs. Those with equal ones, as at repeated set points, are one query.
struct Queries {
  Queries(const RowStore& x, const std::vector<Index>& tested) {
    std::unordered_map<std::string_view, Index> numbers;
    for (Index i = 0; i < size_of(tested); ++i) {
      const std::string_view bytes(reinterpret_cast<const char*>(x.row(tested[i])),
                                   x.cols() * sizeof(double));
      const auto [entry, is_new] = numbers.emplace(bytes, rows.size());
      if (is_new) rows.push_back(tested[i]);
      places.resize(rows.size());
      places[entry->second].push_back(i);
    }
  }

  // For each query, a stored row, and the places in the fold of all that it stands for.
  std::vector<Index> rows;
  std::vector<std::vector<Index>> places;
};

}  // namespace

Race::Race(Job& job, const Samples& samples, const Proposal& proposal, const TestedRows& tested)
    : job_(job), samples_(samples), proposal_(proposal), tested_(tested) {}

void Race::start(const std::vector<Fold>& folds, const std::vector<Index>& seen) {
  View& view = proposal_.view;
  const Index varying = (view.scaling().spreads() > 0).count();
  const Index most = std::clamp<Index>(varying, 1, kMostTrialComponents);
  proposal_.compact(samples_);
  if (!proposal_.is_focused())
    prepare_for_members(view, samples_, tested_.targets, proposal_.breadth, tested_.shares.size());
  do {
    components_ = std::min(std::max(2 * components_, kFirstTrialComponents), most);
    runners_.clear();
    for_each_family(job_, samples_, proposal_, tested_, folds, components_, {},
                    [this](const Fold& fold, const Family& family) {
                      list_runners(family);
                      try_fold(fold, family);
                    });
  } while (components_ < most && is_still_falling(seen));
}

void Race::run(const std::vector<Fold>& folds) {
  if (runners_.empty()) return;
  for_each_family(job_, samples_, proposal_, tested_, folds, components_, wanted_,
                  [this](const Fold& fold, const Family& family) { try_fold(fold, family); });
}

void Race::list_runners(const Family& family) {
  const std::lock_guard<std::mutex> lock(listing_);
  if (!runners_.empty()) return;
  for (const Entrant& entrant : family.entrants()) {
    const Index count = family.members[entrant.member]->candidates[entrant.candidate].count;
    runners_.push_back({entrant, size_of(runners_), count});
  }
  errors_.set_zero(size_of(runners_), tested_.shares.size());
  remoteness_.set_zero(size_of(runners_), tested_.shares.size());
}

void Race::try_fold(const Fold& fold, const Family& family) {
  const Targets& targets = tested_.targets;
  Context context = family.context;
  const Queries distinct(context.set.x, fold.tested);
  context.stored_queries = distinct.rows.data();
  const Matrix queries = context.set.x.select(distinct.rows);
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
    const auto record = [&](Index query, Index c, const Answer& answer) {
      const double remote = answer.query ? remoteness(answer.query->estimates, answer.entry) : 0;
      for (const Index i : distinct.places[query]) {
        errors_(rows[c], fold.start + i) =
            targets.difference(*answer.prediction, targets.value(fold.tested[i], 0));
        remoteness_(rows[c], fold.start + i) = remote;
      }
    };
    family.members[m]->answer(job_, context, queries, false, record);
  }
}

// One for each runner, with what rounding would add.
RowArray Race::mean_squares(const std::vector<Index>& seen) const {
  RowArray shares = RowArray::Zero(errors_.cols());
  shares(seen) = tested_.shares(seen) / tested_.shares(seen).sum();
  RowArray squares(size_of(runners_));
  for (Index r = 0; r < squares.size(); ++r)
    squares[r] = (errors_.row(runners_[r].row).square() * shares).sum();
  return squares + kRoundingError * kRoundingError;
}

bool Race::is_still_falling(const std::vector<Index>& seen) const {
  const RowArray squares = mean_squares(seen);
  double early = std::numeric_limits<double>::infinity();
  double late = early;
  for (Index r = 0; r < squares.size(); ++r) {
    double& least = 4 * (runners_[r].count - 1) < 3 * components_ ? early : late;
    least = std::min(least, squares[r]);
  }
  return late < kStillFalling * early;
}

Trial Race::result(const std::vector<Index>& seen) const {
  Trial trial{{Table(size_of(runners_), size_of(seen)), {}, {}}, {}, components_};
  const RowArray squares = mean_squares(seen);
  double global_error = std::numeric_limits<double>::infinity();
  double local_error = global_error;
  for (Index r = 0; r < squares.size(); ++r) {
    const Runner& runner = runners_[r];
    trial.entrants.push_back(runner.entrant);
    trial.entries.fits.push_back(runner.entrant.fit);
    trial.entries.is_local.push_back((remoteness_.row(runner.row) > 0).any());
    if (trial.entries.is_local.back()) local_error = std::min(local_error, squares[r]);
    if (runner.entrant.member > 0 || !clearly_less(squares[r], global_error)) continue;
    global_error = squares[r];
    trial.global_count = runner.count;
  }
  if (runners_.empty()) return trial;
  const double gain = global_error / local_error;
  trial.remoteness_limit =
      std::clamp(kLeastRemoteness * gain * gain, kLeastRemoteness, kMostRemoteness);

  const double* global = errors_.data(trial.global_count - 1);
  for (Index r = 0; r < squares.size(); ++r) {
    const double* own = errors_.data(runners_[r].row);
    const double* remote = remoteness_.data(runners_[r].row);
    double* blended = trial.entries.results.data(r);
    for (const Index i : seen) {
      const double share = local_share(remote[i], trial.remoteness_limit);
      *blended++ = share * own[i] + (1 - share) * global[i];
    }
  }
  return trial;
}

void Race::keep(const RowArray& weights) {
  if (weights.sum() == 0) {
    runners_.clear();
    return;
  }
  // A few counts beyond the last useful one run on too, as the rows so far cannot tell them apart.
  constexpr Index kSpareCounts = 5;
  std::vector<Index> most(runners_.back().entrant.fit + 1);
  for (Index r = 0; r < size_of(runners_); ++r) {
    if (weights[r] > 0) most[runners_[r].entrant.fit] = runners_[r].count + kSpareCounts;
  }
  const auto stops = [&](const Runner& runner) {
    return runner.entrant.member > 0 && runner.count > most[runner.entrant.fit];
  };
  runners_.erase(std::remove_if(runners_.begin(), runners_.end(), stops), runners_.end());
  wanted_.assign(runners_.back().entrant.member + 1, false);
  for (const Runner& runner : runners_) wanted_[runner.entrant.member] = true;
}

}  // namespace localdr
