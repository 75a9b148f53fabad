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

// Greedy tours from this many points are improved, and the best is kept. A long tour is slow
// to improve, so there are only as many as it takes to make this many stops in all.
constexpr Index kMostAttempts = 4;
constexpr Index kMostStops = 350;
// A move must join a point to one of this many nearest.
constexpr Index kNeighbors = 6;

// A right angle costs the usual distance between neighbours.
//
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
    for (Index a = 0; a < gap_; ++a) {
      for (Index b = 0; b < a; ++b) {
        const double toll = tolls.size() > 0 ? std::max(tolls[a], tolls[b]) : 1;
        distances_(a, b) = distances_(b, a) = distance_between(points, a, points, b);
        links_(a, b) = links_(b, a) = toll * distances_(a, b);
      }
    }
    std::vector<double> spacings;
    for (Index a = 0; a < gap_; ++a) {
      neighbors_.push_back(nearest_to(a));
      spacings.push_back(distances_(a, neighbors_[a][0]));
      if (!closed) neighbors_[a].push_back(gap_);
    }
    turn_cost_ = OrderStatistics().smallest(spacings.data(), gap_, gap_ / 2);
  }

  Order best() {
    Order winner;
    double least = std::numeric_limits<double>::infinity();
    const Index attempts = std::clamp<Index>(kMostStops / gap_, 1, kMostAttempts);
    for (Index attempt = 0; attempt < attempts; ++attempt) {
      descend_from(greedy(attempt * gap_ / attempts));
      if (cost_ < least * (1 - kRoundingShare) || winner.empty()) {
        least = cost_;
        winner = order_;
      }
    }
    // A move may have opened another at a link that was not tried again.
    descend_from(std::move(winner));
    if (size_ > gap_) {
      std::rotate(order_.begin(), order_.begin() + places_[gap_], order_.end());
      order_.erase(order_.begin());
    }
    return order_;
  }

 private:
  Order nearest_to(Index a) const {
    Order others = first_numbers(gap_);
    others.erase(others.begin() + a);
    const auto last = others.begin() + std::min(kNeighbors, gap_ - 1);
    std::partial_sort(others.begin(), last, others.end(), [&](Index b, Index c) {
      return std::pair(distances_(a, b), b) < std::pair(distances_(a, c), c);
    });
    return {others.begin(), last};
  }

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
    const double cost = cost_at({-1, length - 1, high}, after) + kRoundingShare * cost_;
    // The savings bound the present cost, and spare most moves from working it out.
    const double most =
        saving(base - 1) + saving(base + high) + (low > 0 ? saving(base + low - 1) : 0);
    if (cost >= most || cost >= cost_at({-1, low - 1, high}, before)) return false;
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
    const Index next = at(base);
    if (links_(next, at(base + m + 1)) < budget + saving(base + m) && try_move(base, 0, m, true))
      return true;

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

  // Most links stay as they are from one sweep to the next. So one that could not be replaced is
  // tried again only once it costs more, as with Bentley's don't-look bits.
  bool try_replacing_link_from(Index a) {
    double& tried = tried_(a, at(places_[a] + 1));
    if (saving(places_[a]) <= tried + kRoundingShare * cost_) return false;
    for (const Index b : neighbors_[a]) {
      if (try_joining(a, b)) return true;
    }
    tried = saving(places_[a]);
    return false;
  }

  void descend_from(Order start) {
    adopt(std::move(start));
    tried_.set_zero(size_, size_);
    for (bool improved = true; improved;) {
      checkpoint();
      improved = false;
      for (int direction = 0; direction < 2; ++direction) {
        for (Index a = 0; a < gap_; ++a) improved = try_replacing_link_from(a) || improved;
        adopt(Order(order_.rbegin(), order_.rend()));
      }
    }
  }

  Index gap_;
  Index size_;
  Table distances_;
  Table links_;
  Table tried_;  // the saving of each link when it was last tried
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
