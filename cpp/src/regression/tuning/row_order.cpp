#include "regression/tuning/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "support/chance.hpp"
#include "support/job.hpp"
#include "support/lists.hpp"
#include "support/order_statistics.hpp"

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

// Rows in the order of an output. If they are independent, that output is all that they share, so
// the two rows beside one predict its inputs no better than two that are some way off. In time, as
// with wear, rows also share whatever else was going on.
class OrderedRows {
 public:
  OrderedRows(const Samples& samples, std::vector<Index> rows, Index output)
      : samples_(samples), rows_(std::move(rows)), output_(output) {
    const auto are_replicates = [&](Index a, Index b) {
      return samples.groups[a] == samples.groups[b] &&
             samples.y.row(a)[output] == samples.y.row(b)[output];
    };
    rows_.erase(std::unique(rows_.begin(), rows_.end(), are_replicates), rows_.end());
  }

  bool follow_in_time() const {
    const std::vector<Index> bounds = cut_at_jumps();
    const Index farthest = size_of(rows_) / kLongStepsInAll;
    Index trials = 0;
    Index hits = 0;
    for (const Index i : spread_sample(first_numbers(size_of(rows_)), kMostTried)) {
      const auto end = std::upper_bound(bounds.begin(), bounds.end(), i);
      const Index step = std::min({farthest, i - end[-1], *end - 1 - i});
      if (step < 2) continue;
      ++trials;
      hits += typical_size(miss(i, step) / miss(i, 1)) > kClearlyWorse ? 1 : 0;
    }
    return is_beyond_chance(chance_of_hits(hits, trials, 0.5), 1);
  }

 private:
  static constexpr Index kMostTried = 400;
  // Over longer steps, the inputs' own curve along the output would show.
  static constexpr Index kLongStepsInAll = 20;
  // With many columns, the least such curve would otherwise count in every row.
  static constexpr double kClearlyWorse = 1.25;

  // A geometric mean needs no units, and lets no column drown the others. It skips those that did
  // not move.
  static double typical_size(const RowArray& values) {
    const RowArray logs = values.abs().log();
    const auto count = static_cast<double>(logs.isFinite().count());
    return count > 0 ? std::exp(logs.isFinite().select(logs, 0.0).sum() / count) : 0;
  }

  ConstRow x(Index i) const { return {samples_.x.row(rows_[i]), samples_.inputs()}; }
  double y(Index i) const { return samples_.y.row(rows_[i])[output_]; }

  // Of the line, along the output, between the rows that are `step` places before and after.
  RowArray miss(Index i, Index step) const {
    const double span = y(i + step) - y(i - step);
    const double share = span == 0 ? 0.5 : std::clamp((y(i) - y(i - step)) / span, 0.0, 1.0);
    return (1 - share) * (x(i - step) - x(i)) + share * (x(i + step) - x(i));
  }

  // Where each stretch starts, and the last ends. A sorted table jumps from product to product.
  std::vector<Index> cut_at_jumps() const {
    RowArray units = RowArray::Zero(samples_.inputs());
    for (const Index i : spread_sample(first_numbers(size_of(rows_) - 1), kMostTried))
      units += (x(i + 1) - x(i)).abs();
    std::vector<double> steps;
    for (Index i = 1; i < size_of(rows_); ++i) {
      steps.push_back(typical_size((x(i) - x(i - 1)) / units));
      checkpoint();
    }
    const double limit = kAlike * quantile(steps, 0.5);
    std::vector<Index> bounds{0};
    for (Index i = 1; i < size_of(rows_); ++i) {
      if (steps[i - 1] > limit) bounds.push_back(i);
    }
    bounds.push_back(size_of(rows_));
    return bounds;
  }

  const Samples& samples_;
  std::vector<Index> rows_;
  const Index output_;
};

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
                !OrderedRows(samples, known, j).follow_in_time();
  }
  is_series = is_series && !is_sorted;
}

}  // namespace localdr
