#include "neighbors/kd_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/job.hpp"

namespace localdr {

bool KdTree::pays_off(Index size, Index dimensions) {
  // Scanning fewer points than this is a small part of a local fit. With more, a tree begins to
  // save work when it is deep enough to split every dimension about once.
  constexpr Index kSmallest = 8192;
  return dimensions <= kMostDimensions &&
         size >= std::max(kSmallest, kLeafSize * static_cast<Index>(std::exp2(dimensions)));
}

KdTree::KdTree(PackedPoints& points)
    : rows_(first_numbers(points.size() - points.size() % simd::kPadding)),
      positions_(rows_.size()) {
  split(points, 0, 0, size());

  PackedPoints reordered(points.dimensions());
  reordered.reserve(points.size());
  double point[kMostDimensions];
  for (Index position = 0; position < points.size(); ++position) {
    for (Index j = 0; j < points.dimensions(); ++j) point[j] = points(row_at(position), j);
    reordered.append(point);
    if (position < size()) positions_[rows_[position]] = position;
  }
  points = std::move(reordered);
}

void KdTree::split(const PackedPoints& points, Index node, Index begin, Index end) {
  if (end - begin <= kLeafSize) return;
  checkpoint();

  // The dimension in which a sample of the points varies most.
  constexpr Index kSample = 64;
  Index dimension = 0;
  double widest = -1;
  for (Index j = 0; j < points.dimensions(); ++j) {
    Eigen::Array<double, kSample, 1, Eigen::DontAlign> sample;
    for (Index i = 0; i < kSample; ++i)
      sample[i] = points(rows_[begin + i * (end - begin) / kSample], j);
    const double spread = (sample - sample.mean()).square().sum();
    if (spread > widest) {
      widest = spread;
      dimension = j;
    }
  }

  const Index half = middle(begin, end);
  std::nth_element(rows_.begin() + begin, rows_.begin() + half, rows_.begin() + end,
                   [&](Index a, Index b) { return points(a, dimension) < points(b, dimension); });
  if (node >= size_of(splits_)) splits_.resize(node + 1);
  splits_[node] = {dimension, points(rows_[half], dimension)};
  split(points, 2 * node + 1, begin, half);
  split(points, 2 * node + 2, half, end);
}

}  // namespace localdr
