#pragma once

#include <cmath>
#include <vector>

#include "linalg/table.hpp"
#include "neighbors/neighborhood.hpp"

namespace localdr::curves {

/// One turn, in radians.
constexpr double kTurn = 6.283185307179586;

/// Starts are tried and measured on at most this many rows. Only the best goes on to all rows.
constexpr Index kSampleRows = 2000;

/// So many rows stay in cache between two steps of work on them.
constexpr Index kCachedRows = 128;

/// Lengths or costs that differ by less than this share are equal, up to rounding.
constexpr double kRoundingShare = 1e-9;

/// The power of two at or just below `size`, or 1 for a size of 0. Dividing by it rounds nothing.
inline double power_of_two_near(double size) {
  return size > 0 ? std::ldexp(1.0, std::ilogb(size)) : 1.0;
}

/// Weighted points whose mean is the origin.
struct Cloud {
  Table points;
  /// Positive, with a sum of 1.
  Vector weights;
  /// The mean squared distance from the origin.
  double variance = 0;
  /// The largest squared distance from the origin.
  double reach = 0;
  /// The mean that was subtracted, as one row.
  Table offset;

  Cloud() = default;
  /// Scales the weights and centers the points.
  Cloud(Table values, Vector row_weights);

  Index rows() const { return points.rows(); }
  Index cols() const { return points.cols(); }
};

struct Range {
  double low = 0;
  double high = 0;

  double span() const { return high - low; }
};

inline Range range_of(const Vector& values) { return {values.minCoeff(), values.maxCoeff()}; }

/// The rows of a data set that count, and their weights.
struct Selection {
  std::vector<Index> rows;
  Vector weights;

  /// The entries at these places of this selection.
  Selection at(const std::vector<Index>& places) const;
};

inline Selection all_rows(const Vector& weights) {
  return {first_numbers(weights.size()), weights};
}

/// At most `most` rows at even steps, leaving out those of negligible weight. In the order of
/// `distinct_rows` that is a stratified sample.
Selection thin(const Vector& weights, Index most);

/// The range of the arc lengths, without rows of next to no weight.
Range covered_range(const Vector& arcs, const Vector& weights);

Table gather(const MatrixView& values, const std::vector<Index>& rows);
Cloud subset(const Cloud& cloud, const Selection& selection);
inline Cloud thinned(const Cloud& cloud) { return subset(cloud, thin(cloud.weights, kSampleRows)); }

/// Subtracts the weighted mean from every row, and returns it. The weights sum to 1.
Table subtract_mean(Table& points, const Vector& weights);

/// Writes the weighted mean of each group's points into its row of `means`, and returns the groups'
/// weights. The row of an empty group stays as it is.
Vector average_groups(const Cloud& cloud, const std::vector<Index>& group_of_row, Table& means);

/// The points' coordinates along each row of `axes`.
Cloud coordinates(const Cloud& cloud, const Table& axes);

/// The points without their components along the orthonormal rows of `axes`.
Cloud flattened(Table points, Vector weights, const Table& axes);

/// Both blocks side by side, with equal variance.
Cloud joined(const Cloud& x, const Cloud& y);

/// The points' coordinate along one padded direction.
Vector scores(const Cloud& cloud, const double* direction);

/// The weights must sum to 1, here and in the next two functions.
double mean(const Vector& values, const Vector& weights);

/// With mean 0 and standard deviation 1, or all zeros if the values are equal.
Vector standardized(Vector values, const Vector& weights);

double correlation(const Vector& a, const Vector& b, const Vector& weights);

double squared_distance(const Table& a, Index i, const Table& b, Index j);
inline double distance_between(const Table& a, Index i, const Table& b, Index j) {
  return std::sqrt(squared_distance(a, i, b, j));
}

/// For each query, the `count` nearest rows of `points` and any that tie with them, in no order.
/// A query that is one of the points counts as its own neighbour.
std::vector<Neighborhood> nearest_rows(const Table& points, const Table& queries, Index count);

/// The rows in one chunk of a parallel loop: enough to pay for starting a thread.
Index rows_per_chunk(Index cols);

}  // namespace localdr::curves
