// How a fitted model is put together, grown and saved. queries.cpp has what it answers.

#include "regression/estimators/fitted_model.hpp"

#include <algorithm>
#include <utility>

#include "support/validation.hpp"

namespace localdr {

const FittedModel& require_fitted(const std::shared_ptr<FittedModel>& model) {
  require(model != nullptr, "the model has not been fitted");
  return *model;
}

FittedModel::FittedModel(Samples samples, std::vector<View> views,
                         std::vector<Predictor> predictors)
    : samples_(std::move(samples)),
      views_(std::move(views)),
      predictors_(std::move(predictors)),
      rows_derived_from_(samples_.size()) {
  prepare();
}

FittedModel::FittedModel(const Record& record)
    : samples_(record.record("samples")),
      rows_derived_from_(record.integer("rows_derived_from", 1, samples_.size())),
      rows_since_(record.integer("rows_since", 0, rows_derived_from_ - 1)) {
  for (const Record& view : record.records("views", 1)) views_.emplace_back(view, samples_);
  std::vector<bool> served(samples_.outputs());
  for (const Record& saved : record.records("predictors")) {
    Predictor& predictor =
        predictors_.emplace_back(Predictor{Stack(saved, samples_, views_), {}, {}});
    if (saved.has("domain")) predictor.domain = Domain::from(saved.record("domain"));
    if (saved.has("errors")) predictor.errors.emplace(saved.record("errors"), samples_);
    for (const Index column : predictor.stack.targets().columns) {
      require_intact(!served[column], "an output has two models");
      served[column] = true;
    }
  }
  require_intact(std::count(served.begin(), served.end(), false) == 0 && leading().domain,
                 "an output has no model");
  prepare();
}

Record FittedModel::record() const {
  std::vector<Record> views;
  views.reserve(views_.size());
  for (const View& view : views_) views.push_back(view.record());
  std::vector<Record> predictors;
  for (const auto& [stack, domain, errors] : predictors_) {
    Record& saved = predictors.emplace_back(stack.record());
    if (domain) saved.set("domain", domain->record());
    if (errors) saved.set("errors", errors->record());
  }
  Record record;
  record.set("samples", samples_.record())
      .set("views", std::move(views))
      .set("predictors", std::move(predictors));
  record.set("rows_derived_from", rows_derived_from_).set("rows_since", rows_since_);
  return record;
}

// A grown model has no shortcuts, so a loaded one must have none either, to give the same digits.
void FittedModel::prepare() {
  for (const Predictor& predictor : predictors_) {
    predictor.stack.prepare(samples_, views_, rows_since_ == 0);
    if (predictor.errors) views_[predictor.stack.lead().view].prepare_search(samples_);
  }
  extent_ = Extent(samples_, views_.front().scaling());
}

bool FittedModel::can_append(const Samples& later) const {
  if (rows_since_ + later.size() >= rows_derived_from_) return false;
  const auto suits = [&](const Predictor& predictor) {
    const Targets& targets = predictor.stack.targets();
    return targets.scaling.suits(later.y.matrix()(Eigen::indexing::all, targets.columns));
  };
  return views_.front().scaling().suits(later.x.matrix()) &&
         std::all_of(predictors_.begin(), predictors_.end(), suits);
}

void FittedModel::append(const Samples& later, std::optional<Index> max_samples) {
  samples_.append(later);
  if (later.size() == 0) return;
  samples_.keep_newest(max_samples);
  for (View& view : views_) view.follow(samples_);
  for (Predictor& predictor : predictors_) predictor.stack.follow(samples_, views_);
  extent_.follow(samples_);
  rows_since_ += later.size();
}

const Predictor& FittedModel::leading() const {
  const auto rank = [](const Predictor& p) {
    return std::pair(p.domain.has_value(), p.stack.lead_weight());
  };
  return *std::max_element(
      predictors_.begin(), predictors_.end(),
      [&](const Predictor& a, const Predictor& b) { return rank(a) < rank(b); });
}

}  // namespace localdr
