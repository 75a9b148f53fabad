#include "regression/estimators/growth.hpp"

#include <algorithm>
#include <utility>

#include "regression/estimators/intake.hpp"
#include "support/validation.hpp"

namespace localdr {

bool add_rows(std::shared_ptr<FittedModel>& model, Samples later, std::optional<Index> max_samples,
              const Execution& execution, const Derive& derive) {
  const Intake intake(*model, std::move(later), execution);
  const bool keeps_score = model->leading().errors.has_value();
  const auto can_append = [&](std::optional<Index> kept) {
    return intake.is_judged() && model->can_append(intake.rows(), intake.taken_back(), kept);
  };
  if (can_append(max_samples) && !intake.needs_a_closer_look() &&
      !model->is_due(intake.rows().size(), max_samples)) {
    // Keeping score can be cancelled part-way.
    const bool in_place = model.use_count() == 1 && !(keeps_score && execution.progress);
    const auto grown = in_place ? model : std::make_shared<FittedModel>(*model);
    grown->append(intake.rows(), intake.taken_back(), max_samples, execution);
    model = grown;
    return true;
  }
  if (!derive) return false;
  Samples all = intake.all_rows(max_samples);
  for (Index j = 0; max_samples && j < all.outputs(); ++j) {
    require((!all.y.matrix().col(j).array().isNaN()).count() > (keeps_score ? 1 : 0),
            "max_samples=", *max_samples, " would retire the last values in column ", j,
            " of y; add rows that have one, or fit again without it");
  }
  if (!keeps_score) {
    model = derive(std::move(all));
    return true;
  }
  FittedModel grown = *model;
  if (can_append(std::nullopt))
    grown.append(intake.rows(), intake.taken_back(), std::nullopt, execution);
  const std::vector<std::optional<double>> levels = grown.level_references(all, execution);
  std::shared_ptr<FittedModel> fresh = derive(std::move(all));
  fresh->go_on_from(grown, levels);
  model = std::move(fresh);
  return true;
}

// The settled stack needs its rows, so a model that has one tunes again once half have retired.
bool FittedModel::is_due(Index rows, std::optional<Index> max_samples) const {
  const Index retired =
      rows_derived_from_ + rows_since_ + rows - max_samples.value_or(Record::kLargest);
  return rows_since_ + rows >= rows_derived_from_ ||
         (leading().errors && retired >= (rows_derived_from_ + 1) / 2);
}

bool FittedModel::can_append(const Samples& later, const std::vector<Outlier>& taken_back,
                             std::optional<Index> max_samples) const {
  const auto suit = [&](const Samples& rows) {
    const auto suits_view = [&](const View& view) {
      return view.suits(rows.x.matrix(), as_vector(rows.input_weights));
    };
    const auto suits_targets = [&](const Predictor& predictor) {
      return predictor.stack.targets().suits(rows);
    };
    return std::all_of(views_.begin(), views_.end(), suits_view) &&
           std::all_of(predictors_.begin(), predictors_.end(), suits_targets);
  };
  std::vector<Index> places;
  places.reserve(taken_back.size());
  for (const Outlier& outlier : taken_back) places.push_back(samples_.row_of(outlier.row));
  // Outputs that are fitted together must keep the same rows.
  if (!places.empty() && size_of(predictors_) < samples_.outputs()) return false;
  if (!places.empty() &&
      !suit(Samples(samples_.x.select(places), samples_.y.select(places), Vector())))
    return false;

  const Index retiring = samples_.size() + later.size() - max_samples.value_or(Record::kLargest);
  const auto keeps_rows = [&](const Predictor& predictor) {
    return predictor.stack.targets().present_count() > retiring &&
           (!predictor.errors ||
            predictor.errors->has_row(predictor.stack.targets(),
                                      samples_.first + std::max<Index>(retiring, 0),
                                      samples_.end()));
  };
  return suit(later) && std::all_of(predictors_.begin(), predictors_.end(), keeps_rows);
}

void FittedModel::append(const Samples& later, const std::vector<Outlier>& taken_back,
                         std::optional<Index> max_samples, const Execution& execution) {
  const Index first_new = samples_.end();
  samples_.append(later);
  if (later.size() == 0) return;
  for (const Outlier& outlier : taken_back) {
    const Index row = samples_.row_of(outlier.row);
    samples_.take_back(outlier);
    extent_.include(samples_.x.row(row));
    for (Predictor& predictor : predictors_) predictor.stack.take_back(samples_, row);
  }
  for (View& view : views_) view.follow(samples_);
  for (Predictor& predictor : predictors_) predictor.stack.follow(samples_, views_);
  rows_since_ += later.size();
  if (leading().errors) {
    Job job(execution, later.size() * (2 * member_count() + size_of(predictors_)));
    for (Predictor& predictor : predictors_) keep_score(job, predictor, first_new);
    job.finish();
  }
  samples_.keep_newest(max_samples);
  for (Predictor& predictor : predictors_) predictor.stack.follow(samples_, views_);
  extent_.follow(samples_);
}

}  // namespace localdr
