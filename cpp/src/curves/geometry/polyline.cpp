#include "curves/geometry/polyline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace localdr::curves {
namespace {

// A shorter step is rounding in a frame of order 1, and has no direction.
constexpr double kShortestSegment = 1e-14;
// Rows whose products with the vertices stay in the first cache.
constexpr Index kProjectedRows = 12;

Table distinct_vertices(const Table& vertices) {
  std::vector<Index> kept = {0};
  for (Index k = 1; k < vertices.rows(); ++k) {
    const double step = distance_between(vertices, k, vertices, kept.back());
    if (step > kShortestSegment) kept.push_back(k);
  }
  if (kept.size() == 1) {
    kept.push_back(0);
  } else {
    kept.back() = vertices.rows() - 1;  // so that a closed polyline stays exactly closed
  }
  return gather(vertices.matrix(), kept);
}

}  // namespace

Polyline::Polyline(const Table& vertices)
    : vertices_(distinct_vertices(vertices)),
      arcs_(Vector::Zero(vertices_.rows())),
      columns_(vertices_.cols(), padded(segments()) + 1),
      segments_(4, padded(segments())) {
  columns_.matrix().leftCols(vertices_.rows()) = vertices_.matrix().transpose();
  segments_.row(0) = simd::kFarAway;
  for (Index k = 0; k < segments(); ++k) {
    const auto start = vertices_.row(k);
    const double square = squared_distance(vertices_, k, vertices_, k + 1);
    segments_(0, k) = start.square().sum() / 2;
    segments_(1, k) = (start * (vertices_.row(k + 1) - start)).sum();
    segments_(2, k) = square / 2;
    segments_(3, k) = square >= std::numeric_limits<double>::min() ? -1 / square : 0;
    arcs_[k + 1] = arcs_[k] + std::sqrt(square);
  }
}

Vector Polyline::turns() const {
  const Table& v = vertices_;
  Vector angles = Vector::Zero(v.rows());
  for (Index k = 2; k < v.rows(); ++k) {
    const double product = ((v.row(k) - v.row(k - 1)) * (v.row(k - 1) - v.row(k - 2))).sum();
    const double lengths = (arcs_[k] - arcs_[k - 1]) * (arcs_[k - 1] - arcs_[k - 2]);
    if (lengths > 0) angles[k - 1] = std::acos(std::clamp(product / lengths, -1.0, 1.0));
  }
  return angles;
}

Table Polyline::at(const VectorView& arcs) const {
  Table points(arcs.size(), vertices_.cols());
  for (Index i = 0; i < arcs.size(); ++i) point_at(arcs[i], points.row(i));
  return points;
}

void Polyline::point_at(double arc, Row out) const {
  const double* inner = arcs_.data() + 1;
  const Index k = std::upper_bound(inner, inner + segments() - 1, arc) - inner;
  const double step = arcs_[k + 1] - arcs_[k];
  const double fraction = step > 0 ? (arc - arcs_[k]) / step : 0;
  out = (1 - fraction) * vertices_.row(k) + fraction * vertices_.row(k + 1);
}

void Polyline::project(const Table& points, Index begin, Index end, Ends ends, double* arcs,
                       double* squared_distances) const {
  const simd::Kernels& kernels = simd::kernels();
  const simd::Segments layout{vertices_.in(),    segments(),        segments_.data(0),
                              segments_.data(1), segments_.data(2), segments_.data(3)};
  Table products(std::min(kProjectedRows, end - begin), columns_.cols());
  std::array<simd::Foot, kProjectedRows> feet{};
  for (Index first = begin; first < end; first += kProjectedRows) {
    const Index count = std::min(kProjectedRows, end - first);
    if (segments() > 1) {
      kernels.linear.multiply(points.left(first), columns_.right(), products.out(), count,
                              vertices_.rows(), points.cols(), simd::Store::kAssign);
    }
    kernels.curves.find_feet(layout, points.in(first), products.in(), count, points.cols(),
                             ends == Ends::kSlide, feet.data());
    for (Index i = 0; i < count; ++i) {
      const auto [k, fraction, square] = feet[i];
      *arcs++ = fraction == 1 ? arcs_[k + 1] : arcs_[k] + fraction * (arcs_[k + 1] - arcs_[k]);
      *squared_distances++ = square;
    }
  }
}

Projection Polyline::project(const Table& points, Ends ends, Job& job) const {
  Projection result{Vector(points.rows()), Vector(points.rows())};
  parallel_for(job, points.rows(), rows_per_chunk(points.cols()), [&] {
    return [&](Index begin, Index end) {
      project(points, begin, end, ends, &result.arcs[begin], &result.squared_distances[begin]);
    };
  });
  return result;
}

Vector Polyline::squared_distances_within_ends(const Projection& slid) const {
  return slid.squared_distances +
         (slid.arcs - slid.arcs.cwiseMax(0.0).cwiseMin(length())).cwiseAbs2();
}

Polyline Polyline::reversed() const {
  return Polyline(Table(vertices_.matrix().colwise().reverse()));
}

Polyline Polyline::shifted(const Table& offset) const {
  return Polyline(Table(vertices_.matrix().rowwise() + offset.matrix().row(0)));
}

Polyline Polyline::between(double low, double high) const {
  // An end segment sets the direction in which points slide, so it must not be a sliver.
  const double sliver = kRoundingShare * length();
  std::vector<double> stops = {low};
  for (Index k = 1; k < segments(); ++k) {
    if (arcs_[k] > low + sliver && arcs_[k] < high - sliver) stops.push_back(arcs_[k]);
  }
  stops.push_back(high);
  return through(stops);
}

Polyline Polyline::starting_at(double arc) const {
  std::vector<double> stops(arcs_.begin(), arcs_.end() - 1);
  std::rotate(stops.begin(), std::upper_bound(stops.begin(), stops.end(), arc), stops.end());
  stops.insert(stops.begin(), arc);
  stops.push_back(arc);
  return through(stops);
}

Polyline Polyline::through(const std::vector<double>& arcs) const {
  return Polyline(at(Eigen::Map<const Vector>(arcs.data(), size_of(arcs))));
}

Polyline covering(const Polyline& line, const Vector& arcs, const Cloud& cloud, Job& job) {
  // After this many halvings an end has given up nearly all that was added to it.
  constexpr int kMostHalvings = 4;
  // A row belongs to another stretch if it lies this many times the added length from the end.
  constexpr double kOtherStretch = 3;
  const Table sample = gather(cloud.points.matrix(), thin(cloud.weights, kSampleRows).rows);
  const Vector before = line.sliding_arcs(sample, job);
  const double length = line.length();
  const Range whole = covered_range(arcs, cloud.weights);
  const auto is_far_from_low = before.array() > -kOtherStretch * whole.low;
  const auto is_far_from_high = before.array() < length - kOtherStretch * (whole.high - length);
  Range range = whole;
  for (int halving = 0; halving < kMostHalvings; ++halving) {
    const Vector after =
        line.between(range.low, range.high).project(sample, Ends::kStop, job).arcs.array() +
        range.low;
    const bool low_takes = range.low < 0 && (is_far_from_low && after.array() < 0).any();
    const bool high_takes =
        range.high > length && (is_far_from_high && after.array() > length).any();
    if (!low_takes && !high_takes) break;
    if (low_takes) range.low /= 2;
    if (high_takes) range.high = (length + range.high) / 2;
  }
  return line.between(range.low, range.high);
}

Polyline connect(const Table& points, std::vector<Index> order, bool closed) {
  if (closed) order.push_back(order.front());
  return Polyline(gather(points.matrix(), order));
}

}  // namespace localdr::curves
