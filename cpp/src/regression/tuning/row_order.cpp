#include "regression/tuning/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "inputs/scaling.hpp"
#include "support/chance.hpp"
#include "support/job.hpp"
#include "support/lists.hpp"

namespace localdr {
namespace {

// An output is in order if nearly all its steps go one way, and it travels its range but once.
constexpr double kShareOfSteps = 0.95;
constexpr double kMostTravel = 3;

bool comes_before(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

bool is_in_order(const RowArray& values) {
  const RowArray steps = values.tail(values.size() - 1) - values.head(values.size() - 1);
  const auto one_way = static_cast<double>(std::max((steps > 0).count(), (steps < 0).count()));
  return one_way > kShareOfSteps * static_cast<double>((steps != 0).count()) &&
         steps.abs().sum() <= kMostTravel * (values.maxCoeff() - values.minCoeff());
}

// For rows in the order of an output. If they are independent, the two rows beside one predict its
// inputs no better than two some way off do, since the output is all that they share. In time,
// as with wear, they also share whatever else was going on.
bool follow_in_time(const Samples& samples, std::vector<Index> rows, Index output) {
  constexpr Index kMostTried = 400;
  constexpr Index kFarStepsInAll = 20;
  constexpr double kClearlyWorse = 1.5;
  const auto are_related = [&](Index a, Index b) { return samples.groups[a] == samples.groups[b]; };
  rows.erase(std::unique(rows.begin(), rows.end(), are_related), rows.end());
  const Index far = size_of(rows) / kFarStepsInAll;
  const Matrix sample = samples.x.select(spread_sample(rows, kMostTried));
  const Scaling scaling(sample, Vector::Ones(sample.rows()), true);
  Table offsets(2, samples.inputs());
  const auto miss = [&](Index i, Index step) {
    const auto y_at = [&](Index place) { return samples.y.row(rows[place])[output]; };
    const double span = y_at(i + step) - y_at(i - step);
    const double share = span == 0 ? 0.5 : std::clamp((y_at(i) - y_at(i - step)) / span, 0.0, 1.0);
    scaling.offset(samples.x.row(rows[i - step]), samples.x.row(rows[i]), offsets.data(0));
    scaling.offset(samples.x.row(rows[i + step]), samples.x.row(rows[i]), offsets.data(1));
    return ((1 - share) * offsets.row(0) + share * offsets.row(1)).square().sum();
  };
  const std::vector<Index> tried =
      spread_sample(first_numbers(size_of(rows) - 2 * far), kMostTried);
  const Index hits = std::count_if(tried.begin(), tried.end(), [&](Index i) {
    return far > 1 && miss(far + i, far) > kClearlyWorse * miss(far + i, 1);
  });
  return is_beyond_chance(chance_of_hits(hits, size_of(tried), 0.5), 1);
}

}  // namespace

std::vector<Index> spread_sample(const std::vector<Index>& rows, Index count) {
  const Index n = size_of(rows);
  if (n <= count) return rows;
  std::vector<Index> sample(count);
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): fits are repeatable
  for (Index i = 0; i < count; ++i) {
    const Index start = i * n / count;
    sample[i] = rows[start + static_cast<Index>(random()) % ((i + 1) * n / count - start)];
  }
  return sample;
}

RowOrder::RowOrder(const Samples& samples) : by_value(samples.size()) {
  std::iota(by_value.begin(), by_value.end(), samples.first);
  Index comparisons = 0;
  std::sort(by_value.begin(), by_value.end(), [&](Index a, Index b) {
    if (++comparisons % (1 << 20) == 0) checkpoint();
    for (const RowStore* values : {&samples.y, &samples.x}) {
      for (Index j = 0; j < values->cols(); ++j) {
        if (comes_before(values->row(a)[j], values->row(b)[j])) return true;
        if (comes_before(values->row(b)[j], values->row(a)[j])) return false;
      }
    }
    return samples.weights[a] < samples.weights[b];
  });
}

void RowOrder::check_sorted(const Samples& samples) {
  if (samples.classes > 0) {
    Index changes = 0;
    for (Index row = samples.first + 1; row < samples.end(); ++row)
      changes += samples.class_of(row) != samples.class_of(row - 1) ? 1 : 0;
    is_sorted = static_cast<double>(changes) < kMostTravel * static_cast<double>(samples.classes);
  }
  for (Index j = 0; j < samples.outputs() && !is_sorted && samples.classes == 0; ++j) {
    std::vector<Index> known;
    for (Index row = samples.first; row < samples.end(); ++row) {
      if (samples.shares.row(row)[j] > 0) known.push_back(row);
    }
    is_sorted = known.size() >= 2 && is_in_order(samples.y.matrix()(known, j).transpose()) &&
                !follow_in_time(samples, known, j);
  }
  is_series = is_series && !is_sorted;
}

}  // namespace localdr
