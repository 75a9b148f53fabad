#pragma once

#include "curves/rows/cloud.hpp"
#include "support/job.hpp"

namespace localdr::curves {

/// What becomes of a point whose nearest point on a polyline is one of its two ends.
enum class Ends {
  kStop,
  /// It moves on along the end segment's line, to an arc length below 0 or above the length.
  kSlide,
};

/// Where each of some points meets a polyline.
struct Projection {
  Vector arcs;
  Vector squared_distances;
};

/// Straight segments, parametrised by arc length. A closed one ends on its first vertex.
class Polyline {
 public:
  Polyline() = default;
  /// Drops a vertex that repeats the one before it. What remains may be a single point.
  explicit Polyline(const Table& vertices);

  /// At least two, which are equal only if the length is 0.
  const Table& vertices() const { return vertices_; }
  ConstRow front() const { return vertices_.row(0); }
  ConstRow back() const { return vertices_.row(segments()); }
  const Vector& arcs() const { return arcs_; }
  double length() const { return arcs_[arcs_.size() - 1]; }
  /// The angle by which it turns at each vertex.
  Vector turns() const;

  /// The points at these arc lengths. The end segments continue outside [0, length].
  Table at(const VectorView& arcs) const;
  void point_at(double arc, Row out) const;

  /// The nearest points of rows [begin, end), written from `arcs[0]` and `squared_distances[0]` on.
  void project(const Table& points, Index begin, Index end, Ends ends, double* arcs,
               double* squared_distances) const;
  Projection project(const Table& points, Ends ends, Job& job) const;
  Vector sliding_arcs(const Table& points, Job& job) const {
    return project(points, Ends::kSlide, job).arcs;
  }
  /// The squared distances that a sliding projection would have had with `Ends::kStop`.
  Vector squared_distances_within_ends(const Projection& slid) const;

  Polyline reversed() const;
  /// Moved by the one row of `offset`.
  Polyline shifted(const Table& offset) const;
  /// Cut or continued so that it covers just the arc lengths from `low` to `high`.
  Polyline between(double low, double high) const;
  /// The same closed polyline, beginning at this arc length.
  Polyline starting_at(double arc) const;

 private:
  Index segments() const { return vertices_.rows() - 1; }
  Polyline through(const std::vector<double>& arcs) const;

  Table vertices_;
  Vector arcs_;
  Table columns_;   // the vertices, one a column
  Table segments_;  // the four arrays of simd::Segments, one a row
};

/// An open polyline, cut or continued to cover these arc lengths of the rows. An end stops short if
/// it would take rows from another stretch.
Polyline covering(const Polyline& line, const Vector& arcs, const Cloud& cloud, Job& job);

/// The polyline through `points` in this order, and back to the first if `closed`.
Polyline connect(const Table& points, std::vector<Index> order, bool closed);

}  // namespace localdr::curves
