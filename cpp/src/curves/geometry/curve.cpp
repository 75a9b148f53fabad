#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/geometry/smoother.hpp"
#include "support/validation.hpp"

namespace localdr {

using curves::Ends;
using curves::Projection;

Projection Curve::Model::project(const MatrixView& values, Ends ends,
                                 const Execution& execution) const {
  Job job(execution, values.rows());
  Projection result = project(values, ends, job);
  job.finish();
  return result;
}

Projection Curve::Model::project(const MatrixView& values, Ends ends, Job& job) const {
  require_queries(values, frame.data_cols(), name);
  Projection result{Vector(values.rows()), Vector(values.rows())};
  parallel_for(job, values.rows(), curves::rows_per_chunk(values.cols()), [&] {
    return [&](Index begin, Index end) {
      line.project(frame.enter(values, begin, end, name), 0, end - begin, ends, &result.arcs[begin],
                   &result.squared_distances[begin]);
      job.advance(end - begin);
    };
  });
  if (closed) {
    // A loop's two ends are one point, and rounding must not decide which of them a row gets.
    constexpr double kSeamShare = 1e-9;
    const double seam = kSeamShare * line.length();
    for (double& arc : result.arcs) {
      if (arc < seam || arc > line.length() - seam) arc = 0;
    }
  }
  return result;
}

Record Curve::Model::record() const {
  return Record().set("frame", frame.record()).set("vertices", line.vertices()).set("df", df);
}

Curve Curve::Model::from(const Record& record, const char* name, bool closed) {
  const curves::Frame frame = curves::Frame::from(record.record("frame"));
  const Table vertices = record.table("vertices", Record::kAny, frame.cols());
  require_intact(vertices.rows() >= 2, "a curve has fewer than two vertices");
  require_intact(vertices.matrix().cwiseAbs().maxCoeff() <= curves::kLargestCoordinate,
                 "a vertex is out of range");
  require_intact(!closed || (vertices.row(0) == vertices.row(vertices.rows() - 1)).all(),
                 "a closed curve has two ends");
  return Curve({frame, curves::Polyline(vertices), closed, record.number("df"), name});
}

Curve::Curve(Model model) : model_(std::make_shared<const Model>(std::move(model))) {}

Index Curve::n_features() const { return model_->frame.data_cols(); }
bool Curve::closed() const { return model_->closed; }
double Curve::df() const { return model_->df; }
double Curve::length() const { return model_->line.length() * model_->frame.unit(); }
Matrix Curve::vertices() const { return model_->frame.leave(model_->line.vertices()); }

Vector Curve::locate(const MatrixView& x, const Execution& execution) const {
  return model_->project(x, Ends::kStop, execution).arcs * model_->frame.unit();
}

Vector Curve::distance(const MatrixView& x, const Execution& execution) const {
  return model_->project(x, Ends::kStop, execution).squared_distances.cwiseSqrt() *
         model_->frame.unit();
}

Matrix Curve::project(const MatrixView& x, const Execution& execution) const {
  return model_->frame.leave(model_->line.at(model_->project(x, Ends::kStop, execution).arcs));
}

Matrix Curve::evaluate(const VectorView& arc_lengths) const {
  require_finite(Eigen::Map<const Matrix>(arc_lengths.data(), arc_lengths.size(), 1),
                 "the arc length");
  const double whole = length();
  Vector arcs = arc_lengths;
  for (double& arc : arcs) {
    if (closed() && whole > 0) {
      arc = std::fmod(arc, whole);
      if (arc < 0) arc += whole;
    }
    arc = std::clamp(arc, 0.0, whole) / model_->frame.unit();
  }
  return model_->frame.leave(model_->line.at(arcs));
}

void curves::validate_iteration(std::optional<double> df, Index max_iter, double tol) {
  if (df)
    require(*df >= kStraightDf && *df <= kMostDf, "df must be from 2 to ", kMostDf, ", got ", *df);
  require(max_iter >= 1, "max_iter must be at least 1, got ", max_iter);
  require(tol >= 0 && std::isfinite(tol), "tol must be finite and not negative, got ", tol);
}

void curves::require_rows_for_curve(const MatrixView& x) {
  require_training_data(x, "X");
  require(x.rows() > 1, "a curve needs at least 2 rows, but X has 1 sample");
}

bool curves::runs_backwards(const Polyline& line) {
  // Columns that tie must not be told apart by rounding.
  constexpr double kTie = 1 - 1e-4;
  const RowArray chord = line.vertices().row(line.vertices().rows() - 1) - line.vertices().row(0);
  const double longest = chord.abs().maxCoeff();
  return *std::find_if(chord.begin(), chord.end(),
                       [&](double step) { return std::abs(step) >= kTie * longest; }) < 0;
}

}  // namespace localdr
