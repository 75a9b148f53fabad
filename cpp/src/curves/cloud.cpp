#include "curves/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/products.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// A row this much lighter than the heavy ones cannot bend a curve, so it must not steer its start.
constexpr double kNegligibleWeight = 1e-3;
// One this much lighter does not lengthen it either. A row among many copies of others still does.
constexpr double kWeightWithoutExtent = 1e-6;
// "Heavy" is a quantile, so that a few anchoring rows do not make all others negligible.
constexpr double kHeavyQuantile = 0.9;

struct KeyedRow {
  double key;
  Index row;
};

// Adds the rows' position along an irrational direction, on which distinct rows rarely tie.
void add_keys(const MatrixView& block, std::vector<KeyedRow>& rows) {
  constexpr double kGoldenRatio = 1.618033988749895;
  RowArray low = block.row(rows[0].row);
  RowArray high = low;
  for (const KeyedRow& entry : rows) {
    low = low.min(block.row(entry.row).array());
    high = high.max(block.row(entry.row).array());
  }
  RowArray direction(block.cols());
  for (Index j = 0; j < block.cols(); ++j) {
    const double share = 0.5 + std::fmod(kGoldenRatio * static_cast<double>(j + 1), 1.0);
    direction[j] = share / std::max(high[j] - low[j], 1e-300);
  }
  for (KeyedRow& entry : rows) {
    const double* x = block.row(entry.row).data();
    double key = entry.key;
    for (Index j = 0; j < block.cols(); ++j) key += (x[j] - low[j]) * direction[j];
    entry.key = key;
  }
}

// Deals the rows into buckets first, which makes the usual case linear.
template <class Less>
void sort_by_key(std::vector<KeyedRow>& rows, Less less) {
  constexpr std::size_t kRowsPerBucket = 8;
  double largest = 1;
  for (const KeyedRow& entry : rows) largest = std::max(largest, entry.key);
  const std::size_t last = rows.size() / kRowsPerBucket;
  const double scale = static_cast<double>(last) / largest;
  const auto bucket = [&](const KeyedRow& entry) {
    return static_cast<std::size_t>(entry.key * scale);
  };
  std::vector<std::size_t> next(last + 2, 0);
  for (const KeyedRow& entry : rows) ++next[bucket(entry) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<KeyedRow> dealt(rows.size());
  for (const KeyedRow& entry : rows) dealt[next[bucket(entry)]++] = entry;
  checkpoint();
  for (std::size_t b = 0; b <= last; ++b) {
    std::sort(dealt.data() + (b == 0 ? 0 : next[b - 1]), dealt.data() + next[b], less);
  }
  rows = std::move(dealt);
}

int compare_rows(std::initializer_list<const MatrixView*> blocks, Index a, Index b) {
  for (const MatrixView* block : blocks) {
    for (Index j = 0; j < block->cols(); ++j) {
      if ((*block)(a, j) != (*block)(b, j)) return (*block)(a, j) < (*block)(b, j) ? -1 : 1;
    }
  }
  return 0;
}

double heavy_weight(const Vector& weights) {
  if (weights.minCoeff() == weights.maxCoeff()) return weights[0];
  const auto rank = static_cast<Index>(kHeavyQuantile * static_cast<double>(weights.size() - 1));
  return OrderStatistics().smallest(weights.data(), weights.size(), rank);
}

}  // namespace

Cloud::Cloud(Table values, Vector row_weights)
    : points(std::move(values)), weights(std::move(row_weights)) {
  weights /= std::accumulate(weights.begin(), weights.end(), 0.0);
  offset = subtract_mean(points, weights);
  for (Index i = 0; i < rows(); ++i) {
    const double square = squared_norm(points.data(i), points.stride());
    variance += weights[i] * square;
    reach = std::max(reach, square);
  }
}

Selection Selection::at(const std::vector<Index>& places) const {
  Selection part{places, weights(places)};
  for (Index& row : part.rows) row = rows[row];
  return part;
}

Selection all_rows(const Vector& weights) {
  Selection all{std::vector<Index>(weights.size()), weights};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  return all;
}

DistinctRows distinct_rows(std::initializer_list<const MatrixView*> blocks, const Vector& weights) {
  // A power of two keeps sums finite without rounding a weight.
  const double unit = std::ldexp(1.0, std::ilogb(weights.maxCoeff()));
  constexpr double kLightest = 1e-16;  // a lighter row is lost in the rounding of the total
  std::vector<KeyedRow> rows;
  rows.reserve(weights.size());
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] / unit > kLightest) rows.push_back({0, i});
  }
  for (const MatrixView* block : blocks) add_keys(*block, rows);
  sort_by_key(rows, [&](const KeyedRow& a, const KeyedRow& b) {
    if (a.key != b.key) return a.key < b.key;
    const int order = compare_rows(blocks, a.row, b.row);
    return order != 0 ? order < 0 : weights[a.row] < weights[b.row];
  });

  Selection distinct{{}, Vector::Zero(static_cast<Index>(rows.size()))};
  distinct.rows.reserve(rows.size());
  std::vector<Index> originals(weights.size(), DistinctRows::kNone);
  Index count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rows[i].key != rows[i - 1].key ||
        compare_rows(blocks, rows[i].row, rows[i - 1].row) != 0) {
      distinct.rows.push_back(rows[i].row);
      ++count;
    }
    distinct.weights[count - 1] += weights[rows[i].row] / unit;
    originals[rows[i].row] = distinct.rows.back();
  }
  distinct.weights.conservativeResize(count);
  return {std::move(distinct), std::move(originals)};
}

Selection thin(const Vector& weights, Index most) {
  const double least = kNegligibleWeight * heavy_weight(weights);
  std::vector<Index> eligible;
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] >= least) eligible.push_back(i);
  }
  const auto available = static_cast<Index>(eligible.size());
  const Index count = std::min(available, most);
  Selection sample{std::vector<Index>(count), Vector(count)};
  for (Index k = 0; k < count; ++k) {
    sample.rows[k] = eligible[(2 * k + 1) * available / (2 * count)];
    sample.weights[k] = weights[sample.rows[k]];
  }
  return sample;
}

Range covered_range(const Vector& arcs, const Vector& weights) {
  const auto counts = weights.array() > kWeightWithoutExtent * heavy_weight(weights);
  const Range whole = range_of(arcs);
  return {counts.select(arcs, whole.high).minCoeff(), counts.select(arcs, whole.low).maxCoeff()};
}

Table gather(const MatrixView& values, const std::vector<Index>& rows) {
  Table chosen(static_cast<Index>(rows.size()), values.cols());
  for (Index i = 0; i < chosen.rows(); ++i) chosen.row(i) = values.row(rows[i]);
  return chosen;
}

Cloud subset(const Cloud& cloud, const Selection& selection) {
  return {gather(cloud.points.matrix(), selection.rows), selection.weights};
}

Table subtract_mean(Table& points, const Vector& weights) {
  Table center(1, points.cols());
  combine_rows(weights.data(), points, points.rows(), center.data());
  for (Index i = 0; i < points.rows(); ++i) points.row(i) -= center.row();
  return center;
}

Cloud coordinates(const Cloud& cloud, const Table& axes) {
  Table along;
  multiply_by_transpose(cloud.points, axes, along);
  return {std::move(along), cloud.weights};
}

Cloud flattened(const Cloud& cloud, const Table& axes) {
  constexpr Index kBatch = 128;  // rows that stay in cache between the two products
  const Table columns(axes.matrix().transpose());
  const Table negated(-axes.matrix());
  Table points = cloud.points;
  Table along;
  for (Index begin = 0; begin < cloud.rows(); begin += kBatch) {
    checkpoint();
    multiply(rows_of(points, begin, std::min(kBatch, cloud.rows() - begin)), columns, along);
    multiply_into(along, negated, points, begin, simd::Store::kAdd);
  }
  return {std::move(points), cloud.weights};
}

Cloud joined(const Cloud& x, const Cloud& y) {
  const auto unit = [](const Cloud& block) {
    return block.variance > 0 ? std::sqrt(block.variance) : 1;
  };
  Table both(x.rows(), x.cols() + y.cols());
  both.matrix() << x.points.matrix() / unit(x), y.points.matrix() / unit(y);
  return {std::move(both), x.weights};
}

Vector scores(const Cloud& cloud, const double* direction) {
  Vector along(cloud.rows());
  dot_rows(cloud.points, cloud.rows(), direction, along.data());
  return along;
}

double mean(const Vector& values, const Vector& weights) {
  return dot(values.data(), weights.data(), values.size());
}

Vector standardized(Vector values, const Vector& weights) {
  if (values.minCoeff() == values.maxCoeff()) return Vector::Zero(values.size());
  values.array() -= mean(values, weights);
  values /= values.cwiseAbs().maxCoeff();
  values /= std::sqrt(mean(values.cwiseAbs2(), weights));
  return values;
}

double correlation(const Vector& a, const Vector& b, const Vector& weights) {
  const Vector products = standardized(a, weights).cwiseProduct(standardized(b, weights));
  return std::clamp(mean(products, weights), -1.0, 1.0);
}

std::vector<Index> ranked(const Vector& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] < values[b]; });
  return order;
}

double squared_distance(const Table& a, Index i, const Table& b, Index j) {
  return (a.row(i) - b.row(j)).square().sum();
}

std::vector<Neighbor> nearest_rows(const Table& points, const Table& queries, Index row,
                                   Index count) {
  checkpoint();
  std::vector<Neighbor> found;  // with squared distances, until the end
  for (Index other = 0; other < points.rows(); ++other) {
    if (other == row && &points == &queries) continue;
    const double square = squared_distance(queries, row, points, other);
    if (static_cast<Index>(found.size()) == count) {
      if (square >= found.back().distance) continue;
      found.pop_back();
    }
    const auto is_farther = [square](const Neighbor& known) { return known.distance > square; };
    found.insert(std::find_if(found.begin(), found.end(), is_farther), {square, other});
  }
  for (Neighbor& neighbor : found) neighbor.distance = std::sqrt(neighbor.distance);
  return found;
}

Index rows_per_chunk(Index cols) {
  constexpr Index kValuesPerChunk = 65536;
  constexpr Index kFewestRows = 64;
  return std::max(kFewestRows, kValuesPerChunk / padded(cols));
}

}  // namespace localdr::curves
