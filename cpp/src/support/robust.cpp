#include "support/robust.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/lists.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

Index ordinary_part_of(Index count) {
  return static_cast<Index>(kOrdinaryShare * static_cast<double>(count));
}

// The known values in rising order, as runs of equal ones.
struct Repeats {
  explicit Repeats(const std::vector<double>& values) {
    sorted.reserve(values.size());
    for (Index i = 0; i < size_of(values); ++i) {
      if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
    }
    std::sort(sorted.begin(), sorted.end());
    starts.reserve(sorted.size() + 1);
    for (Index i = 0; i < size_of(sorted); ++i) {
      if (i == 0 || sorted[i].first != sorted[i - 1].first) starts.push_back(i);
    }
    starts.push_back(size_of(sorted));
    if (runs() == size_of(sorted)) return;
    std::vector<Index> lengths(runs());
    for (Index run = 0; run < runs(); ++run) lengths[run] = length(run);
    const auto usual = lengths.begin() + std::max<Index>(ordinary_part_of(runs()) - 1, 0);
    std::nth_element(lengths.begin(), usual, lengths.end());
    most_counted = *usual;
  }

  Index runs() const { return size_of(starts) - 1; }
  Index length(Index run) const { return starts[run + 1] - starts[run]; }
  Index counted(Index run) const { return std::min(length(run), most_counted); }
  double value(Index run) const { return sorted[starts[run]].first; }

  std::vector<std::pair<double, Index>> sorted;
  std::vector<Index> starts;
  Index most_counted = 1;
};

// The first and last run of the shortest stretch that holds the ordinary share of the values. It
// may hold one run fewer, so that a code can lie outside it even if there are only three levels.
std::pair<Index, Index> densest_stretch(const Repeats& repeats) {
  Index total = 0;
  for (Index run = 0; run < repeats.runs(); ++run) total += repeats.counted(run);
  const Index needed = ordinary_part_of(total) - repeats.most_counted;
  std::pair<Index, Index> best{0, repeats.runs() - 1};
  const auto width = [&](Index first, Index last) {
    return repeats.value(last) - repeats.value(first);
  };
  for (Index first = 0, last = 0, held = repeats.counted(0); first + 1 < repeats.runs(); ++first) {
    while ((held < needed || last <= first) && last + 1 < repeats.runs())
      held += repeats.counted(++last);
    if (held >= needed && width(first, last) < width(best.first, best.second)) best = {first, last};
    held -= repeats.counted(first);
  }
  return best;
}

}  // namespace

double robust_scale(const std::vector<double>& sizes) {
  static const double multiple = normal_multiple(kOrdinaryShare);
  return quantile(sizes, kOrdinaryShare) / multiple;
}

double robust_limit(const std::vector<double>& sizes) {
  constexpr double kDeviations = 4;
  constexpr double kRounding = 5e-11;
  constexpr double kLargest = std::numeric_limits<double>::max();
  static const double power = kDeviations / normal_multiple(kOrdinaryShare);
  const double median = quantile(sizes, 0.5);
  const double upper = quantile(sizes, (1 + kOrdinaryShare) / 2);
  if (!(median > 0 && upper > median * (1 + kRounding))) return kLargest;
  return std::min(median * std::pow(upper / median, power), kLargest);
}

std::vector<Index> without_repeats(const std::vector<double>& values) {
  const Repeats repeats(values);
  std::vector<Index> places;
  for (Index run = 0; run < repeats.runs(); ++run) {
    const Index count = repeats.counted(run);
    for (Index k = 0; k < count; ++k) {
      const Index step = (2 * k + 1) * repeats.length(run) / (2 * count);
      places.push_back(repeats.sorted[repeats.starts[run] + step].second);
    }
  }
  return places;
}

OrdinaryRange::OrdinaryRange(const std::vector<double>& values) {
  const Repeats repeats(values);
  if (repeats.runs() == 0) return;
  auto [first, last] = densest_stretch(repeats);
  while (true) {
    low_ = repeats.value(first);
    high_ = repeats.value(last);
    distinct_ = last - first + 1;
    if (first > 0 && !is_far(repeats.value(first - 1))) {
      --first;
    } else if (last + 1 < repeats.runs() && !is_far(repeats.value(last + 1))) {
      ++last;
    } else {
      return;
    }
  }
}

double OrdinaryRange::spans_to(double value) const {
  if (!(value < low_ || value > high_) || distinct_ < 2) return 0;
  const double span = std::max({high_ - low_, kLeastSpan * high_, -kLeastSpan * low_});
  return std::max(low_ - value, value - high_) / span * (has_levels() ? kFar / kAbsurd : 1);
}

}  // namespace localdr
