#include "curves/geometry/tour.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "curves/rows/cloud.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

using Order = std::vector<Index>;

// The cost of a right angle, in usual distances between neighbours.
constexpr double kTurnCost = 1;
// Greedy tours from this many points are improved, and the best is kept. A long tour is slow
// to improve, so there are only as many as it takes to make this many stops in all.
constexpr Index kMostAttempts = 4;
constexpr Index kMostStops = 350;
// A move must join a point to one of this many nearest.
constexpr Index kNeighbors = 6;
// This bounds the time of a tour that keeps finding small gains.
constexpr int kMostSweeps = 30;

// Every tour is a loop. An open one passes through an extra stop, `gap_`, at no cost.
class TourSearch {
 public:
  TourSearch(const Table& points, bool closed, const Vector& tolls)
      : gap_(points.rows()),
        size_(closed ? gap_ : gap_ + 1),
        distances_(size_, size_),
        links_(size_, size_),
        places_(size_),
        savings_(size_) {
    std::vector<double> spacings;
    for (Index a = 0; a < gap_; ++a) {
      for (Index b = 0; b < gap_; ++b) {
        distances_(a, b) = distance_between(points, a, points, b);
        links_(a, b) = distances_(a, b) * (tolls.size() > 0 ? std::max(tolls[a], tolls[b]) : 1);
      }
      Order others;
      for (const Neighbor& other : nearest_rows(points, points, a, kNeighbors))
        others.push_back(other.row);
      spacings.push_back(distances_(a, others[0]));
      if (!closed) others.push_back(gap_);
      neighbors_.push_back(std::move(others));
    }
    turn_cost_ = kTurnCost * OrderStatistics().smallest(spacings.data(), gap_, gap_ / 2);
  }

  Order best() {
    Order winner;
    double least = std::numeric_limits<double>::infinity();
    const Index attempts = std::clamp<Index>(kMostStops / gap_, 1, kMostAttempts);
    for (Index attempt = 0; attempt < attempts; ++attempt) {
      adopt(greedy(attempt * gap_ / attempts));
      for (int sweep = 0; sweep < kMostSweeps && improve(); ++sweep) checkpoint();
      if (cost_ < least * (1 - kRounding) || winner.empty()) {
        least = cost_;
        winner = order_;
      }
    }
    if (size_ > gap_) {
      std::rotate(winner.begin(), std::find(winner.begin(), winner.end(), gap_), winner.end());
      winner.erase(winner.begin());
    }
    return winner;
  }

 private:
  // A gain below this share of the cost is rounding.
  static constexpr double kRounding = 1e-9;

  // 1 − cos of the turn at b, by the law of cosines.
  double turn(Index a, Index b, Index c) const {
    const double in = distances_(a, b);
    const double out = distances_(b, c);
    if (in * out == 0) return 0;
    const double across = distances_(a, c);
    return turn_cost_ * (1 + (in * in + out * out - across * across) / (2 * in * out));
  }

  // For a place within one lap of the tour.
  Index wrap(Index place) const {
    if (place < 0) return place + size_;
    return place < size_ ? place : place - size_;
  }
  Index at(Index place) const { return order_[wrap(place)]; }

  Order greedy(Index first) const {
    Order order = first_numbers(size_);
    std::swap(order[0], order[first]);
    for (Index k = 1; k < gap_; ++k) {
      Index nearest = k;
      double least = std::numeric_limits<double>::infinity();
      for (Index j = k; j < gap_; ++j) {
        double step = links_(order[k - 1], order[j]);
        if (step < least && k > 1) step += turn(order[k - 2], order[k - 1], order[j]);
        if (step < least) {
          least = step;
          nearest = j;
        }
      }
      std::swap(order[k], order[nearest]);
    }
    return order;
  }

  void adopt(Order order) {
    order_ = std::move(order);
    cost_ = 0;
    double turn_before = turn(at(-1), at(0), at(1));
    for (Index k = 0; k < size_; ++k) {
      const double link = links_(at(k), at(k + 1));
      const double turn_after = turn(at(k), at(k + 1), at(k + 2));
      places_[order_[k]] = k;
      savings_[k] = turn_before + link + turn_after;
      cost_ += link + turn_after;
      turn_before = turn_after;
    }
  }

  // The most that cutting the tour after this place can save.
  double saving(Index place) const { return savings_[wrap(place)]; }

  // The cost of the links that leave these places, which ascend, and of the turns at their ends.
  template <class StopAt>
  double cost_at(const std::array<Index, 3>& links, StopAt stop_at) const {
    const auto stop = [&](Index place) { return stop_at(wrap(place)); };
    double total = 0;
    Index previous = links.back() - size_;
    for (const Index p : links) {
      if (p == previous) continue;
      total += links_(stop(p), stop(p + 1)) + turn(stop(p), stop(p + 1), stop(p + 2));
      if (p > previous + 1) total += turn(stop(p - 1), stop(p), stop(p + 1));
      previous = p;
    }
    return total;
  }

  // Brings the stretch from `low` to `high` to the front, if that is cheaper. Places count from
  // `base`.
  bool try_move(Index base, Index low, Index high, bool reverse) {
    const Index length = high - low + 1;
    const auto before = [&](Index p) { return at(base + p); };
    const auto after = [&](Index p) {
      if (p < length) return before(reverse ? high - p : low + p);
      return before(p <= high ? p - length : p);
    };
    const double gain =
        cost_at({-1, low - 1, high}, before) - cost_at({-1, length - 1, high}, after);
    if (gain <= kRounding * cost_) return false;
    Order order(size_);
    for (Index p = 0; p < size_; ++p) order[p] = after(p);
    adopt(std::move(order));
    return true;
  }

  // Puts b after a: by reversing the stretch up to b (2-opt), or by moving a stretch that begins
  // or ends at b (3-opt).
  bool try_joining(Index a, Index b) {
    const Index base = wrap(places_[a] + 1);
    const Index m = wrap(places_[b] - base);
    const double budget = saving(base - 1) - links_(a, b);
    if (m == 0 || budget <= 0) return false;
    if (try_move(base, 0, m, true)) return true;

    const Index next = at(base);
    for (const Index c : neighbors_[next == gap_ ? b : next]) {
      const Index k = wrap(places_[c] - base);
      if (k == 0 || k == size_ - 1) continue;
      const auto [low, high] = std::minmax(k, m);
      const double added = links_(c, next) + links_(at(base + low - 1), at(base + high + 1));
      if (added < budget + saving(base + low - 1) + saving(base + high) &&
          try_move(base, low, high, k < m)) {
        return true;
      }
    }
    return false;
  }

  bool improve() {
    bool improved = false;
    for (int direction = 0; direction < 2; ++direction) {
      for (Index a = 0; a < gap_; ++a) {
        for (const Index b : neighbors_[a]) improved = try_joining(a, b) || improved;
      }
      adopt(Order(order_.rbegin(), order_.rend()));
    }
    return improved;
  }

  Index gap_;
  Index size_;
  Table distances_;
  Table links_;
  Order places_;
  std::vector<double> savings_;
  std::vector<Order> neighbors_;
  double turn_cost_ = 0;
  Order order_;
  double cost_ = 0;
};

}  // namespace

std::vector<Index> short_tour(const Table& points, bool closed, const Vector& tolls) {
  if (points.rows() <= 2) return first_numbers(points.rows());
  return TourSearch(points, closed, tolls).best();
}

}  // namespace localdr::curves
