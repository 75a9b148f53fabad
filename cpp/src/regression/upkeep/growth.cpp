#include "regression/upkeep/growth.hpp"

#include <algorithm>
#include <utility>

#include "regression/upkeep/intake.hpp"
#include "regression/upkeep/levels.hpp"
#include "regression/upkeep/scoring.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

bool keeps_score(const FittedModel& model) { return model.leading().errors.has_value(); }

// It waits until they are a share of all rows, which bounds the cost of tuning for each added row.
bool has_poorly_served_rows(const FittedModel& model) {
  constexpr double kShareOfRows = 0.1;
  const double enough =
      std::max<double>(kShareOfRows * static_cast<double>(model.rows_derived_from()), kWitnesses);
  return std::any_of(
      model.predictors().begin(), model.predictors().end(),
      [&](const Predictor& each) { return each.drift && each.drift->poorly_served() >= enough; });
}

// The settled stack needs its rows, so a model that has one tunes again once half have retired.
bool is_due(const FittedModel& model, Index rows, std::optional<Index> max_samples) {
  const Index tuned_on = model.rows_derived_from();
  const Index added = model.samples().end() - model.settled_end() + rows;
  const Index retired = tuned_on + added - max_samples.value_or(Record::kLargest);
  return added >= tuned_on || has_poorly_served_rows(model) ||
         (keeps_score(model) && retired >= (tuned_on + 1) / 2);
}

// A class that is new or has doubled calls for a tuning, just as twice the rows do.
bool a_class_has_doubled(const FittedModel& model, const Samples& later) {
  const Samples& samples = model.samples();
  if (later.classes > samples.classes) return true;
  if (samples.classes == 0) return false;
  RowArray added = RowArray::Zero(samples.classes);
  for (Index row = model.settled_end(); row < samples.end(); ++row) ++added[samples.class_of(row)];
  const RowArray settled = model.leading().stack.targets().class_counts() - added;
  for (Index row = 0; row < later.end(); ++row) ++added[later.class_of(row)];
  return (added > 0 && added >= settled).any();
}

bool suits_scaling(const FittedModel& model, const Samples& rows) {
  const auto suits_view = [&](const View& view) {
    return view.suits(rows.x.matrix(), as_vector(rows.input_weights));
  };
  const auto suits_targets = [&](const Predictor& predictor) {
    return predictor.stack.targets().suits(rows);
  };
  return std::all_of(model.views().begin(), model.views().end(), suits_view) &&
         std::all_of(model.predictors().begin(), model.predictors().end(), suits_targets);
}

// Whether the rows can be added, and references taken back, without deriving everything again.
bool can_append(const FittedModel& model, const Intake& intake, std::optional<Index> max_samples) {
  const Samples& samples = model.samples();
  std::vector<Index> places;
  for (const Outlier& outlier : intake.taken_back()) places.push_back(samples.row_of(outlier.row));
  // Outputs that are fitted together must keep the same rows.
  if (!places.empty() && (size_of(model.predictors()) < samples.outputs() ||
                          !suits_scaling(model, Samples(samples.x.select(places),
                                                        samples.y.select(places), Vector()))))
    return false;

  const Index retiring =
      samples.size() + intake.rows().size() - max_samples.value_or(Record::kLargest);
  const auto keeps_rows = [&](const Predictor& predictor) {
    return predictor.stack.targets().present_count() > retiring &&
           (!predictor.errors ||
            predictor.errors->has_row(predictor.stack.targets(),
                                      samples.first + std::max<Index>(retiring, 0), samples.end()));
  };
  return intake.is_complete() && suits_scaling(model, intake.rows()) &&
         std::all_of(model.predictors().begin(), model.predictors().end(), keeps_rows);
}

void append(FittedModel& model, const Intake& intake, std::optional<Index> max_samples,
            const Execution& execution) {
  const Index first_row = model.samples().end();
  model.take_up(intake.rows(), intake.taken_back());
  if (keeps_score(model) && intake.rows().size() > 0) keep_score(model, first_row, execution);
  model.keep_newest(max_samples);
}

Samples all_rows(const FittedModel& model, const Samples& later, std::optional<Index> max_samples) {
  Samples all = model.samples().live();
  all.append(later);
  all = std::move(all).newest(max_samples);
  for (Index j = 0; max_samples && j < all.outputs(); ++j) {
    require((!all.y.matrix().col(j).array().isNaN()).count() > (keeps_score(model) ? 1 : 0),
            "max_samples=", *max_samples, " would retire the last values in column ", j,
            " of y; add rows that have one, or fit again without it");
  }
  return all;
}

Samples no_rows_after(const Samples& rows) {
  Samples none = rows.select({});
  none.given = 0;
  return none;
}

// The rows will be screened together, so the old model need only see enough of them to show how far
// it has drifted.
std::shared_ptr<FittedModel> derive_again(const FittedModel& model, const Samples& later,
                                          std::optional<Index> max_samples,
                                          const Execution& execution, const Derive& derive) {
  Samples all = all_rows(model, later, max_samples);
  if (!keeps_score(model)) return derive(std::move(all));
  std::vector<Index> sample = spread_sample(RowOrder(later).by_value, kMostScored);
  sample.push_back(0);  // a batch is known by its first row
  std::sort(sample.begin(), sample.end());
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  const Intake intake(model, later.size() > 0 ? later.select(sample) : later, execution);
  FittedModel grown = model;
  if (can_append(model, intake, std::nullopt)) append(grown, intake, std::nullopt, execution);
  const Levels levels = level_references(grown, all);
  std::shared_ptr<FittedModel> fresh = derive(std::move(all));
  carry_over(grown, levels, *fresh);
  return fresh;
}

}  // namespace

bool add_rows(std::shared_ptr<FittedModel>& model, const Samples& later,
              std::optional<Index> max_samples, const Execution& execution, const Derive& derive) {
  if (!is_due(*model, later.size(), max_samples) && !a_class_has_doubled(*model, later)) {
    const Intake intake(*model, later, execution);
    if (can_append(*model, intake, max_samples) && !intake.has_run_of_wrong_inputs()) {
      // Keeping score can be cancelled part-way, and a batch can call for a tuning.
      const bool in_place =
          model.use_count() == 1 &&
          !(keeps_score(*model) && (execution.progress || later.size() > kWitnesses));
      const auto grown = in_place ? model : std::make_shared<FittedModel>(*model);
      append(*grown, intake, max_samples, execution);
      model = !in_place && derive && has_poorly_served_rows(*grown)
                  ? derive_again(*grown, no_rows_after(later), max_samples, execution, derive)
                  : grown;
      return true;
    }
  }
  if (!derive) return false;
  model = derive_again(*model, later, max_samples, execution, derive);
  return true;
}

}  // namespace localdr
