#include "regression/upkeep/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "regression/screening/company.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// A reference counts in full unless it is lighter than the median of this many before it.
constexpr Index kRowsForUsualWeight = 20;
// The scans of a labelled sample lie within this many rows of each other.
constexpr Index kRowsBetweenScans = 100;

// The samples of a batch that have one output. Scans of one sample have its label and its
// reference. But a reference that many rows hold, such as a count or a zero, identifies nothing.
class BatchSamples {
 public:
  BatchSamples(const Samples& samples, Index output, Index first_row)
      : samples_(samples), output_(output), first_row_(first_row) {
    std::map<std::pair<double, Index>, std::vector<Index>> by_reference;
    for (Index row = first_row; row < samples.end(); ++row) {
      if (!std::isnan(y(row))) by_reference[{y(row), samples.labels[row]}].push_back(row);
    }
    sample_of_.assign(samples.end() - first_row, -1);
    for (auto& [key, rows] : by_reference) {
      const bool is_known = was_scanned_before(rows[0]);
      if ((is_known || rows.size() > 1) && is_common(key.first)) {
        for (const Index row : rows) add({row});
      } else if (!is_known) {
        add(std::move(rows));
      }
    }
  }

  /// By rising reference, so whatever the order of the rows. A further scan of an earlier sample
  /// would flatter the model, and is left out.
  const std::vector<std::vector<Index>>& scans() const { return scans_; }
  bool is_same_sample(Index row, Index other) const {
    return other >= first_row_ && sample_of_[row - first_row_] == sample_of_[other - first_row_];
  }

 private:
  double y(Index row) const { return samples_.given_y.row(row)[output_]; }

  void add(std::vector<Index> rows) {
    for (const Index row : rows) sample_of_[row - first_row_] = size_of(scans_);
    scans_.push_back(std::move(rows));
  }

  bool was_scanned_before(Index row) const {
    const Index reach = samples_.labels[row] == Samples::kNoLabel ? 1 : kRowsBetweenScans;
    for (Index other = std::max(first_row_ - reach, samples_.first); other < first_row_; ++other) {
      if (samples_.labels[other] == samples_.labels[row] && y(other) == y(row)) return true;
    }
    return false;
  }

  bool is_common(double reference) const {
    const auto column = samples_.given_y.matrix(samples_.first).col(output_);
    return (column.array() == reference).count() > most_replicates(samples_.size());
  }

  const Samples& samples_;
  const Index output_;
  const Index first_row_;
  std::vector<std::vector<Index>> scans_;
  std::vector<Index> sample_of_;
};

// One for each of the rows, which are those of one batch.
std::vector<Score> score_rows(Job& job, const FittedModel& model, const Predictor& predictor,
                              const BatchSamples& batch, const std::vector<Index>& rows,
                              Index first_row) {
  const Samples& samples = model.samples();
  const Targets& targets = predictor.stack.targets();
  const Matrix queries = samples.x.select(rows);
  const auto predict = [&](const RowFilter& filter) {
    return predictor.stack.evaluate(job, samples, model.views(), queries, false, {}, filter);
  };
  const Outcome before = predict([&](Index /*query*/, Index row) { return row < first_row; });
  const Matrix settled = first_row == model.settled_end()
                             ? before.prediction
                             : predict(model.settled_rows()).prediction;
  const auto other_samples = [&](Index i, Index row) {
    return !batch.is_same_sample(rows[i], row);
  };
  const Matrix within =
      batch.scans().size() == 1 ? before.prediction : predict(other_samples).prediction;
  const Context context = model.lead_context(predictor);
  const Vector expected = predictor.held_out().expected_errors(
      job, context, context.set.x.select(rows), before.prediction, before.spread);
  Vector distances = Vector::Zero(queries.rows());
  if (model.inputs()) model.inputs()->largest_departures(queries, distances.data());

  const auto weights = samples.weights.begin();
  const double usual_weight = quantile(
      {weights + std::max(first_row - kRowsForUsualWeight, samples.first), weights + first_row},
      0.5);
  std::vector<Score> scores;
  for (Index i = 0; i < size_of(rows); ++i) {
    const Index row = rows[i];
    const double y = samples.y.row(row)[targets.columns[0]];
    const double weight = targets.present(row) ? targets.weight(row) : samples.weights[row];
    scores.push_back({samples.arrivals[row], samples.arrivals[first_row],
                      targets.difference(y, before.prediction(i, 0)),
                      targets.difference(y, within(i, 0)), targets.difference(y, settled(i, 0)),
                      clamp_to_finite(expected[i]), std::min(weight / usual_weight, 1.0),
                      distances[i]});
  }
  return scores;
}

}  // namespace

// The scans of a sample share the weight of one.
void keep_score(FittedModel& model, Index first_row, const Execution& execution) {
  const Samples& samples = model.samples();
  const Index most_rows = std::min(samples.end() - first_row, kMostScored);
  Job job(execution, most_rows * (3 * model.member_count() + size_of(model.predictors())));
  for (Predictor& predictor : model.predictors()) {
    const Targets& targets = predictor.stack.targets();
    const BatchSamples batch(samples, targets.columns[0], first_row);
    std::vector<Index> rows;
    std::vector<double> counts;
    for (const Index i : spread_sample(first_numbers(size_of(batch.scans())), kMostScored)) {
      const std::vector<Index>& scans = batch.scans()[i];
      rows.insert(rows.end(), scans.begin(), scans.end());
      counts.resize(rows.size(), static_cast<double>(scans.size()));
    }
    std::vector<Score> scores;
    if (!rows.empty()) scores = score_rows(job, model, predictor, batch, rows, first_row);
    for (Index i = 0; i < size_of(rows); ++i) scores[i].weight /= counts[i];

    ErrorModel& errors = predictor.held_out();
    for (Index row = first_row; row < samples.end(); ++row) errors.note(*targets.y.row(row));
    std::optional<DriftModel>& drift = predictor.drift;
    if (!drift && !scores.empty()) drift.emplace(Tracker(errors));
    if (drift) drift->add(scores, {samples, targets, errors, model.columns(), model.settled_end()});
  }
  job.finish();
}

}  // namespace localdr
