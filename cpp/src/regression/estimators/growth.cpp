#include "regression/estimators/growth.hpp"

#include <algorithm>
#include <utility>

#include "regression/estimators/intake.hpp"

namespace localdr {

namespace {

// A reference counts in full unless it is lighter than the median of this many before it.
constexpr Index kRowsForUsualWeight = 20;

}  // namespace

bool add_rows(std::shared_ptr<FittedModel>& model, Samples later, Outliers mode,
              std::optional<Index> max_samples, const Execution& execution, const Derive& derive) {
  const Intake intake(*model, std::move(later), mode, execution);
  const bool keeps_score = model->leading().errors.has_value();
  const auto can_append = [&](std::optional<Index> kept) {
    return intake.is_judged() && model->can_append(intake.rows(), intake.pardoned(), kept);
  };
  if (can_append(max_samples) && !model->is_due(intake.rows().size())) {
    // Keeping score can be cancelled part-way.
    const bool in_place = model.use_count() == 1 && !(keeps_score && execution.progress);
    const auto grown = in_place ? model : std::make_shared<FittedModel>(*model);
    grown->append(intake.rows(), intake.pardoned(), max_samples, execution);
    model = grown;
    return true;
  }
  if (!derive) return false;
  std::shared_ptr<FittedModel> fresh = derive(intake.all_rows(max_samples));
  if (keeps_score && can_append(std::nullopt)) {
    FittedModel grown = *model;
    grown.append(intake.rows(), intake.pardoned(), std::nullopt, execution);
    fresh->go_on_from(grown);
  } else if (keeps_score && intake.is_judged()) {
    fresh->go_on_from(*model);
  }
  model = std::move(fresh);
  return true;
}

bool FittedModel::can_append(const Samples& later, const std::vector<Index>& pardoned,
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
  std::vector<Index> places = pardoned;
  for (Index& place : places) place = samples_.row_of(place);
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

void FittedModel::append(const Samples& later, const std::vector<Index>& pardoned,
                         std::optional<Index> max_samples, const Execution& execution) {
  const Index first_new = samples_.end();
  samples_.append(later);
  if (later.size() == 0) return;
  for (const Index arrival : pardoned) {
    const Index row = samples_.row_of(arrival);
    samples_.pardon(row);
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

void FittedModel::keep_score(Job& job, Predictor& predictor, Index first_row) {
  const Targets& targets = predictor.stack.targets();
  const ErrorModel& errors =
      predictor.errors.value();  // NOLINT(bugprone-unchecked-optional-access)
  // A further scan of the last sample would flatter both the added rows and a quick offset.
  std::vector<Index> rows;
  for (Index row = first_row; row < samples_.end(); ++row) {
    const bool replicate = samples_.labels[row] == samples_.labels[row - 1] &&
                           *targets.y.row(row) == *targets.y.row(row - 1);
    if (targets.present(row) && !replicate) rows.push_back(row);
  }
  if (rows.empty()) return;

  const Matrix queries = samples_.x.select(rows);
  const RowFilter earlier = [&](Index i, Index row) { return row < rows[i]; };
  const Outcome grown =
      predictor.stack.evaluate(job, samples_, views_, queries, false, {}, earlier);
  const Outcome settled =
      predictor.stack.evaluate(job, samples_, views_, queries, false, {}, settled_rows());
  const Context context = lead_context(predictor);
  const Vector expected = errors.expected_errors(job, context, context.set.x.select(rows),
                                                 grown.prediction, grown.spread);

  Tracker& tracker = predictor.tracker ? *predictor.tracker : predictor.tracker.emplace(errors);
  for (Index i = 0; i < size_of(rows); ++i) {
    const double y = *targets.y.row(rows[i]);
    const Index recent = std::max(rows[i] - kRowsForUsualWeight, samples_.first);
    const double usual =
        quantile({samples_.weights.begin() + recent, samples_.weights.begin() + rows[i]}, 0.5);
    tracker.learn({targets.difference(y, grown.prediction(i, 0)),
                   targets.difference(y, settled.prediction(i, 0)), expected[i],
                   std::min(targets.weight(rows[i]) / usual, 1.0)},
                  errors);
  }
}

RowFilter FittedModel::settled_rows() const {
  return [end = samples_.end() - rows_since_](Index /*query*/, Index row) { return row < end; };
}

void FittedModel::go_on_from(const FittedModel& earlier) {
  for (Predictor& predictor : predictors_) {
    const Targets& targets = predictor.stack.targets();
    for (const Predictor& old : earlier.predictors_) {
      const Targets& old_targets = old.stack.targets();
      if (old.tracker && old_targets.columns == targets.columns)
        predictor.tracker = old.tracker->settled_anew(old_targets.scaling.units()[0] *
                                                      targets.scaling.factors()(0, 0));
    }
  }
}

}  // namespace localdr
