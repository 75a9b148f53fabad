#include "regression/upkeep/drift.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace localdr {
namespace {

// About as many as a tracker remembers.
constexpr Index kRecentScores = 60;

constexpr std::array kSavedNumbers{&Score::error,    &Score::error_within, &Score::settled_error,
                                   &Score::expected, &Score::weight,       &Score::distance,
                                   &Score::in_regime};

std::vector<Score> in_use(std::vector<Score> scores, const ScoreContext& context) {
  const Samples& samples = context.samples;
  for (Score& score : scores) {
    if (!context.targets.present(samples.row_of(score.arrival))) score.weight = 0;
  }
  return scores;
}

std::vector<Score> outside_regimes(std::vector<Score> scores) {
  for (Score& score : scores) score.weight *= 1 - score.in_regime;
  return scores;
}

}  // namespace

void DriftModel::add(const std::vector<Score>& batch, const ScoreContext& context) {
  scores_.insert(scores_.end(), batch.begin(), batch.end());
  std::vector<Score> recent = in_use({scores_.begin() + first_recent_, scores_.end()}, context);

  // A batch is recent as a whole, or not at all.
  auto first = recent.end();
  for (Index counted = 0; first != recent.begin(); --first) {
    if (counted >= kRecentScores && first[-1].batch != first->batch) break;
    counted += first[-1].weight > 0 ? 1 : 0;
  }
  earlier_.learn(outside_regimes({recent.begin(), first}), context.errors);
  first_recent_ += first - recent.begin();
  recent.erase(recent.begin(), first);

  for (Score& score : recent) score.in_regime = 0;
  regimes_.clear();
  for (const double side : {1.0, -1.0}) {
    if (auto regime = Regime::find(context, earlier_, side, recent))
      regimes_.push_back(std::move(*regime));
  }
  for (Index i = 0; i < size_of(recent); ++i)
    scores_[first_recent_ + i].in_regime = recent[i].in_regime;
  general_ = earlier_;
  general_.learn(outside_regimes(std::move(recent)), context.errors);
}

std::vector<Correction> DriftModel::corrections(const MatrixView& rows, const ColumnModel* columns,
                                                const ErrorModel* errors, double coverage) const {
  const auto of_tracker = [&](const Tracker& tracker) {
    return Correction{tracker.offset(), tracker.settled_share(),
                      errors ? tracker.multiple(coverage, *errors) : 0};
  };
  std::vector<Correction> result(rows.rows(), of_tracker(general_));
  for (const Regime& regime : regimes_) {
    const Correction own = of_tracker(regime.tracker);
    for (Index i = 0; i < rows.rows(); ++i) {
      const auto [chance, share] = regime.membership(*columns, rows.row(i).data());
      auto& [offset, settled_share, multiple, variance] = result[i];
      variance += std::pow(own.offset - offset, 2) *
                  (chance * std::pow(1 - share, 2) + (1 - chance) * share * share);
      offset += share * (own.offset - offset);
      settled_share += share * (own.settled_share - settled_share);
      multiple += chance * (own.multiple - multiple);
    }
  }
  return result;
}

double DriftModel::poorly_served() const {
  if (std::none_of(regimes_.begin(), regimes_.end(), std::mem_fn(&Regime::is_blurred))) return 0;
  double count = 0;
  for (const Score& score : scores_) count += score.weight * score.in_regime;
  return count;
}

double DriftModel::excess(const ErrorModel& errors) const {
  double largest = general_.excess(errors);
  for (const Regime& regime : regimes_) largest = std::max(largest, regime.tracker.excess(errors));
  return largest;
}

DriftModel::DriftModel(const Record& record, const Samples& samples, const ColumnModel* columns)
    : DriftModel(Tracker(record.record("tracker"))) {
  if (!record.has("ledger")) return;
  const Record& saved = record.record("ledger");
  const Matrix& numbers = saved.matrix("scores", Record::kAny, kSavedNumbers.size());
  const Index n = numbers.rows();
  const auto& arrivals =
      saved.integers("arrivals", n, samples.arrivals[0], samples.arrivals.back());
  const auto& batches = saved.integers("batches", n, 0, samples.arrivals.back());
  for (Index i = 0; i < n; ++i) {
    Score& score = scores_.emplace_back(Score{arrivals[i], batches[i]});
    for (Index k = 0; k < numbers.cols(); ++k) score.*kSavedNumbers[k] = numbers(i, k);
    require_intact(score.weight >= 0 && score.weight <= 1 && score.in_regime >= 0 &&
                       score.in_regime <= 1 && score.expected > 0 &&
                       numbers.row(i).head(3).cwiseAbs().maxCoeff() <= Targets::kLargestDifference,
                   "a score is out of range");
  }
  first_recent_ = saved.integer("first_recent", 0, n);
  earlier_ = Tracker(saved.record("earlier"));
  for (const Record& regime : saved.records("regimes"))
    regimes_.emplace_back(regime, samples.inputs());
  require_intact(regimes_.empty() || columns, "its regimes have no model of the columns");
}

void DriftModel::save(Record& record) const {
  Matrix numbers(scores_.size(), kSavedNumbers.size());
  std::vector<Index> arrivals;
  std::vector<Index> batches;
  for (Index i = 0; i < numbers.rows(); ++i) {
    arrivals.push_back(scores_[i].arrival);
    batches.push_back(scores_[i].batch);
    for (Index k = 0; k < numbers.cols(); ++k) numbers(i, k) = scores_[i].*kSavedNumbers[k];
  }
  std::vector<Record> regimes(regimes_.size());
  std::transform(regimes_.begin(), regimes_.end(), regimes.begin(), std::mem_fn(&Regime::record));
  Record saved;
  saved.set("scores", numbers).set("arrivals", arrivals).set("batches", batches);
  saved.set("first_recent", first_recent_).set("earlier", earlier_.record());
  saved.set("regimes", std::move(regimes));
  record.set("tracker", general_.record()).set("ledger", std::move(saved));
}

}  // namespace localdr
