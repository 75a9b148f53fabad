#include "regression/classes/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "inputs/scaling.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// This share of the held-out rows lies beyond the limit.
constexpr double kShareOfStrangers = 0.03;
// A tight class's usual distance starts as if this many rows had shown that of all classes. A loose
// one, as a rare class is, keeps its own.
constexpr double kPriorRows = 5;
// Distances that vary by less than this factor, as a logarithm, are all alike.
constexpr double kLeastSpread = 0.1;

}  // namespace

double log_distance(const Neighborhood& nearby, double unit) {
  // The distance to a single row would be small beside any replicate.
  std::array<double, 3> nearest{};
  const auto end = std::partial_sort_copy(nearby.distances.begin(), nearby.distances.end(),
                                          nearest.begin(), nearest.end());
  // In scaled units. It makes rows that coincide only a little nearer than those that nearly do.
  constexpr double kLeastDistance = 1e-6;
  return std::log(
      clamp_to_finite(unit * std::accumulate(nearest.begin(), end, 0.0) + kLeastDistance));
}

Calibration::Calibration(const Samples& samples, const std::vector<Index>& tested,
                         const Matrix& probabilities, const Matrix& distances)
    : taken_for_(tested.size()), own_(tested.size()), usual_(samples.classes, distances.cols()) {
  const Index n = size_of(tested);
  std::vector<std::vector<Index>> places(samples.classes);
  double total = 0;
  for (Index i = 0; i < n; ++i) {
    arrivals_.push_back(samples.arrivals[tested[i]]);
    places[classes_.emplace_back(samples.class_of(tested[i]))].push_back(i);
    probabilities.row(i).maxCoeff(&taken_for_[i]);
    own_[i] = taken_for_[i] == classes_[i] ? 1 : probabilities(i, classes_[i]);
    total += samples.weights[tested[i]];
    accuracy_ += taken_for_[i] == classes_[i] ? samples.weights[tested[i]] : 0;
  }
  accuracy_ /= total;

  weights_.resize(distances.cols());
  for (Index m = 0; m < distances.cols(); ++m) {
    const double overall = quantile(as_list(distances.col(m)), 0.5);
    for (Index c = 0; c < samples.classes; ++c) {
      const auto count = static_cast<double>(places[c].size());
      const double own = quantile(as_list(distances(places[c], m)), 0.5);
      usual_(c, m) = own > overall && count > 0
                         ? own
                         : overall + (own - overall) * count / (count + kPriorRows);
    }
    const Vector sizes = (distances.col(m) - usual_(classes_, m)).cwiseAbs();
    weights_[m] = 1 / std::max(quantile(as_list(sizes), 0.8), kLeastSpread);
  }
  strangeness_.resize(n);
  for (Index i = 0; i < n; ++i)
    strangeness_[i] = strangeness({&distances(i, 0), distances.cols()}, taken_for_[i]);
  const std::vector<double> values = as_list(strangeness_);
  limit_ = quantile(values, 1 - kShareOfStrangers);
  far_limit_ = 2 * quantile(values, 1) - quantile(values, 0.5);
}

double Calibration::limit(double coverage) const {
  // Empty sets may take up this much of the misses that a coverage allows.
  constexpr double kShareOfMisses = 0.6;
  return std::max(limit_, quantile(as_list(strangeness_), 1 - kShareOfMisses * (1 - coverage)));
}

double Calibration::strangeness(const ConstRow& distances, Index likeliest) const {
  return ((distances - usual_.row(likeliest).array()) * weights_).mean();
}

bool Calibration::holds_strangers(const Vector& strangeness) const {
  const Index count = (strangeness.array() > limit_).count();
  const auto rows = static_cast<double>(strangeness.size());
  // The limit was read from the tested rows, whose own luck adds to the variance.
  const double expected = kShareOfStrangers * rows;
  return strangeness.maxCoeff() > far_limit_ ||
         static_cast<double>(count) >
             expected + 3 * std::sqrt(expected * (1 + rows / static_cast<double>(own_.size())));
}

// Of n rows of a class, a new one is below the kth lowest with the chance k / (n + 1). A class with
// too few rows for that takes its lowest, or the threshold of all rows if that is lower.
RowArray Calibration::thresholds(double coverage) const {
  const auto threshold = [&](std::vector<double> values, double of_all) {
    const auto rank =
        static_cast<Index>((1 - coverage) * static_cast<double>(values.size() + 1) + 1e-9);
    std::sort(values.begin(), values.end());
    // Strangers, which are marked as negative, are misses at any threshold.
    const auto lowest = std::lower_bound(values.begin(), values.end(), 0.0);
    if (lowest == values.end()) return of_all;
    return rank > lowest - values.begin() ? values[std::min(rank, size_of(values)) - 1]
                                          : std::min(*lowest, of_all);
  };
  const Vector own = (strangeness_.array() > limit(coverage)).select(-1.0, own_);
  std::vector<std::vector<double>> by_class(usual_.rows());
  for (Index i = 0; i < own_.size(); ++i) by_class[classes_[i]].push_back(own[i]);
  const double of_all = threshold(as_list(own), 1);
  RowArray result(usual_.rows());
  for (Index c = 0; c < result.size(); ++c) result[c] = threshold(std::move(by_class[c]), of_all);
  return result;
}

Calibration::Calibration(const Record& record, const Samples& samples, Index measures)
    : arrivals_(record.integers("arrivals", Record::kAny, 0, samples.given - 1)),
      classes_(record.integers("classes", size_of(arrivals_), 0, samples.classes - 1)),
      taken_for_(record.integers("taken_for", size_of(arrivals_), 0, samples.classes - 1)),
      own_(record.vector("own", size_of(arrivals_))),
      strangeness_(record.vector("strangeness", own_.size())),
      accuracy_(record.number("accuracy")),
      usual_(record.matrix("usual", samples.classes, measures)),
      weights_(record.matrix("weights", 1, measures)),
      limit_(record.number("limit")),
      far_limit_(record.number("far_limit")) {}

Record Calibration::record() const {
  Record record;
  record.set("arrivals", arrivals_).set("classes", classes_).set("taken_for", taken_for_);
  record.set("own", own_).set("accuracy", accuracy_).set("usual", usual_);
  record.set("weights", weights_)
      .set("strangeness", strangeness_)
      .set("limit", limit_)
      .set("far_limit", far_limit_);
  return record;
}

}  // namespace localdr
