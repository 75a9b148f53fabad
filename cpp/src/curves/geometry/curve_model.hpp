#pragma once

#include <optional>

#include "curves/geometry/polyline.hpp"
#include "curves/rows/frame.hpp"
#include "localdr/curve.hpp"

namespace localdr {

struct Curve::Model {
  curves::Frame frame;
  curves::Polyline line;
  bool closed = false;
  double df = 0;
  /// What error messages call the points.
  const char* name = "X";
  /// A row is far from the curve beyond this distance in the frame. Files before 0.3 have none.
  std::optional<double> far_distance{};

  /// Arc lengths and squared distances in the frame.
  curves::Projection project(const MatrixView& values, curves::Ends ends,
                             const Execution& execution) const;
  /// The same as part of a longer job, which advances by the number of rows.
  curves::Projection project(const MatrixView& values, curves::Ends ends, Job& job) const;

  /// From the training rows. Returns the sliding arc lengths of those that were kept.
  Vector set_far_distance(const curves::FramedBlock& block, Job& job);
  BoolVector is_far(const curves::Projection& projection) const;
  /// The arc lengths. Counts the far rows in `report`, if there is one.
  Vector reported_arcs(curves::Projection projection, Report* report) const;

  Record record() const;
  static Curve from(const Record& record, const char* name, bool closed);
};

namespace curves {

/// The "vertices" of a record.
Polyline read_polyline(const Record& record, const Frame& frame);

/// Whether the step from one end to another falls in the column in which it is longest.
bool runs_backwards(const RowArray& chord);

}  // namespace curves
}  // namespace localdr
