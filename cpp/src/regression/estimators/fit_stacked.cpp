#include <algorithm>
#include <utility>

#include "regression/classes/voting.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/rows/arrangement.hpp"
#include "regression/tuning/family.hpp"
#include "regression/tuning/pls_entries.hpp"
#include "regression/tuning/relevance.hpp"
#include "regression/tuning/stacking.hpp"
#include "regression/tuning/view_choice.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

void require_folds(const Samples& samples, const AutoOptions& options, const CrossValidation& cv) {
  require(options.max_samples.value_or(2) >= 2, "max_samples must be at least 2, got ",
          options.max_samples.value_or(2));
  if (!cv.splits.empty()) return;
  require(cv.folds >= 2, "cv must be at least 2 folds, got ", cv.folds);
  require(samples.given >= cv.folds, "cv=", cv.folds,
          " needs as many rows as folds, got n_samples=", samples.given);
  const auto [least, most] = std::minmax_element(samples.labels.begin(), samples.labels.end());
  require(cv.groups.size() == 0 || *least != *most,
          "groups must hold at least 2 groups of positive weight, got 1");
}

// The screened samples, and for each stack its targets and who is held out with whom.
struct Prepared {
  Cleaned cleaned;
  std::vector<Targets> targets;
  std::vector<Holdout> plans;
};

Prepared prepare(Job& job, Samples& samples, const AutoOptions& options, const CrossValidation& cv,
                 bool again) {
  job.expect(cleaning_work(samples));
  Prepared prepared{
      clean(job, samples, options.outliers, [&] { return screening_views(samples, options); }),
      {},
      {}};
  RowOrder& order = prepared.cleaned.order;
  // Stretches of rows also show drift that is too slow to make a series. But they would not have
  // their share of each class.
  if (samples.classes == 0) order.is_series = !order.is_sorted;
  if (again) order.largest_group = 2 * samples.size() / 3;
  for (Index j = 0; j < samples.outputs(); ++j) {
    prepared.targets.emplace_back(
        samples, samples.classes > 0 ? first_numbers(samples.classes) : std::vector{j},
        samples.classes == 0);
    prepared.plans.emplace_back(samples, order, prepared.targets[j], cv);
  }
  return prepared;
}

std::vector<Index> useless_columns(Job& job, const Samples& samples, const AutoOptions& options,
                                   const Prepared& prepared) {
  std::vector<Index> useless = first_numbers(samples.inputs());
  for (Index j = 0; j < size_of(prepared.plans) && !useless.empty(); ++j) {
    const std::vector<bool> is_useful =
        useful_columns(job, samples, options, prepared.targets[j], prepared.plans[j]);
    useless.erase(
        std::remove_if(useless.begin(), useless.end(), [&](Index k) { return is_useful[k]; }),
        useless.end());
  }
  return useless;
}

Domain domain_of(Job& job, const Samples& samples, const std::vector<View>& views,
                 const Stack& stack, const Holdout& plan) {
  constexpr Index kMostForDomain = 1000;
  const Context context(samples, views[stack.lead().view], stack.targets());
  const std::vector<Index> tested = plan.tested(kMostForDomain);
  job.expect(size_of(tested));
  return Domain::measure(job, stack.lead().source(context), stack.lead_fit(), plan, tested,
                         samples.outputs());
}

Predictor fit_output(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                     const Targets& targets, const Holdout& plan, std::vector<View>& views) {
  const TestedRows tested(targets, plan);
  Stacking stacking = choose_members(job, samples, std::move(proposals), tested, views);
  Predictor predictor(Stack(targets, std::move(stacking.members)));
  predictor.stack.limit_trust(samples, views);
  predictor.domain = domain_of(job, samples, views, predictor.stack, plan);
  const Context context(samples, views[predictor.stack.lead().view], predictor.stack.targets());
  predictor.errors.emplace(job, context, tested.folds.tested, tested.shares, stacking.cross_fit);
  return predictor;
}

// The votes have no slopes or scores, so a local regression on the best view describes the queries.
Predictor describe_classes(Job& job, const Samples& samples, View view, const Targets& targets,
                           const Holdout& plan, std::vector<View>& views) {
  constexpr Index kComponents = 10;
  view.prepare_search(samples);
  const Index place = place_among(views, std::move(view));
  const std::shared_ptr<Member> lead =
      weightless_lead({samples, views[place], targets}, kComponents);
  lead->view = place;
  lead->candidates[0].weight = 1;
  Predictor predictor(Stack(targets, {lead}));
  predictor.domain = domain_of(job, samples, views, predictor.stack, plan);
  return predictor;
}

std::shared_ptr<FittedModel> tune(Job& job, Samples samples, Prepared prepared,
                                  const AutoOptions& options, const CrossValidation& cv) {
  auto& [cleaned, targets, plans] = prepared;
  if (options.preprocess) require_logarithms(samples, *options.preprocess);

  const std::optional<Proposal> only =
      has_automatic_views(samples, options)
          ? std::nullopt
          : std::optional(only_proposal(job, samples, options, targets, plans));
  std::vector<View> views;
  views.emplace_back(samples,
                     only ? only->view.scaling().standardizes() : options.scale.value_or(false));
  std::vector<Predictor> predictors;
  std::optional<ClassModel> classes;
  for (Index j = 0; j < size_of(plans); ++j) {
    std::vector<Proposal> proposals =
        only ? std::vector{*only} : spectral_proposals(job, samples, options, targets[j], plans[j]);
    if (only)
      proposals[0].breadth.has_kernels =
          needs_kernels(targets[j], samples.layout->channels() == samples.inputs());
    const Index tested = std::min(samples.size(), TestedRows::kMost);
    for (const Proposal& proposal : proposals)
      job.expect(Family::work(std::min(cv.folds, tested), tested, proposal.breadth));
    if (samples.classes == 0) {
      predictors.push_back(
          fit_output(job, samples, std::move(proposals), targets[j], plans[j], views));
    } else {
      predictors.push_back(
          describe_classes(job, samples, proposals[0].view, targets[j], plans[j], views));
      classes = choose_votes(job, samples, std::move(proposals), targets[j], plans[j], views);
    }
  }
  return std::make_shared<FittedModel>(std::move(samples), std::move(cleaned), std::move(views),
                                       std::move(predictors), std::move(classes));
}

// The stack's errors are smaller than those by which the columns were judged, and may show more.
bool needs_ignored_column(const FittedModel& model, Index column, Index tests) {
  const Samples& samples = model.samples();
  const std::vector<Index>& ignored = samples.layout->ignored();
  const Index place = std::find(ignored.begin(), ignored.end(), column) - ignored.begin();
  return std::any_of(
      model.predictors().begin(), model.predictors().end(), [&](const Predictor& each) {
        if (!each.errors) return false;
        const std::vector<Index>& rows = each.errors->tested();
        const Targets& targets = each.stack.targets();
        const Vector predictions =
            targets.y.select(rows) + targets.scaling.units()[0] * each.errors->errors();
        return errors_follow(each.errors->errors(), predictions,
                             samples.ignored.matrix()(rows, place), tests);
      });
}

}  // namespace

std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution,
                                         bool again) {
  if (!again) require_folds(samples, options, cv);
  Job job(execution, 0);
  samples.indicators = samples.classes;
  const Layout whole = find_layout(samples, options.labels, options.wavelengths);
  arrange(samples, whole);
  Prepared prepared = prepare(job, samples, options, cv, again);
  std::vector<Index> useless = useless_columns(job, samples, options, prepared);
  const auto tune_without_useless = [&](Samples rows) {
    arrange(rows, whole.without(useless));
    Prepared anew = prepare(job, rows, options, cv, again);
    return tune(job, std::move(rows), std::move(anew), options, cv);
  };
  std::shared_ptr<FittedModel> model =
      useless.empty() ? tune(job, std::move(samples), std::move(prepared), options, cv)
                      : tune_without_useless(std::move(samples));

  const Index tests = size_of(useless);
  const auto is_needed = [&](Index place) {
    return !whole.is_in_spectrum(place) &&
           needs_ignored_column(*model, whole.order()[place], tests);
  };
  useless.erase(std::remove_if(useless.begin(), useless.end(), is_needed), useless.end());
  if (size_of(useless) < tests) model = tune_without_useless(model->samples());
  job.finish();
  return model;
}

std::vector<StackMember> members_of(const FittedModel& model) {
  std::vector<StackMember> all;
  const auto add = [&](const Stack& stack) {
    for (const auto& member : stack.members()) {
      for (StackMember& entry : member->describe()) {
        entry.output = stack.targets().columns[0];
        entry.view = model.views()[member->view].describe();
        if (model.classes() && entry.method == "PLS") entry.method = "PLS discriminant";
        all.push_back(std::move(entry));
      }
    }
  };
  for (const Predictor& predictor : model.predictors())
    add(model.classes() && model.classes()->votes ? *model.classes()->votes : predictor.stack);
  std::stable_sort(all.begin(), all.end(), [](const StackMember& a, const StackMember& b) {
    return std::pair(a.output, -a.weights.sum()) < std::pair(b.output, -b.weights.sum());
  });
  return all;
}

}  // namespace localdr
