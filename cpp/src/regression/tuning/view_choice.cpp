#include "regression/tuning/view_choice.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "inputs/spectrum.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/family.hpp"

namespace localdr {
namespace {

// On spectra the two errors are alike. A much larger one means that the units differ after all.
constexpr double kToleratedErrorRatio = 1.5;
constexpr Index kChoiceRows = 1000;
constexpr Index kChoiceFolds = 10;
constexpr Index kChoiceComponents = 20;

// Local members on every treatment did no better than on this many.
constexpr Index kTreatmentsKept = 3;
constexpr Breadth kNarrow{true, false};
constexpr Index kBands = 4;
// One round of learning the columns' weights leans towards some bands, and three leave little else.
constexpr Index kFocusRounds[] = {1, 3};
constexpr Index kFocusedTreatments = 3;
constexpr Index kFocusedViews = kFocusedTreatments * std::size(kFocusRounds);

Index next_odd(Index n) { return n + 1 - n % 2; }

// A derivative's window grows with the channels, since finer ones are noisier.
SavitzkyGolay first_derivative(Index channels) {
  return {next_odd(std::clamp<Index>(channels / 50, 7, 15)), 2, 1};
}

SavitzkyGolay second_derivative(Index channels) {
  return {next_odd(std::clamp<Index>(channels / 20, 13, 41)), 3, 2};
}

// The first kFocusedTreatments also get learnt column weights.
std::vector<std::vector<Step>> treatments(Index channels) {
  const Step first = first_derivative(channels);
  const Step second = second_derivative(channels);
  return {{},       {first}, {Snv(), first}, {Snv(), second},
          {second}, {Snv()}, {first, Snv()}, {second, Snv()}};
}

Step band_of(Index band, Index channels, const Vector& wavelengths) {
  const Index start = band * channels / kBands;
  const Index stop = (band + 1) * channels / kBands;
  const bool in_order = std::is_sorted(wavelengths.begin(), wavelengths.end()) ||
                        std::is_sorted(wavelengths.begin(), wavelengths.end(), std::greater());
  if (wavelengths.size() == 0 || !in_order) return Columns{start, stop};
  return Band{wavelengths[start], wavelengths[stop - 1]};
}

// The least held-out error of global PLS, and its count.
std::pair<double, Index> best_global(Job& job, const TrainingSet& set, const Holdout& plan) {
  const std::vector<double> errors = global_errors(
      job, set, {}, plan, Request::up_to(kChoiceComponents).counts, kChoiceFolds, kChoiceRows);
  Index best = 0;
  for (Index c = 0; c < kChoiceComponents; ++c) {
    if (clearly_less(errors[c], errors[best])) best = c;
  }
  return {errors[best], best + 1};
}

}  // namespace

bool is_curve(const Samples& samples, const View& view) {
  std::vector<Index> rows;
  for (Index row = 0; row < samples.end(); ++row) {
    if (samples.input_weights[row] > 0) rows.push_back(row);
  }
  return is_spectrum(view.rows(samples).select(spread_sample(rows, kChoiceRows)));
}

bool needs_scaling(Job& job, const Samples& samples, const std::vector<Step>& steps,
                   const std::vector<Targets>& targets, const std::vector<Holdout>& plans) {
  const View unscaled(samples, false, steps);
  if (!is_curve(samples, unscaled)) return true;
  const View scaled(samples, true, steps);
  double unscaled_error = 0;
  double scaled_error = 0;
  for (std::size_t j = 0; j < targets.size(); ++j) {
    unscaled_error += best_global(job, unscaled.set(samples, targets[j]), plans[j]).first;
    scaled_error += best_global(job, scaled.set(samples, targets[j]), plans[j]).first;
  }
  return unscaled_error > kToleratedErrorRatio * scaled_error;
}

bool needs_kernels(const Targets& targets, bool is_curve) {
  // Fewer spectra than this show no curvature that local PLS cannot follow.
  constexpr Index kFewestSpectraForKernels = 500;
  return !is_curve || targets.present_count() >= kFewestSpectraForKernels;
}

std::vector<View> screening_views(const Samples& samples) {
  std::vector<View> views;
  views.emplace_back(samples, true);
  views.emplace_back(samples, false, std::vector<Step>{first_derivative(samples.inputs())});
  views.emplace_back(samples, false, std::vector<Step>{Snv(), first_derivative(samples.inputs())});
  return views;
}

std::vector<Proposal> spectral_proposals(Job& job, const Samples& samples,
                                         std::optional<bool> scale, const Targets& targets,
                                         const Holdout& plan) {
  std::vector<View> views;
  for (std::vector<Step>& steps : treatments(samples.inputs()))
    views.emplace_back(samples, scale.value_or(false), std::move(steps));
  if (!scale) views.emplace_back(samples, true);
  std::vector<double> errors(views.size());
  std::vector<Index> counts(views.size());
  for (Index v = 0; v < size_of(views); ++v)
    std::tie(errors[v], counts[v]) = best_global(job, views[v].set(samples, targets), plan);
  const std::vector<Index> ranking = ranked(errors);

  std::vector<Proposal> proposals;
  proposals.reserve(kTreatmentsKept + kBands + kFocusedViews);
  for (Index rank = 0; rank < kTreatmentsKept; ++rank)
    proposals.push_back({views[ranking[rank]], {}});
  // Kernels do best on raw spectra, whose noise no derivative has magnified.
  if (needs_kernels(targets, true)) {
    const Index raw = scale ? 0 : size_of(views) - 1;
    const Index rank = std::find(ranking.begin(), ranking.end(), raw) - ranking.begin();
    if (rank >= kTreatmentsKept) proposals.push_back({views[raw], kNarrow});
    proposals[std::min(rank, kTreatmentsKept)].breadth.has_kernels = true;
  }
  for (Index band = 0; band < kBands; ++band) {
    proposals.push_back({View(samples, scale.value_or(false),
                              {first_derivative(samples.inputs()),
                               band_of(band, samples.inputs(), samples.wavelengths)}),
                         kNarrow});
  }
  for (Index v = 0; v < kFocusedTreatments; ++v) {
    for (const Index rounds : kFocusRounds)
      proposals.push_back({views[v], kNarrow, rounds, counts[v]});
  }
  return proposals;
}

Index spectral_work(Index folds, Index tested) {
  return kTreatmentsKept * Family::work(folds, tested, {}) +
         (kBands + kFocusedViews) * Family::work(folds, tested, kNarrow);
}

}  // namespace localdr
