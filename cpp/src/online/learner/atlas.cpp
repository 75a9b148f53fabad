#include "online/learner/atlas.hpp"

#include <algorithm>
#include <cmath>

#include "online/learner/kernels.hpp"
#include "online/storage.hpp"

namespace localdr::online {
namespace {

// The candidate must lie inside the horizon.
void insert(Nearest& nearest, Neighbor candidate) {
  auto& list = nearest.neighbors;
  if (nearest.count < kNeighbors) {
    ++nearest.count;
  } else if (candidate.squared_distance < list.back().squared_distance) {
    nearest.horizon = list.back();
  } else {
    nearest.horizon = candidate;
    return;
  }
  int k = nearest.count - 1;
  for (; k > 0 && candidate.squared_distance < list[k - 1].squared_distance; --k) {
    list[k] = list[k - 1];
  }
  list[k] = candidate;
}

double norm(const Table& metric, const Scratch& x) {
  Scratch product(metric.rows());
  combine_rows(x.data(), metric, metric.rows(), product.data());
  return dot(x.data(), product.data(), metric.stride());
}

}  // namespace

Atlas::Atlas(Index inputs)
    : metric_(inputs, inputs), next_metric_(inputs, inputs), centers_(0, simd::kPadding) {}

void Atlas::reserve(Index fields) {
  if (fields <= static_cast<Index>(owners_.size())) return;
  centers_.resize(padded(fields) / simd::kPadding * inputs(), simd::kPadding);
  norms_.resize(fields);
  next_norms_.resize(fields);
  owners_.resize(fields);
}

void Atlas::place(Index field, int context, int level, const ConstRow& center) {
  if (field < size_ && owners_[field].context == kNoContext) --vacancies_;
  if (context == kNoContext) ++vacancies_;
  size_ = std::max(size_, field + 1);
  for (Index j = 0; j < inputs(); ++j) {
    centers_(field / simd::kPadding * inputs() + j, field % simd::kPadding) = center[j];
  }
  owners_[field] = {static_cast<std::uint8_t>(context), static_cast<std::uint8_t>(level)};
  norms_[field] = center_norm(metric_, field);
  measure(field);
}

void Atlas::vacate(int context) {
  for (Index field = 0; field < size_; ++field) {
    if (owners_[field].context != context) continue;
    owners_[field].context = kNoContext;
    ++vacancies_;
  }
}

void Atlas::demote() {
  for (Index field = 0; field < size_; ++field) {
    std::uint8_t& level = owners_[field].level;
    if (level > 0 && level < kLevels) ++level;
  }
}

double Atlas::center_norm(const Table& metric, Index field) const {
  Scratch point(inputs());
  point.row() = center(field);
  return norm(metric, point);
}

double Atlas::squared_length(const Scratch& difference) const {
  return gain_ * norm(metric_, difference);
}

void Atlas::apply_metric(const Scratch& difference, Scratch& out) const {
  combine_rows(difference.data(), metric_, metric_.rows(), out.data());
  out.row() *= gain_;
}

void Atlas::search(const Scratch& x, Neighborhood& nearest) const {
  for (int context = 0; context <= kContexts; ++context) {
    for (int level = 0; level <= kLevels; ++level) {
      // No field lies within a horizon of −∞, which keeps roots and vacant places out.
      const bool searched = context != kNoContext && level > 0;
      nearest[context][level].count = 0;
      nearest[context][level].horizon = {kNoField, searched ? squared_reach(level) : -HUGE_VAL};
    }
  }

  const Index p = metric_.rows();
  Scratch image(p);
  apply_metric(x, image);
  const double own_norm = dot(x.data(), image.data(), p);
  constexpr Index kBlock = 256;  // fields whose distances are on the stack at once
  double distances[kBlock];
  for (Index first = 0; first < size_; first += kBlock) {
    const Index count = std::min(kBlock, size_ - first);
    dot_panels(image.data(), p, centers_, first, count, distances);
    Row block(distances, count);
    block = gain_ * ConstRow(&norms_[first], count) - 2 * block + own_norm;
    for (Index i = 0; i < count; ++i) {
      const Owner owner = owners_[first + i];
      Nearest& list = nearest[owner.context][owner.level];
      if (distances[i] < list.horizon.squared_distance) {
        insert(list, {first + i, std::max(0.0, distances[i])});
      }
    }
  }
}

void Atlas::normalize(const Scales& scales) {
  const double variance = scales.total_variance(metric_);
  gain_ = variance > kSmallestScale ? 1 / variance : 0;
}

void Atlas::adopt() {
  metric_ = next_metric_;
  norms_.swap(next_norms_);
}

Record Atlas::record() const {
  Matrix centers(size_, inputs());
  std::vector<Index> contexts(size_);
  std::vector<Index> levels(size_);
  for (Index field = 0; field < size_; ++field) {
    centers.row(field) = center(field);
    contexts[field] = context(field);
    levels[field] = level(field);
  }
  Record record;
  record.set("metric", packed(metric_)).set("next_metric", packed(next_metric_));
  record.set("contexts", std::move(contexts)).set("levels", std::move(levels));
  record.set("centers", centers);
  return record;
}

void Atlas::restore(const Record& record, Index fields, const Scales& scales) {
  restore_triangle(record, "metric", metric_);
  restore_triangle(record, "next_metric", next_metric_);
  for (Table* metric : {&metric_, &next_metric_}) mirror_triangle(*metric);
  const std::vector<Index>& levels = record.integers("levels", fields, 0, kLevels);
  const std::vector<Index>& contexts = record.integers("contexts", fields, 0, kNoContext);
  const Table centers = record.table("centers", fields, inputs());
  reserve(fields);
  for (Index field = 0; field < fields; ++field) {
    place(field, static_cast<int>(contexts[field]), static_cast<int>(levels[field]),
          centers.row(field));
  }
  normalize(scales);
}

}  // namespace localdr::online
