#include "regression/tuning/view_choice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inputs/spectrum.hpp"
#include "regression/tuning/view_maker.hpp"

namespace localdr {
namespace {

using Steps = std::vector<Step>;

// On spectra the two errors are alike. A much larger one means that the units differ after all.
constexpr double kToleratedErrorRatio = 1.5;
constexpr Index kRowsForShape = 1000;

// Local members on every treatment did no better than on this many.
constexpr Index kTreatmentsKept = 3;
constexpr Breadth kNarrow{true, false};
constexpr Index kBands = 4;
// One round of learning the columns' weights leans towards some bands, and three leave little else.
constexpr Index kFocusRounds[] = {1, 3};
constexpr Index kFocusedTreatments = 3;
// On absorbances the two errors differ by luck, which must not decide.
constexpr double kWorthALogarithm = 0.9;

Index next_odd(Index n) { return n + 1 - n % 2; }

Steps given_steps(const AutoOptions& options) { return options.preprocess.value_or(Steps()); }

Steps then(Steps steps, const Steps& more) {
  steps.insert(steps.end(), more.begin(), more.end());
  return steps;
}

Index channels_after(const Steps& steps, const Samples& samples) {
  return samples.layout->channels() > 0 ? Recipe(steps, *samples.layout).channels() : 0;
}

// A derivative's window grows with the channels, since finer ones are noisier. The first
// kFocusedTreatments also get learnt column weights, and serve for the screen.
std::vector<Steps> treatments(const Steps& base, const Samples& samples, Index count) {
  const Index channels = channels_after(base, samples);
  const Step first = SavitzkyGolay{next_odd(std::clamp<Index>(channels / 50, 7, 15)), 2, 1};
  const Step second = SavitzkyGolay{next_odd(std::clamp<Index>(channels / 20, 13, 41)), 3, 2};
  std::vector<Steps> all{{},      {first},         {Snv(), first}, {second},
                         {Snv()}, {Snv(), second}, {first, Snv()}, {second, Snv()}};
  all.resize(std::min(count, size_of(all)));
  for (Steps& steps : all) steps = then(base, steps);
  return all;
}

std::vector<double> errors_of(const std::vector<ViewMaker::Judged>& views) {
  std::vector<double> errors(views.size());
  std::transform(views.begin(), views.end(), errors.begin(),
                 std::mem_fn(&ViewMaker::Judged::error));
  return errors;
}

// The given steps, and a logarithm if the rows do better with one. What it straightens may show
// only once the best bands have been found.
Steps with_any_logarithm(const ViewMaker& maker, Steps base, const Samples& samples,
                         const Targets& targets) {
  if (View(samples, false, base).positive_share(samples) < 1) return base;
  const auto error_after = [&](const Steps& steps) {
    const auto [view, error, count] = maker.make(treatments(steps, samples, 2)[1]);
    const Proposal focused{view, {}, kFocusRounds[1], count};
    return targets.are_classes()
               ? error
               : std::sqrt(error * maker.judge(focused.focused(samples, targets)).error);
  };
  Steps with_log = then(base, {Log()});
  return error_after(with_log) < kWorthALogarithm * error_after(base) ? with_log : base;
}

}  // namespace

bool is_curve(const Samples& samples, const View& view) {
  std::vector<Index> rows;
  for (Index row = 0; row < samples.end(); ++row) {
    if (samples.input_weights[row] > 0) rows.push_back(row);
  }
  return view.recipe().spans().size() == 1 &&
         is_spectrum(view.rows(samples).select(spread_sample(rows, kRowsForShape)));
}

bool has_automatic_views(const Samples& samples, const AutoOptions& options) {
  return (!options.preprocess || options.then_automatic) &&
         channels_after(given_steps(options), samples) >= kFewestChannels;
}

std::vector<View> screening_views(const Samples& samples, const AutoOptions& options) {
  std::vector<View> views;
  const Steps base = given_steps(options);
  for (const Steps& steps : has_automatic_views(samples, options)
                                ? treatments(base, samples, kFocusedTreatments)
                                : std::vector<Steps>(1, base))
    views.emplace_back(samples, views.empty(), steps);
  return views;
}

std::vector<bool> useful_columns(Job& job, const Samples& samples, const AutoOptions& options,
                                 const Targets& targets, const Holdout& plan) {
  const Steps base = given_steps(options);
  if (samples.layout->spans().size() == 1 || !has_automatic_views(samples, options) ||
      channels_after(base, samples) < kFewestSureChannels)
    return std::vector(samples.inputs(), true);
  return ViewMaker(job, samples, {}, targets, plan)
      .useful_columns(treatments(base, samples, kFocusedTreatments));
}

bool needs_kernels(const Targets& targets, bool is_curve) {
  // Fewer spectra than this show no curvature that local PLS cannot follow.
  constexpr Index kFewestSpectraForKernels = 500;
  return !is_curve || targets.present_count() >= kFewestSpectraForKernels;
}

// A table is scaled, and so are curves that do much worse without.
Proposal only_proposal(Job& job, const Samples& samples, const AutoOptions& options,
                       const std::vector<Targets>& targets, const std::vector<Holdout>& plans) {
  const Steps steps = given_steps(options);
  View view(samples, options.scale.value_or(true), steps);
  const bool has_spectrum = samples.layout->channels() > 0;
  const bool is_one_curve = !options.scale && is_curve(samples, view);
  if (is_one_curve ||
      (!options.scale && has_spectrum && !steps.empty() && view.recipe().spans().size() > 1)) {
    const View unscaled = ViewMaker(job, samples, {}, targets[0], plans[0]).view(steps);
    double unscaled_error = 0;
    double scaled_error = 0;
    for (Index j = 0; j < size_of(targets); ++j) {
      const ViewMaker maker(job, samples, {}, targets[j], plans[j]);
      unscaled_error += maker.judge(unscaled).error;
      scaled_error += maker.judge(view).error;
    }
    if (unscaled_error <= kToleratedErrorRatio * scaled_error) view = unscaled;
  }
  return {std::move(view), {}};
}

std::vector<Proposal> spectral_proposals(Job& job, const Samples& samples,
                                         const AutoOptions& options, const Targets& targets,
                                         const Holdout& plan) {
  constexpr Index kTreatmentsForClasses = 5;
  const ViewMaker maker(job, samples, options.scale, targets, plan);
  const Steps base = with_any_logarithm(maker, given_steps(options), samples, targets);
  const std::vector<Steps> steps =
      treatments(base, samples, targets.are_classes() ? kTreatmentsForClasses : Record::kLargest);
  std::vector<std::optional<ViewMaker::Judged>> made(steps.size() + (options.scale ? 0 : 1));
  const auto make = [&](Index v, Index /*end*/) {
    made[v] = v < size_of(steps) ? maker.make(steps[v]) : maker.judge(View(samples, true, base));
  };
  parallel_for(job, size_of(made), 1, [&] { return make; }, copies_at_once(samples.x));
  std::vector<ViewMaker::Judged> views;
  for (std::optional<ViewMaker::Judged>& each : made) {
    if (each) views.push_back(std::move(*each));
  }
  const std::vector<Index> ranking = ranked(errors_of(views));

  std::vector<Proposal> proposals;
  if (targets.are_classes()) {
    // Local discriminants take the longest, and on the best view they add all that they can.
    for (const Index v : ranking) proposals.push_back({views[v].view, {!proposals.empty(), true}});
    return proposals;
  }
  for (Index rank = 0; rank < kTreatmentsKept; ++rank)
    proposals.push_back({views[ranking[rank]].view, {}});
  // Kernels do best on raw spectra, whose noise no derivative has magnified. Beside other columns,
  // or as a short curve, the row may be a table after all, and gets all that a table does.
  const bool may_be_a_table =
      views[0].view.recipe().spans().size() > 1 || samples.layout->channels() < kFewestSureChannels;
  if (needs_kernels(targets, !may_be_a_table)) {
    const Index raw = options.scale ? 0 : size_of(views) - 1;
    const Index rank = std::find(ranking.begin(), ranking.end(), raw) - ranking.begin();
    if (rank >= kTreatmentsKept) proposals.push_back({views[raw].view, {!may_be_a_table, false}});
    proposals[std::min(rank, kTreatmentsKept)].breadth.has_kernels = true;
  }
  for (Index band = 0; band < kBands; ++band)
    proposals.push_back({maker.view(then(steps[1], {Stretch{band, kBands}})), kNarrow});
  for (Index v = 0; v < kFocusedTreatments; ++v) {
    for (const Index rounds : kFocusRounds)
      proposals.push_back({views[v].view, kNarrow, rounds, views[v].count});
  }
  return proposals;
}

}  // namespace localdr
