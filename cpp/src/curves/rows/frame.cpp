#include "curves/rows/frame.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "curves/rows/axes.hpp"
#include "support/validation.hpp"

namespace localdr::curves {
namespace {

ConstRow as_row(const Vector& values) { return {values.data(), values.size()}; }

bool is_in_range(const Row& point) { return point.abs().sum() <= kLargestCoordinate; }

}  // namespace

Cloud Frame::fit(const MatrixView& values, const Selection& selection, Options options) {
  Table points = gather(values, selection.rows);
  const Vector& weights = selection.weights;

  // Offsets from one of the rows are exact where it matters, and zero in a constant column.
  const RowArray anchor = points.row(points.rows() / 2);
  RowArray reach = RowArray::Zero(points.cols());
  for (Index i = 0; i < points.rows(); ++i) {
    points.row(i) -= anchor;
    reach = reach.max(points.row(i).abs());
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  center_ = (anchor + subtract_mean(points, weights / total).row()).transpose();

  // Whitening all components undoes any scaling, and scaling keeps small columns within its rank.
  const bool scale = options.scale || options.whiten >= points.cols();
  const double common = power_of_two_near(reach.maxCoeff());
  scales_ = Vector::Constant(points.cols(), common);
  if (scale) scales_ = reach.unaryExpr(&power_of_two_near).transpose();
  unit_ = scale || options.whiten > 0 ? 1 : common;
  for (Index i = 0; i < points.rows(); ++i) points.row(i) /= as_row(scales_);

  Cloud cloud(std::move(points), weights);
  if (scale) standardize(cloud);
  if (options.whiten == 0 || cloud.variance == 0) return cloud;
  const Axes axes = principal_axes(cloud, options.whiten);
  axes_ = axes.directions;
  deviations_ = axes.variances.cwiseSqrt();
  return whitened(cloud, axes);
}

void Frame::standardize(Cloud& cloud) {
  RowArray variances = RowArray::Zero(cloud.cols());
  for (Index i = 0; i < cloud.rows(); ++i) {
    variances += cloud.weights[i] * cloud.points.row(i).square();
  }
  const RowArray deviations = (variances > 0).select(variances.sqrt(), 1.0);
  for (Index i = 0; i < cloud.rows(); ++i) cloud.points.row(i) /= deviations;
  cloud = Cloud(std::move(cloud.points), cloud.weights);
  scales_.array() *= deviations.transpose();
  scales_ = scales_.cwiseMax(std::numeric_limits<double>::denorm_min());
}

Table Frame::mapped(const MatrixView& values) const {
  Table points(values.rows(), data_cols());
  for (Index i = 0; i < points.rows(); ++i) {
    points.row(i) = (values.row(i).array() - as_row(center_)) / as_row(scales_);
  }
  if (axes_.rows() > 0) {
    Table rotated;
    multiply_by_transpose(points, axes_, rotated);
    for (Index i = 0; i < points.rows(); ++i) rotated.row(i) /= as_row(deviations_);
    points = std::move(rotated);
  }
  return points;
}

Table Frame::enter(const MatrixView& values, Index begin, Index end, const char* name) const {
  Table points = mapped(values.middleRows(begin, end - begin));
  for (Index i = 0; i < points.rows(); ++i) {
    require(is_in_range(points.row(i)), "row ", begin + i, " of ", name,
            " is too far from the training data: more than ", kLargestCoordinate,
            " times their spread");
  }
  return points;
}

Table Frame::enter_where_possible(const MatrixView& values, const std::vector<Index>& rows) const {
  Table points = mapped(gather(values, rows).matrix());
  Index kept = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    if (is_in_range(points.row(i))) points.row(kept++) = points.row(i);
  }
  points.resize(kept, points.cols());
  return points;
}

Matrix Frame::leave(const Table& points) const {
  Table rotated;
  if (axes_.rows() > 0) {
    Table stretched = points;
    for (Index i = 0; i < points.rows(); ++i) stretched.row(i) *= as_row(deviations_);
    multiply(stretched, axes_, rotated);
  }
  const Table& scaled = axes_.rows() > 0 ? rotated : points;
  Matrix values(points.rows(), data_cols());
  for (Index i = 0; i < points.rows(); ++i) {
    values.row(i) = scaled.row(i) * as_row(scales_) + as_row(center_);
  }
  return values;
}

Record Frame::record() const {
  Record record;
  record.set("center", center_).set("scales", scales_).set("unit", unit_);
  if (axes_.rows() > 0) record.set("axes", axes_).set("deviations", deviations_);
  return record;
}

Frame Frame::from(const Record& record) {
  Frame frame;
  frame.center_ = record.vector("center");
  require_intact(frame.data_cols() > 0, "a curve has no columns");
  frame.scales_ = record.vector("scales", frame.data_cols());
  frame.unit_ = record.number("unit");
  if (record.has("axes")) {
    frame.axes_ = record.table("axes", Record::kAny, frame.data_cols());
    frame.deviations_ = record.vector("deviations", frame.axes_.rows());
  }
  require_intact(frame.cols() <= frame.data_cols(), "there are more components than columns");
  require_intact(
      frame.unit_ > 0 && (frame.scales_.array() > 0).all() && (frame.deviations_.array() > 0).all(),
      "a scale is not positive");
  return frame;
}

}  // namespace localdr::curves
