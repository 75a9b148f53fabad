#include "online/learner/atlas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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
  if (fields <= size_of(owners_)) return;
  centers_.resize(padded(fields) / simd::kPadding * inputs(), simd::kPadding);
  for (auto* list : {&norms_, &next_norms_, &reaches_}) list->resize(fields);
  owners_.resize(fields);
}

void Atlas::assign(Index field, int context, int level) {
  owners_[field] = {static_cast<std::uint8_t>(context), static_cast<std::uint8_t>(level)};
  reaches_[field] = context != kNoContext && level > 0 ? squared_reach(level) : -HUGE_VAL;
}

void Atlas::place(Index field, int context, int level, const ConstRow& center) {
  if (field < size_ && owners_[field].context == kNoContext) --vacancies_;
  if (context == kNoContext) ++vacancies_;
  size_ = std::max(size_, field + 1);
  for (Index j = 0; j < inputs(); ++j) {
    centers_(field / simd::kPadding * inputs() + j, field % simd::kPadding) = center[j];
  }
  assign(field, context, level);
  norms_[field] = center_norm(metric_, field);
  measure(field);
}

void Atlas::vacate(int context) {
  for (Index field = 0; field < size_; ++field) {
    if (owners_[field].context != context) continue;
    assign(field, kNoContext, level(field));
    ++vacancies_;
  }
}

void Atlas::demote() {
  for (Index field = 0; field < size_; ++field) {
    if (level(field) > 0) assign(field, context(field), std::min(level(field) + 1, kLevels));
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
  for (PerLevel<Nearest>& levels : nearest) {
    for (int level = 0; level <= kLevels; ++level) {
      levels[level].count = 0;
      levels[level].horizon = {kNoField, squared_reach(level)};
    }
  }

  const simd::Kernels& kernels = simd::kernels();
  const Index p = inputs();
  Scratch image(p);
  apply_metric(x, image);
  const double own_norm = dot(x.data(), image.data(), p);
  constexpr Index kBlock = 256;  // fields whose distances are on the stack at once
  double distances[kBlock];
  double excess[kBlock];
  simd::Size in_reach[kBlock];
  for (Index first = 0; first < size_; first += kBlock) {
    const Index count = std::min(kBlock, size_ - first);
    const simd::Panels centers{centers_.data(first / simd::kPadding * p), simd::kPadding,
                               p * simd::kPadding};
    kernels.linear.multiply({image.data(), 0, 1}, centers, {distances, 0}, 1, count, p,
                            simd::Store::kAssign);
    for (Index i = 0; i < count; ++i) {
      distances[i] = gain_ * norms_[first + i] - 2 * distances[i] + own_norm;
      excess[i] = distances[i] - reaches_[first + i];
    }
    std::fill(excess + count, excess + padded(count), HUGE_VAL);
    const Index found = kernels.neighbors.collect(excess, padded(count), 0, 0, excess, in_reach);
    for (Index k = 0; k < found; ++k) {
      const Index i = in_reach[k];
      Nearest& list = nearest[context(first + i)][level(first + i)];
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

void Atlas::archive(Archive& archive, Index fields) {
  archive.triangle("metric", metric_, Archive::Triangle::kSymmetric);
  archive.triangle("next_metric", next_metric_, Archive::Triangle::kSymmetric);
  Table centers(fields, inputs());
  std::vector<Index> contexts(fields);
  std::vector<Index> levels(fields);
  for (Index field = 0; field < size_; ++field) {
    centers.row(field) = center(field);
    contexts[field] = context(field);
    levels[field] = level(field);
  }
  archive.integers("contexts", contexts.data(), fields, kNoContext);
  archive.integers("levels", levels.data(), fields, kLevels);
  archive.value("centers", centers);
  if (!archive.is_restoring()) return;
  reserve(fields);
  for (Index field = 0; field < fields; ++field) {
    place(field, static_cast<int>(contexts[field]), static_cast<int>(levels[field]),
          std::as_const(centers).row(field));
  }
}

}  // namespace localdr::online
