#include "regression/classes/class_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "regression/tuning/count_search.hpp"

namespace localdr {
namespace {

// A class says less than a quantity, so more rows are tested than for a regression.
constexpr Index kTimesMoreTested = 2;
// The sharpnesses that are tried rise by a factor of √2 from the first to the last.
constexpr double kLeastSharpness = 1.0 / 64;
constexpr int kSharpnessSteps = 17;

double brier_score(const ClassDistances& found, Index entry, double sharpness, Index label) {
  const RowArray probabilities = found.probabilities(entry, sharpness);
  const auto place = std::find(found.classes.begin(), found.classes.end(), label);
  return probabilities.square().sum() + 1 -
         (place == found.classes.end() ? 0 : 2 * probabilities[place - found.classes.begin()]);
}

}  // namespace

void measure_classes(Job& job, const FitSource& source, const LocalFit& fit,
                     const MatrixView& queries, const RowFilter& filter,
                     const std::function<void(Index, const ClassDistances&)>& consume) {
  weigh_queries(job, source, fit.locality, queries, filter, [&]() -> NeighborConsumer {
    return [&, discriminant = std::make_shared<Discriminant>(source.set, source.model),
            found = ClassDistances()](Index row, Neighborhood& nearby) mutable {
      discriminant->measure(queries.row(row).data(), nearby, fit.request, found);
      consume(row, found);
      checkpoint();
    };
  });
}

ClassChoice choose_discriminant(Job& job, const FitSource& source, LocalFit fit, bool choose_count,
                                const Holdout& plan) {
  const std::vector<Index> tested =
      plan.tested(kTimesMoreTested * traits_of(source.model.method).most_tested);
  if (tested.empty()) return {choose_count ? 1 : fit.request.counts[0], 1, {}, {}, {}};
  const Matrix queries = source.set.x.select(tested);
  const std::vector<double> weights = source.set.targets.evenly(tested).weights;
  const RowFilter filter = plan.withholding(tested);
  const Targets& targets = source.set.targets;

  std::vector<ClassDistances> found(tested.size());
  std::map<Index, double> best_sharpness;
  const auto errors_for = [&](const std::vector<Index>& counts) {
    fit.request.counts = counts;
    measure_classes(job, source, fit, queries, filter,
                    [&](Index i, const ClassDistances& at) { found[i] = at; });
    std::vector<double> errors(counts.size(), std::numeric_limits<double>::infinity());
    for (Index c = 0; c < size_of(counts); ++c) {
      for (int step = 0; step < kSharpnessSteps; ++step) {
        const double sharpness = kLeastSharpness * std::exp2(step / 2.0);
        double error = 0;
        for (Index i = 0; i < size_of(tested); ++i)
          error += weights[i] * brier_score(found[i], c, sharpness, targets.class_of(tested[i]));
        if (!clearly_less(error, errors[c])) continue;
        errors[c] = error;
        best_sharpness[counts[c]] = sharpness;
      }
      checkpoint();
    }
    return errors;
  };
  const Index others = size_of(plan.rows()) - 1;
  const Index count =
      choose_count
          ? best_count(source.set, source.model.method,
                       std::min(fit.locality.n_neighbors.value_or(others), others), errors_for)
          : fit.request.counts[0];
  if (best_sharpness.empty() || count < fit.request.counts[0]) errors_for({count});
  const std::vector<Index>& counts = fit.request.counts;
  const Index entry = std::find(counts.begin(), counts.end(), count) - counts.begin();
  ClassChoice choice{count, best_sharpness[count], tested,
                     Matrix::Zero(size_of(tested), targets.class_counts().size()),
                     Vector(tested.size())};
  for (Index i = 0; i < size_of(tested); ++i) {
    choice.probabilities(i, found[i].classes) = found[i].probabilities(entry, choice.sharpness);
    choice.distances[i] = found[i].log_distance;
  }
  return choice;
}

}  // namespace localdr
