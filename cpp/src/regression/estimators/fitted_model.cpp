// How a fitted model is put together, grown and saved. queries.cpp has what it answers.

#include "regression/estimators/fitted_model.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "regression/screening/held_out_references.hpp"

namespace localdr {

namespace {

// Far more than a fit writes. Each view holds a copy of the rows.
constexpr Index kMostViewsAnOutput = 32;

// Files before version 3 have no limits of trust, so they get them when they are opened.
bool holds_back(const Record& model) {
  const Record& options = model.record("options");
  return !model.has("n_classes") &&
         (!options.has("extrapolation") ||
          options.choice("extrapolation", Extrapolation::kLinear) == Extrapolation::kFallback);
}

}  // namespace

FittedModel::FittedModel(Samples samples, Cleaned cleaned, std::vector<View> views,
                         std::vector<Predictor> predictors, std::optional<ClassModel> classes)
    : samples_(std::move(samples)),
      inputs_(std::move(cleaned.inputs)),
      screen_scales_(std::move(cleaned.error_scales)),
      mode_(cleaned.mode),
      in_series_(cleaned.order.is_series),
      views_(std::move(views)),
      predictors_(std::move(predictors)),
      classes_(std::move(classes)),
      rows_derived_from_(samples_.size()) {
  prepare();
}

FittedModel::FittedModel(const Record& record)
    : samples_(record.record("samples"),
               record.has("n_classes")
                   ? record.integer("n_classes", 1, LazyClassifier::kMostClasses)
                   : 0),
      screen_scales_(record.has("screen_scales") && samples_.classes == 0
                         ? record.vector("screen_scales", samples_.outputs())
                         : Vector::Zero(samples_.outputs())),
      mode_(record.record("options").choice("outliers", Outliers::kKeep)),
      in_series_(record.flag("in_series")),
      rows_derived_from_(record.integer("rows_derived_from", 1, samples_.size())),
      rows_since_(record.integer("rows_since", 0, samples_.given)) {
  if (record.has("inputs")) inputs_ = InputModel::from(record.record("inputs"), samples_.inputs());
  const std::vector<Record>& views = record.records("views");
  require_intact(!views.empty() && views.front().records("steps").empty() &&
                     size_of(views) <= kMostViewsAnOutput * samples_.outputs(),
                 "its views are out of range");
  for (const Record& view : views) views_.emplace_back(view, samples_);
  std::vector<bool> served(outputs());
  for (const Record& saved : record.records("predictors")) {
    Predictor& predictor = predictors_.emplace_back(Stack(saved, samples_, views_));
    require_intact(predictor.stack.has_lead(), "none of its members can lead");
    for (const auto& member : predictor.stack.members())
      require_intact(samples_.classes == 0 || member->as_lead(),
                     "a member cannot describe a query");
    if (holds_back(record) && !predictor.stack.limits_trust())
      predictor.stack.limit_trust(samples_, views_);
    if (saved.has("domain"))
      predictor.domain = Domain::from(saved.record("domain"), predictor.stack.targets().outputs());
    if (saved.has("errors") && samples_.classes == 0)
      predictor.errors.emplace(saved.record("errors"), samples_);
    if (predictor.errors && saved.has("tracker"))
      predictor.drift.emplace(saved, samples_, columns());
    require_intact(!predictor.errors || predictor.errors->has_row(predictor.stack.targets(), 0,
                                                                  samples_.end() - rows_since_),
                   "none of its tested rows is left");
    for (const Index column : predictor.stack.targets().columns) {
      require_intact(!served[column], "an output has two models");
      served[column] = true;
    }
  }
  require_intact(std::count(served.begin(), served.end(), false) == 0 && leading().domain,
                 "an output has no model");
  if (samples_.classes > 0) classes_ = ClassModel::from(record, samples_, views_);
  prepare();
}

Record FittedModel::record() const {
  std::vector<Record> views;
  views.reserve(views_.size());
  for (const View& view : views_) views.push_back(view.record());
  std::vector<Record> predictors;
  for (const auto& [stack, domain, errors, drift] : predictors_) {
    Record& saved = predictors.emplace_back(stack.record());
    if (domain) saved.set("domain", domain->record());
    if (errors) saved.set("errors", errors->record(samples_));
    if (drift) drift->save(saved);
  }
  Record record;
  record.set("samples", samples_.record())
      .set("views", std::move(views))
      .set("predictors", std::move(predictors));
  record.set("rows_derived_from", rows_derived_from_).set("rows_since", rows_since_);
  if (classes_) classes_->save(record.set("n_classes", samples_.classes));
  if (inputs_) record.set("inputs", inputs_->record());
  record.set("screen_scales", screen_scales_).set("in_series", in_series_);
  return record;
}

// A grown model has no stored products, so a loaded one must have none either, to give the same
// digits.
void FittedModel::prepare() {
  for (const Stack* stack : stacks()) stack->prepare(samples_, views_, rows_since_ == 0);
  for (const Predictor& predictor : predictors_) {
    if (predictor.errors) views_[predictor.stack.lead().view].prepare_search(samples_);
  }
  extent_ = Extent(samples_, views_.front().scaling());
}

std::vector<Stack*> FittedModel::stacks() {
  std::vector<Stack*> all;
  all.reserve(predictors_.size() + 1);
  for (Predictor& predictor : predictors_) all.push_back(&predictor.stack);
  if (classes_ && classes_->votes) all.push_back(&*classes_->votes);
  return all;
}

void FittedModel::take_up(const Samples& later, const std::vector<Outlier>& taken_back) {
  samples_.append(later);
  if (later.size() == 0) return;
  for (const Outlier& outlier : taken_back) {
    const Index row = samples_.row_of(outlier.row);
    samples_.take_back(outlier);
    extent_.include(samples_.x.row(row));
    for (Predictor& predictor : predictors_) predictor.stack.take_back(samples_, row);
  }
  for (View& view : views_) view.follow(samples_);
  for (Stack* stack : stacks()) stack->follow(samples_, views_);
  rows_since_ += later.size();
}

void FittedModel::keep_newest(std::optional<Index> count) {
  samples_.keep_newest(count);
  for (Stack* stack : stacks()) stack->follow(samples_, views_);
  extent_.follow(samples_);
}

std::pair<const Predictor&, Index> FittedModel::predictor_of(Index output) const {
  for (const Predictor& predictor : predictors_) {
    const std::vector<Index>& columns = predictor.stack.targets().columns;
    const auto place = std::find(columns.begin(), columns.end(), output);
    if (place != columns.end()) return {predictor, place - columns.begin()};
  }
  throw std::logic_error("an output has no predictor");
}

double FittedModel::error_scale(Index output) const {
  const auto [predictor, j] = predictor_of(output);
  const auto& [stack, domain, errors, drift] = predictor;
  if (!domain || j >= domain->error_scales.size()) return 0;
  const Scaling& scaling = stack.targets().scaling;
  const double scale =
      errors ? std::min(errors->rmse(), domain->error_scales[j]) : domain->error_scales[j];
  const double excess = drift && errors ? drift->excess(*errors) : 1;
  return std::max(clamp_to_finite(excess * scale * scaling.units()[j]),
                  kLeastErrorScale * scaling.spreads()[j]);
}

double FittedModel::spread(Index output) const {
  const auto [predictor, j] = predictor_of(output);
  return predictor.stack.targets().scaling.spreads()[j];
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
