#include "regression/classes/voting.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "regression/classes/log_loss.hpp"
#include "regression/tuning/family.hpp"
#include "regression/tuning/stacking.hpp"

namespace localdr {
namespace {

constexpr Index kClassComponents = 30;
// With many classes fewer rows are tested, so that a candidate has about this many scores.
constexpr Index kMostScores = 60'000;
constexpr Index kFewestTestedRows = 200;

// The best views always keep the member that spots strangers, if need be with next to no weight.
constexpr Index kViewsForStrangers = 3;
constexpr double kLeastSpotterWeight = 1e-6;

// The held-out distances of a family's member that spots strangers.
struct Spotter {
  Index member = 0;
  Vector distances;
};

Trial try_on_classes(Job& job, const Samples& samples, const Proposal& proposal,
                     const TestedRows& tested, Spotter& spotter) {
  const Index classes = samples.classes;
  Trial trial;
  trial.components = kClassComponents;
  std::once_flag listed;
  const auto list_entrants = [&](const Family& family) {
    trial.entrants = family.entrants();
    for (const auto& [member, candidate, fit] : trial.entrants) {
      if (family.members[member]->spots_strangers())
        spotter = {member, Vector(tested.shares.size())};
      trial.entries.fits.push_back(fit);
    }
    trial.entries.results.resize(size_of(trial.entrants), classes * tested.shares.size());
  };
  const auto try_fold = [&](const Fold& fold, const Family& family) {
    std::call_once(listed, list_entrants, family);
    const Context& context = family.context;
    const Matrix queries = context.set.x.select(fold.tested);
    Index first = 0;
    for (const auto& member : family.members) {
      member->answer(job, context, queries, false, [&](Index i, Index c, const Answer& answer) {
        if (member->spots_strangers()) spotter.distances[fold.start + i] = answer.log_distance;
        const ConstRow scores(answer.prediction, classes);
        trial.entries.results.row(first + c).segment((fold.start + i) * classes, classes) =
            (scores - scores.mean())
                .min(Targets::kLargestDifference)
                .max(-Targets::kLargestDifference);
      });
      first += size_of(member->candidates);
    }
  };
  for_each_family(job, samples, proposal, tested, tested.folds.folds, trial.components, {},
                  try_fold);
  return trial;
}

// Returns a column of distances for each of those members that has weight.
Matrix keep_spotters(const std::vector<Trial>& trials, const std::vector<Spotter>& spotters,
                     RowArray& weights) {
  Matrix distances(spotters[0].distances.size(), 0);
  const double least = kLeastSpotterWeight * weights.sum();
  for (Index f = 0, first = 0; f < size_of(trials); first += size_of(trials[f++].entrants)) {
    std::vector<Index> own;
    for (Index e = 0; e < size_of(trials[f].entrants); ++e) {
      if (trials[f].entrants[e].member == spotters[f].member) own.push_back(first + e);
    }
    if (f < kViewsForStrangers && weights(own).sum() == 0) weights[own[0]] = least;
    if (weights(own).sum() == 0) continue;
    distances.conservativeResize(Eigen::NoChange, distances.cols() + 1);
    distances.rightCols(1) = spotters[f].distances;
  }
  return distances;
}

// Divides each candidate's scores by their typical size, and returns the factors.
RowArray standardize(Table& scores, Index classes) {
  RowArray factors(scores.rows());
  for (Index c = 0; c < scores.rows(); ++c) {
    const Eigen::Map<const Matrix> rows(scores.data(c), scores.cols() / classes, classes);
    const double size = quantile(as_list(rows.rowwise().maxCoeff()), 0.5);
    constexpr double kRounding = 1e-3;
    scores.row(c) *= factors[c] = 1 / std::max(size, kRounding);
  }
  return factors;
}

}  // namespace

ClassModel choose_votes(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                        const Targets& targets, const Holdout& plan, std::vector<View>& views) {
  const Index classes = samples.classes;
  const TestedRows tested(targets, plan,
                          std::clamp(kMostScores / classes, kFewestTestedRows, TestedRows::kMost));
  const std::vector<Index>& rows = tested.folds.tested;
  std::vector<Trial> trials;
  std::vector<Spotter> spotters;
  trials.reserve(proposals.size());
  for (Proposal proposal : proposals) {
    proposal.compact(samples);
    if (!proposal.breadth.is_narrow) proposal.view.prepare_search(samples);
    trials.push_back(try_on_classes(job, samples, proposal, tested, spotters.emplace_back()));
  }
  Entries entries = take_entries(trials);
  const RowArray factors = standardize(entries.results, classes);

  // A row whose class was held out as a whole says nothing about the weights.
  RowArray shares = tested.shares;
  std::vector<Index> truths;
  for (const Fold& fold : tested.folds.folds) {
    std::vector<bool> is_known(classes);
    for (const Index row : plan.training(fold)) is_known[samples.class_of(row)] = true;
    for (const Index row : fold.tested) {
      if (!is_known[truths.emplace_back(samples.class_of(row))]) shares[size_of(truths) - 1] = 0;
    }
  }
  shares = shares.sum() > 0 ? RowArray(shares / shares.sum()) : tested.shares;

  const LogLoss loss(std::move(truths));
  RowArray weights = weigh(entries, loss, shares, loss.least_share(shares));
  const Vector scores = cross_fit(job, entries, loss, shares, tested.parts, weights).results;
  Matrix probabilities = Eigen::Map<const Matrix>(scores.data(), size_of(rows), classes);
  for (Index i = 0; i < probabilities.rows(); ++i) softmax({&probabilities(i, 0), classes});

  weights *= factors;
  const Matrix distances = keep_spotters(trials, spotters, weights);
  ClassModel model;
  model.sharpness = weights.sum();
  model.votes.emplace(targets, keep_members(job, samples, std::move(proposals), trials,
                                            weights / weights.sum(), targets, views));
  std::vector<Index> fair;
  std::vector<Index> fair_rows;
  for (Index i = 0; i < shares.size(); ++i) {
    if (shares[i] > 0) fair_rows.push_back(rows[fair.emplace_back(i)]);
  }
  model.calibration.emplace(samples, fair_rows, probabilities(fair, Eigen::indexing::all),
                            distances(fair, Eigen::indexing::all));
  return model;
}

}  // namespace localdr
