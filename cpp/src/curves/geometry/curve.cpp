#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/rows/strays.hpp"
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
    const double seam = curves::kRoundingShare * line.length();
    for (double& arc : result.arcs) {
      if (arc < seam || arc > line.length() - seam) arc = 0;
    }
  }
  return result;
}

Vector Curve::Model::set_far_distance(const curves::FramedBlock& block, Job& job) {
  Projection slid = line.project(block.kept.points, Ends::kSlide, job);
  const Projection strays = line.project(block.strays, Ends::kStop, job);
  far_distance = curves::far_distance_of(block.kept, line.squared_distances_within_ends(slid),
                                         strays.squared_distances);
  return std::move(slid.arcs);
}

BoolVector Curve::Model::is_far(const Projection& projection) const {
  return line.squared_distances_within_ends(projection).cwiseSqrt().array() >
         far_distance.value_or(HUGE_VAL);
}

Vector Curve::Model::reported_arcs(Projection projection, Report* report) const {
  if (report != nullptr) report->far_rows = is_far(projection).count();
  return std::move(projection.arcs);
}

Record Curve::Model::record() const {
  Record record;
  record.set("frame", frame.record()).set("vertices", line.vertices());
  return record.set("df", df).set("far_distance", far_distance);
}

Curve Curve::Model::from(const Record& record, const char* name, bool closed) {
  const curves::Frame frame = curves::Frame::from(record.record("frame"));
  const curves::Polyline line = curves::read_polyline(record, frame);
  require_intact(!closed || (line.front() == line.back()).all(), "a closed curve has two ends");
  return Curve(
      {frame, line, closed, record.number("df"), name, record.optional_number("far_distance")});
}

Curve::Curve(Model model) : model_(std::make_shared<const Model>(std::move(model))) {}

Index Curve::n_features() const { return model_->frame.data_cols(); }
bool Curve::closed() const { return model_->closed; }
double Curve::df() const { return model_->df; }
double Curve::length() const { return model_->line.length() * model_->frame.unit(); }
Matrix Curve::vertices() const { return model_->frame.leave(model_->line.vertices()); }

Vector Curve::locate(const MatrixView& x, const Execution& execution, Report* report) const {
  return model_->reported_arcs(model_->project(x, Ends::kStop, execution), report) *
         model_->frame.unit();
}

BoolVector Curve::is_far(const MatrixView& x, const Execution& execution) const {
  return model_->is_far(model_->project(x, Ends::kStop, execution));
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

curves::Polyline curves::read_polyline(const Record& record, const Frame& frame) {
  const Table vertices = record.table("vertices", Record::kAny, frame.cols());
  require_intact(vertices.rows() >= 2, "a curve has fewer than two vertices");
  require_intact(vertices.matrix().cwiseAbs().maxCoeff() <= kLargestCoordinate,
                 "a vertex is out of range");
  return Polyline(vertices);
}

bool curves::runs_backwards(const RowArray& chord) {
  // Columns that tie must not be told apart by rounding.
  constexpr double kTie = 1 - 1e-4;
  const double longest = chord.abs().maxCoeff();
  return *std::find_if(chord.begin(), chord.end(),
                       [&](double step) { return std::abs(step) >= kTie * longest; }) < 0;
}

}  // namespace localdr
