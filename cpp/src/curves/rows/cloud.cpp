#include "curves/rows/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/products.hpp"
#include "neighbors/searcher.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// A row this much lighter than the heavy ones cannot bend a curve, so it must not steer its start.
constexpr double kNegligibleWeight = 1e-3;
// A row this much lighter does not lengthen the curve either. The share is smaller, so that a
// single row still counts beside rows that are repeated many times.
constexpr double kWeightWithoutExtent = 1e-6;
// "Heavy" is a quantile, so that a few anchoring rows do not make all others negligible.
constexpr double kHeavyQuantile = 0.9;

double heavy_weight(const Vector& weights) {
  if (weights.minCoeff() == weights.maxCoeff()) return weights[0];
  return quantile(as_list(weights), kHeavyQuantile);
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

Selection thin(const Vector& weights, Index most) {
  const double least = kNegligibleWeight * heavy_weight(weights);
  std::vector<Index> eligible;
  eligible.reserve(weights.size());
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] >= least) eligible.push_back(i);
  }
  const auto available = size_of(eligible);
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
  Table chosen(size_of(rows), values.cols());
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

Vector average_groups(const Cloud& cloud, const std::vector<Index>& group_of_row, Table& means) {
  Table sums(means.rows(), cloud.cols());
  Vector weights = Vector::Zero(means.rows());
  for (Index i = 0; i < cloud.rows(); ++i) {
    sums.row(group_of_row[i]) += cloud.weights[i] * cloud.points.row(i);
    weights[group_of_row[i]] += cloud.weights[i];
  }
  for (Index k = 0; k < means.rows(); ++k) {
    if (weights[k] > 0) means.row(k) = sums.row(k) / weights[k];
  }
  return weights;
}

Cloud coordinates(const Cloud& cloud, const Table& axes) {
  Table along;
  multiply_by_transpose(cloud.points, axes, along);
  return {std::move(along), cloud.weights};
}

Cloud flattened(Table points, Vector weights, const Table& axes) {
  const Table columns(axes.matrix().transpose());
  const Table negated(-axes.matrix());
  Table along;
  for (Index begin = 0; begin < points.rows(); begin += kCachedRows) {
    checkpoint();
    multiply(rows_of(points, begin, std::min(kCachedRows, points.rows() - begin)), columns, along);
    multiply_into(along, negated, points, begin, simd::Store::kAdd);
  }
  return {std::move(points), std::move(weights)};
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

double squared_distance(const Table& a, Index i, const Table& b, Index j) {
  return (a.row(i) - b.row(j)).square().sum();
}

std::vector<Neighborhood> nearest_rows(const Table& points, const Table& queries, Index count) {
  const MatrixView rows = points.matrix();
  const Scaling scaling(rows, Vector::Ones(rows.rows()), false);
  const NeighborIndex index(Embedding::euclidean(scaling), rows, true);
  Searcher searcher(index, rows);
  searcher.start(queries.matrix(), count);
  std::vector<Neighborhood> found(queries.rows());
  for (Index i = 0; i < queries.rows(); ++i) {
    searcher.neighbors(i, found[i]);
    for (double& distance : found[i].distances) distance *= scaling.common_unit();
  }
  return found;
}

Index rows_per_chunk(Index cols) {
  constexpr Index kValuesPerChunk = 65536;
  constexpr Index kFewestRows = 64;
  return std::max(kFewestRows, kValuesPerChunk / padded(cols));
}

}  // namespace localdr::curves
