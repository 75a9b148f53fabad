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

  /// Arc lengths and squared distances in the frame.
  curves::Projection project(const MatrixView& values, curves::Ends ends,
                             const Execution& execution) const;
  /// The same as part of a longer job, which advances by the number of rows.
  curves::Projection project(const MatrixView& values, curves::Ends ends, Job& job) const;

  Record record() const;
  static Curve from(const Record& record, const char* name, bool closed);
};

namespace curves {

/// Checks the options that both kinds of curve have.
void validate_iteration(std::optional<double> df, Index max_iter, double tol);

void require_rows_for_curve(const MatrixView& x);

/// Whether an open polyline runs backwards along the column in which its ends differ most.
bool runs_backwards(const Polyline& line);

}  // namespace curves
}  // namespace localdr
