#include "regression/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace localdr {
namespace {

// Enough errors to average to within a fifth, and few enough to be local.
constexpr Index kErrorsNearby = 20;
constexpr Index kErrorsAtLevel = 30;
// The distance to a single row would be small beside any replicate.
constexpr Index kRowsForDistance = 5;
// No query is expected to do more than about three times better than usual.
constexpr double kLeastRelativeVariance = 0.1;
// A sign that is usually below this, in working units, is rounding error.
constexpr double kLeastSign = 1e-11;

// The rest of the signs' weights is shared equally, since under drift any of them may be the one
// that notices.
constexpr double kLearnedShare = 0.3;
constexpr int kWeightSteps = 40;

double level_of(const TrainingSet& set, double y) {
  return set.y_difference(y, set.y_scaling.origin()(0, 0));
}

void remove_run(Neighborhood& nearby, Index begin, Index end) {
  nearby.rows.erase(nearby.rows.begin() + begin, nearby.rows.begin() + end);
  nearby.distances.erase(nearby.distances.begin() + begin, nearby.distances.begin() + end);
}

}  // namespace

TestedRows::TestedRows(const TrainingSet& set, std::vector<Index> rows, std::vector<Index> runs)
    : rows(std::move(rows)),
      runs(std::move(runs)),
      index(Embedding::euclidean(set.x_scaling), set.rows.subset(this->rows).x()) {}

void TestedRows::write(Writer& writer) const {
  for (const std::vector<Index>* list : {&rows, &runs}) {
    writer.integer(static_cast<Index>(list->size()));
    for (const Index value : *list) writer.integer(value);
  }
}

TestedRows TestedRows::read(Reader& reader, const TrainingSet& set) {
  std::vector<Index> rows(reader.integer(2, std::min(set.rows.size(), Folds::kMostTested)));
  for (Index& row : rows) row = reader.integer(0, set.rows.size() - 1);
  const auto size = static_cast<Index>(rows.size());
  std::vector<Index> runs(reader.integer(3, size + 1));
  Index previous = -1;
  for (Index& start : runs) previous = start = reader.integer(previous + 1, size);
  Reader::check(runs.front() == 0 && runs.back() == size, "its folds do not cover its tests");
  return {set, std::move(rows), std::move(runs)};
}

ErrorModel::ErrorModel(const TrainingSet& set, const TestedRows& tested, CrossFit cross_fit)
    : cross_fit_(std::move(cross_fit)), levels_(cross_fit_.errors) {
  const Index n = tested.size();
  // A run's neighbours keep some weight, even if it holds nearly all.
  constexpr double kLeastShare = 1e-100;
  shares_ =
      Eigen::Map<const Vector>(set.evenly(tested.rows).weights.data(), n).cwiseMax(kLeastShare);
  for (Index i = 0; i < n; ++i) levels_[i] += level_of(set, *set.rows.y(tested.rows[i]));

  Scratch scratch(tested);
  std::vector<Signs> held_out;
  for (auto run = tested.runs.begin(); run + 1 != tested.runs.end(); ++run) {
    for (Index i = run[0]; i < run[1]; ++i) {
      held_out.push_back(signs(set, set.rows.x(tested.rows[i]), levels_[i], cross_fit_.spreads[i],
                               run[0], run[1], scratch));
    }
    checkpoint();
  }
  for (Index i = 0; i < n; ++i) usual_ += shares_[i] * held_out[i];
  learn_weights(held_out);
  for (Index i = 0; i < n; ++i) {
    ratios_.emplace_back(std::abs(errors()[i]) / combine(held_out[i]), shares_[i]);
  }
  std::sort(ratios_.begin(), ratios_.end());
  for (Index i = 1; i < n; ++i) ratios_[i].second += ratios_[i - 1].second;
}

void ErrorModel::write(Writer& writer) const {
  writer.vector(cross_fit_.errors);
  writer.vector(cross_fit_.spreads);
}

ErrorModel ErrorModel::read(Reader& reader, const TrainingSet& set, const TestedRows& tested) {
  constexpr double kLargestError = 1e101;
  CrossFit cross_fit{reader.vector(tested.size()), reader.vector(tested.size())};
  Reader::check((cross_fit.errors.array().abs() < kLargestError && cross_fit.spreads.array() >= 0 &&
                 cross_fit.spreads.array() < kLargestError)
                    .all(),
                "its held-out errors are out of range");
  return {set, tested, std::move(cross_fit)};
}

// The errors of the nearest rows, the distance to them, the errors at similar predictions, how far
// the prediction is from the median of y, and how much the members disagree.
ErrorModel::Signs ErrorModel::signs(const TrainingSet& set, const double* x, double level,
                                    double spread, Index begin, Index end, Scratch& scratch) const {
  Neighborhood& nearby = scratch.nearby;
  const auto mean_error_of_nearest = [&](Index count) {
    remove_run(nearby, begin, end);
    nearby.keep_nearest(count, scratch.order);
    double total = 0;
    double share = 0;
    for (const Index i : nearby.rows) {
      total += shares_[i] * std::abs(errors()[i]);
      share += shares_[i];
    }
    return total / share;
  };
  const Index n = levels_.size();
  scratch.searcher.start(Eigen::Map<const Matrix>(x, 1, set.inputs()), n);
  scratch.searcher.neighbors(0, nearby);
  const double error_nearby = mean_error_of_nearest(kErrorsNearby);
  nearby.keep_nearest(kRowsForDistance, scratch.order);
  const double distance = ConstRow(nearby.distances.data(), nearby.size()).mean();

  nearby.rows.resize(n);
  std::iota(nearby.rows.begin(), nearby.rows.end(), 0);
  nearby.distances.resize(n);
  Row(nearby.distances.data(), n) = (levels_.transpose().array() - level).abs();
  nearby.rounding = 0;
  return {error_nearby, distance, mean_error_of_nearest(kErrorsAtLevel), std::abs(level), spread};
}

ErrorModel::Signs ErrorModel::variances(const Signs& signs) const {
  return kLeastRelativeVariance +
         (usual_ > kLeastSign).select(signs / usual_.max(kLeastSign), 1.0).square();
}

double ErrorModel::combine(const Signs& signs) const {
  return std::sqrt((weights_ * variances(signs)).sum());
}

// Multiplicative steps towards the weights under which Laplace errors are most likely.
void ErrorModel::learn_weights(const std::vector<Signs>& held_out) {
  if (rmse() <= kLeastSign) return;
  const Signs equal = weights_;
  for (int step = 0; step < kWeightSteps; ++step) {
    Signs observed = Signs::Zero();
    Signs expected = Signs::Zero();
    for (Index i = 0; i < errors().size(); ++i) {
      const double size = combine(held_out[i]);
      const Signs shares = variances(held_out[i]) * (shares_[i] / (size * size));
      observed += std::abs(errors()[i]) / size * shares;
      expected += shares;
    }
    weights_ *= observed / expected;
    weights_ /= weights_.sum();
  }
  weights_ = kLearnedShare * weights_ + (1 - kLearnedShare) * equal;
}

double ErrorModel::expected_error(const TrainingSet& set, const double* x, double prediction,
                                  double spread, Scratch& scratch) const {
  return combine(signs(set, x, level_of(set, prediction), spread, 0, 0, scratch));
}

double ErrorModel::multiple(double coverage) const {
  // With equal weights, this is the error of rank ⌈coverage · (n + 1)⌉.
  constexpr double kRounding = 1e-12;
  const double n = 1 / shares_.squaredNorm();
  const double share = std::min(coverage * (n + 1), n - 0.5) / n - kRounding;
  const auto found = std::find_if(ratios_.begin(), ratios_.end() - 1,
                                  [&](const auto& ratio) { return ratio.second >= share; });
  // Beyond what n errors can show, assume an exponential tail.
  return found->first * std::max(1.0, std::log1p(-coverage) / -std::log(n + 1));
}

}  // namespace localdr
