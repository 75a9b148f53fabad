#include "curves/geometry/spline.hpp"

#include <vector>

namespace localdr::curves {

Table Spline::at(const VectorView& index) const {
  Table points(index.size(), coefficients.cols());
  for (Index i = 0; i < index.size(); ++i) {
    const auto [k, b] = basis.at(index[i]);
    points.row(i) = b[0] * coefficients.row(k) + b[1] * coefficients.row(k + 1) +
                    b[2] * coefficients.row(k + 2) + b[3] * coefficients.row(k + 3);
  }
  return points;
}

Polyline Spline::trace(Index segments, bool closed) const {
  // The straight parts outside the knots need one segment each, and a short one needs none.
  const Range knots = basis.range();
  const double step = knots.span() / static_cast<double>(segments);
  std::vector<double> stops = {domain.low};
  for (Index k = 0; k <= segments && segments > 1; ++k) {
    const double stop = knots.low + static_cast<double>(k) * step;
    if (stop > domain.low + step / 2 && stop < domain.high - step / 2) stops.push_back(stop);
  }
  stops.push_back(closed ? domain.low : domain.high);
  return Polyline(at(Eigen::Map<const Vector>(stops.data(), size_of(stops))));
}

Record Spline::record() const {
  Vector bounds(4);
  bounds << domain.low, basis.range().low, basis.range().high, domain.high;
  return Record().set("bounds", bounds).set("coefficients", coefficients);
}

Spline Spline::from(const Record& record, Index cols) {
  const Vector bounds = record.vector("bounds", 4);
  require_intact(std::is_sorted(bounds.begin(), bounds.end()), "a spline's knots are out of order");
  Table coefficients = record.table("coefficients", Record::kAny, cols);
  require_intact(coefficients.rows() >= 4, "a spline has too few coefficients");
  const Basis basis({bounds[1], bounds[2]}, coefficients.rows() - 3);
  return {basis, std::move(coefficients), {bounds[0], bounds[3]}};
}

}  // namespace localdr::curves
