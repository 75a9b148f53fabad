#include "regression/count_search.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/job.hpp"

namespace localdr {
namespace {

// Every count up to this is tried, from one pass. Spectra seldom need more.
constexpr Index kFirstCounts = 20;
// Factor analysis refits for each count, so it tries few.
constexpr Index kFirstFactorCounts[] = {1, 2, 3, 5, 8, 12};
// Each later round doubles the largest count, in this many steps.
constexpr Index kStepsPerRound = 5;
constexpr Index kFactorStepsPerRound = 2;
// The search ends here, whatever the error does.
constexpr Index kMostComponents = 160;
constexpr Index kMostFactors = 24;

// A larger count must beat a smaller one by more than rounding, or the choice would be arbitrary.
bool clearly_less(double error, double best) { return error < best * (1 - 1e-6) - 1e-18; }

std::vector<Index> next_round(Method method, Index tried, Index most) {
  const bool refits = method == Method::kFa;
  std::vector<Index> counts;
  if (tried > 0) {
    const Index steps = refits ? kFactorStepsPerRound : kStepsPerRound;
    for (Index step = 1; step <= steps; ++step) counts.push_back(tried + tried * step / steps);
  } else if (refits) {
    counts.assign(std::begin(kFirstFactorCounts), std::end(kFirstFactorCounts));
  } else {
    counts.resize(kFirstCounts);
    std::iota(counts.begin(), counts.end(), 1);
  }
  for (Index& count : counts) count = std::min(count, most);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

}  // namespace

std::vector<Index> spread_sample(Index n, Index count) {
  std::vector<Index> sample(std::min(n, count));
  const auto size = static_cast<Index>(sample.size());
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): fits are repeatable
  for (Index i = 0; i < size; ++i) {
    const Index start = i * n / size;
    sample[i] = start + static_cast<Index>(random()) % ((i + 1) * n / size - start);
  }
  return sample;
}

std::vector<Index> representative_rows(const TrainingRows& rows, Index count) {
  const Index n = rows.size();
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), rows.first());
  Index comparisons = 0;
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    if (++comparisons % (1 << 20) == 0) checkpoint();
    const auto [y_a, y_b] = std::mismatch(rows.y(a), rows.y(a + 1), rows.y(b));
    if (y_a != rows.y(a + 1)) return *y_a < *y_b;
    const auto [x_a, x_b] = std::mismatch(rows.x(a), rows.x(a + 1), rows.x(b));
    return x_a != rows.x(a + 1) ? *x_a < *x_b : rows.weight(a) < rows.weight(b);
  });
  if (count >= n) return order;
  std::vector<Index> chosen(count);
  for (Index i = 0; i < count; ++i) chosen[i] = order[(2 * i + 1) * n / (2 * count)];
  return chosen;
}

std::vector<double> mean_errors(const TrainingSet& set, const std::vector<Index>& rows,
                                const Matrix& errors) {
  const std::vector<double> weights = set.evenly(rows).weights;
  std::vector<double> means(errors.cols());
  for (Index i = 0; i < errors.rows(); ++i) {
    if (weights[i] > 0) axpy(weights[i], errors.row(i).data(), means.data(), errors.cols());
  }
  return means;
}

ModelOptions for_comparing(ModelOptions options) {
  constexpr double kRoughTolerance = 1e-4;
  options.tol = std::max(options.tol, kRoughTolerance);
  return options;
}

Index best_count(const TrainingSet& set, Method method, Index rows,
                 const std::function<std::vector<double>(const std::vector<Index>&)>& errors_for) {
  const Index varying = (set.x_scaling.spreads() > 0).count();
  const Index most =
      std::min({varying, rows - 1, method == Method::kFa ? kMostFactors : kMostComponents});
  Index best = 1;
  double least = std::numeric_limits<double>::infinity();
  // The error counts as still falling while the best count is in the last tenth of those tried.
  for (Index tried = 0; most > 1 && tried < most && 10 * best >= 9 * tried;) {
    const std::vector<Index> counts = next_round(method, tried, most);
    const std::vector<double> errors = errors_for(counts);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (!clearly_less(errors[i], least)) continue;
      best = counts[i];
      least = errors[i];
    }
    tried = counts.back();
  }
  return best;
}

}  // namespace localdr
