#pragma once

#include <cstdint>
#include <vector>

#include "online/learner/context.hpp"
#include "online/learner/scales.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

struct Neighbor {
  Index field;
  double squared_distance;
};

/// The fields of one level that reach a point, nearest first.
struct Nearest {
  /// The share of a sample that neighbour k takes: 1 for the nearest, falling to 0 at the horizon,
  /// so that nothing jumps when a field joins or leaves the list.
  double weight(int k) const {
    const double ratio = margin(k) / margin(0);
    return ratio * ratio;
  }
  /// Whether there is a neighbour k, with a share that is worth learning.
  bool learns(int k) const { return k < count && weight(k) >= kLeastShare; }
  /// How far inside the horizon neighbour k lies; never 0, so that ties share equally.
  double margin(int k) const {
    constexpr double kTie = 1e-12;
    return horizon.squared_distance * (1 + kTie) - neighbors[k].squared_distance + kTie * kTie;
  }

  int count = 0;
  std::array<Neighbor, kNeighbors> neighbors;
  /// The nearest field left out, or kNoField at the level's reach.
  Neighbor horizon;
};

/// The nearest fields of each context.
using Neighborhood = std::array<PerLevel<Nearest>, kContexts>;

/// Where the fields lie, whose they are, and the metric that tells which are near.
///
/// With M the metric, (x − c)ᵀM(x − c) is xᵀMx − 2 cᵀ(Mx) + cᵀMc. A new metric therefore changes
/// one number a field, and those are prepared a few at a time while the old metric is in use.
class Atlas {
 public:
  explicit Atlas(Index inputs);

  /// The places that have been used. A place is vacant if its context has been given up.
  Index size() const { return size_; }
  Index vacancies() const { return vacancies_; }
  /// kNoContext for a vacant place.
  int context(Index field) const { return owners_[field].context; }
  int level(Index field) const { return owners_[field].level; }
  Eigen::Map<const RowArray, 0, Eigen::InnerStride<simd::kPadding>> center(Index field) const {
    return {centers_.data(field / simd::kPadding * inputs()) + field % simd::kPadding, inputs()};
  }

  void reserve(Index fields);
  void clear() { size_ = vacancies_ = 0; }
  /// Moves a field, or appends one if `field` is `size()`.
  void place(Index field, int context, int level, const ConstRow& center);
  void vacate(int context);
  /// Moves every field but the roots down a level, as far as the finest.
  void demote();

  /// Finds no roots, since those reach every point.
  void search(const Scratch& x, Neighborhood& nearest) const;
  double squared_length(const Scratch& difference) const;
  /// Half the gradient of `squared_length`.
  void apply_metric(const Scratch& difference, Scratch& out) const;

  /// Keeps the stream at unit total variance as its spread changes.
  void normalize(const Scales& scales);
  /// To change the metric: stage it, measure every field in it, and adopt it.
  void stage(const Table& metric) { next_metric_ = metric; }
  void measure(Index field) { next_norms_[field] = center_norm(next_metric_, field); }
  void adopt();

  void archive(Archive& archive, Index fields);

 private:
  struct Owner {
    std::uint8_t context;
    std::uint8_t level;
  };

  Index inputs() const { return metric_.rows(); }
  void assign(Index field, int context, int level);
  double center_norm(const Table& metric, Index field) const;

  Table metric_;
  Table next_metric_;
  double gain_ = 0;  // the factor on the metric that `normalize` sets

  Index size_ = 0;
  Index vacancies_ = 0;
  /// In panels of kPadding fields: a row for each input, and a column for each field.
  Table centers_;
  std::vector<Owner> owners_;
  /// Squared. It is −∞ for a root or a vacant place, which no search may find.
  std::vector<double> reaches_;
  /// cᵀMc, in the metric and in the next one.
  std::vector<double> norms_;
  std::vector<double> next_norms_;
};

}  // namespace localdr::online
