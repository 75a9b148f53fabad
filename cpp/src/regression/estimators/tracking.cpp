// How a fitted model keeps score of the references that arrive, and follows their drift.

#include <algorithm>
#include <cmath>

#include "regression/estimators/fitted_model.hpp"
#include "support/robust.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// A reference counts in full unless it is lighter than the median of this many before it.
constexpr Index kRowsForUsualWeight = 20;
// The scans of a labelled sample lie within this many rows of each other.
constexpr Index kRowsBetweenScans = 100;
// A drift's level is the median of the errors up to this many rows away. It keeps a step sharp.
constexpr Index kLevelReach = 10;
// Such a median has this variance, as a share of that of the errors.
constexpr double kLevelVariance = 1.6 / (2 * kLevelReach + 1);

bool is_further_scan(const Samples& samples, const Targets& targets, Index row) {
  const Index reach = samples.labels[row] == Samples::kNoLabel ? 1 : kRowsBetweenScans;
  for (Index other = std::max(row - reach, samples.first); other < row; ++other) {
    if (samples.labels[other] == samples.labels[row] &&
        *targets.y.row(other) == *targets.y.row(row))
      return true;
  }
  return false;
}

// The running median, shrunk by as much of it as chance explains.
Vector drift_levels(const std::vector<double>& errors) {
  const Index n = size_of(errors);
  Vector levels(n);
  for (Index i = 0; i < n; ++i) {
    levels[i] = quantile({errors.begin() + std::max<Index>(i - kLevelReach, 0),
                          errors.begin() + std::min(i + kLevelReach + 1, n)},
                         0.5);
  }
  const double noise = robust_scale(as_list((as_vector(errors) - levels).cwiseAbs()));
  const double chance = kLevelVariance * noise * noise * static_cast<double>(n);
  return levels.squaredNorm() > chance ? Vector((1 - chance / levels.squaredNorm()) * levels)
                                       : Vector::Zero(n);
}

}  // namespace

RowFilter FittedModel::settled_rows() const {
  return [end = samples_.end() - rows_since_](Index /*query*/, Index row) { return row < end; };
}

void FittedModel::keep_score(Job& job, Predictor& predictor, Index first_row) {
  const Targets& targets = predictor.stack.targets();
  ErrorModel& errors = predictor.errors.value();  // NOLINT(bugprone-unchecked-optional-access)
  // A further scan of a sample would flatter both the added rows and a quick offset.
  std::vector<Index> rows;
  for (Index row = first_row; row < samples_.end(); ++row) {
    if (targets.present(row) && !is_further_scan(samples_, targets, row)) rows.push_back(row);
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
    errors.note(y);
    const Index recent = std::max(rows[i] - kRowsForUsualWeight, samples_.first);
    const double usual =
        quantile({samples_.weights.begin() + recent, samples_.weights.begin() + rows[i]}, 0.5);
    tracker.learn({targets.difference(y, grown.prediction(i, 0)),
                   targets.difference(y, settled.prediction(i, 0)), expected[i],
                   std::min(targets.weight(rows[i]) / usual, 1.0)},
                  errors);
  }
}

std::vector<std::optional<double>> FittedModel::level_references(Samples& all,
                                                                 const Execution& execution) const {
  std::vector<std::optional<double>> present_levels(samples_.outputs());
  const Index first_added = samples_.end() - rows_since_;
  Job job(execution, rows_since_ * member_count());
  for (const Predictor& predictor : predictors_) {
    const Targets& targets = predictor.stack.targets();
    std::vector<Index> rows = targets.present_rows();
    rows.erase(rows.begin(), std::lower_bound(rows.begin(), rows.end(), first_added));
    if (!predictor.tracker || predictor.tracker->settled_share() <= 0.5 ||
        size_of(rows) <= kLevelReach)
      continue;

    const Matrix settled =
        predictor.stack
            .evaluate(job, samples_, views_, samples_.x.select(rows), false, {}, settled_rows())
            .prediction;
    std::vector<double> errors(rows.size());
    for (Index i = 0; i < size_of(rows); ++i)
      errors[i] = targets.difference(*targets.y.row(rows[i]), settled(i, 0));
    const Vector levels = drift_levels(errors);
    const double present = levels[levels.size() - 1];

    const Index output = targets.columns[0];
    present_levels[output] = present;
    Index next = 0;
    for (Index row = 0; row < all.end(); ++row) {
      while (next + 1 < size_of(rows) && samples_.arrivals[rows[next]] < all.arrivals[row]) ++next;
      const double level = all.arrivals[row] < samples_.arrivals[first_added] ? 0 : levels[next];
      const double correction = (present - level) * targets.scaling.units()[0];
      double& y = all.y.row(row)[output];
      if (!(std::abs(y + correction) <= kLargestValue)) continue;
      y += correction;
      all.corrections.row(row)[output] += correction;
    }
  }
  job.finish();
  return present_levels;
}

void FittedModel::go_on_from(const FittedModel& earlier,
                             const std::vector<std::optional<double>>& levels) {
  for (Predictor& predictor : predictors_) {
    const Targets& targets = predictor.stack.targets();
    const Predictor& old = earlier.predictor_of(targets.columns[0]).first;
    if (!old.tracker || !predictor.errors) continue;
    const double factor = old.stack.targets().scaling.units()[0] * targets.scaling.factors()(0, 0);
    predictor.tracker =
        old.tracker->settled_anew(*predictor.errors, factor, levels[targets.columns[0]]);
  }
}

}  // namespace localdr
